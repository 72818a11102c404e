// Early return on failure, for the library's own sources.
#pragma once

#include "regraft/status.hpp"

#define REGRAFT_RETURN_IF_FAILED(call)                                  \
  do {                                                                  \
    if (::regraft::kernels::Status failure_ = (call); !failure_.ok()) { \
      return failure_;                                                  \
    }                                                                   \
  } while (false)

namespace regraft::kernels {

// `status`, with "operation: " before the message of a failure.
inline Status in_operation(const char* operation, const Status& status) {
  if (status.ok()) return {};
  return {status.code(), std::string(operation) + ": " + status.message()};
}

}  // namespace regraft::kernels
