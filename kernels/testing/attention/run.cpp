#include "testing/attention/run.hpp"

#include <stdexcept>

#include "attention/dispatch.hpp"

namespace regraft::kernels::testing {

void on_every_attention_path(const std::function<void()>& body) {
  for (const attention::AttentionPath& path : attention::paths_of(*require(current_device()))) {
    SCOPED_TRACE("on the path " + path.name);
    const attention::AssumedDevice assumed(path.device);
    body();
  }
}

::testing::AssertionResult matches_reference(const AttentionCase& problem,
                                             const AttentionInputs& inputs) {
  const AttentionResults reference = reference_attention(problem, inputs);
  std::string report;
  for (const attention::AttentionPath& path : attention::paths_of(*require(current_device()))) {
    const attention::AssumedDevice assumed(path.device);
    std::string mismatch;
    try {
      mismatch = describe_mismatch(problem.dtype, run_attention(problem, inputs), reference);
    } catch (const std::runtime_error& error) {
      mismatch = std::string(" ") + error.what();
    }
    if (!mismatch.empty()) report += "\non the path " + path.name + ":" + mismatch;
  }
  if (report.empty()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << describe(problem) << report;
}

::testing::AssertionResult matches_reference(const AttentionCase& problem) {
  return matches_reference(problem, random_inputs(problem));
}

}  // namespace regraft::kernels::testing
