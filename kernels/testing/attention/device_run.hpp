// Runs an attention case through the public calls, with every tensor against a guard page.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "testing/attention/case.hpp"

namespace regraft::kernels::testing {

// A HostTensor laid out on the device, with NaNs in whatever lies between its rows.
class DeviceTensor {
 public:
  struct Form {
    DType dtype;
    Layout layout;
    std::int64_t batch;
    int padding;
    Placement placement;
  };

  DeviceTensor(const Form& form, const HostTensor& host);

  [[nodiscard]] OutputTensor<4> dense() const { return view_; }
  [[nodiscard]] OutputTensor<3> packed() const;
  // Throws if anything outside the tensor's own elements has been written.
  [[nodiscard]] HostTensor read() const;

 private:
  // Calls `visit` with the index of each row on the host, and on the device.
  void for_each_row(const std::function<void(std::size_t, std::size_t)>& visit) const;

  OutputTensor<4> view_;  // Packed: a batch of one.
  GuardedArray array_;
};

class AttentionRun {
 public:
  AttentionRun(const AttentionCase& problem, const AttentionInputs& inputs);

  Status forward(Stream stream = {});
  Status backward(Stream stream = {});  // Of the last forward().
  [[nodiscard]] AttentionResults results() const;
  // Of the last backward().
  [[nodiscard]] const GuardedBuffer& workspace() const { return workspace_.value(); }

  // The arguments of the calls, which a test may change first.
  AttentionOptions options;
  Sequences sequences;

 private:
  [[nodiscard]] Workspace reserve_workspace(std::size_t bytes);

  bool packed_;
  std::vector<DeviceTensor> tensors_;
  std::vector<GuardedBuffer> offsets_;
  std::optional<GuardedBuffer> boolean_mask_, workspace_;
  std::optional<GuardedArray> additive_mask_;
  std::size_t workspace_bytes_ = 0;
};

// Hides about a third of its places.
[[nodiscard]] HostMask random_mask(DType dtype, const std::array<std::int64_t, 4>& sizes);

// Forward, then backward. Throws if either fails.
[[nodiscard]] AttentionResults run_attention(const AttentionCase& problem,
                                             const AttentionInputs& inputs);

}  // namespace regraft::kernels::testing
