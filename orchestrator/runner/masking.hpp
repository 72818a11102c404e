// Masking the text of a batch, which both ends do, each with the secrets that it knows.
#pragma once

#include "model/batch.hpp"
#include "protocol/mask.hpp"

namespace regraft::runner {

inline void mask_batch(Batch& batch, const protocol::Masker& masker) {
  batch.problem = masker.mask(batch.problem);
  for (auto& [test, command] : batch.commands) command = masker.mask(command);
  for (TestResult& result : batch.results) {
    if (!result.message.empty()) result.message = masker.mask(result.message);
  }
}

}  // namespace regraft::runner
