// For a test's set-up: a failure throws, which GoogleTest reports as a failure of that test.
#pragma once

#include <stdexcept>
#include <utility>

#include "regraft/status.hpp"

namespace regraft::kernels::testing {

inline void require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T require(Result<T> result) {
  require(result.status());
  return *std::move(result);
}

}  // namespace regraft::kernels::testing
