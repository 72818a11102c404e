// The attention entry points, for attention.py.
#include <chrono>
#include <optional>

#include "attention/dispatch.hpp"
#include "bridge.hpp"
#include "regraft/attention.hpp"
#include "runtime/launch.hpp"

namespace regraft::kernels::bridge {

// Packed if `sequences.cu_seqlens_q` is set.
struct AttentionCall {
  Tensor q, k, v, out, lse, dout, dq, dk, dv, mask;
  Sequences sequences;
  Workspace workspace;
  void* stream;
  std::int32_t causal;  // A Causal.
  std::int32_t has_scale;
  float scale;
  std::int32_t deterministic;
  std::int32_t compute_capability;  // Of the device to choose kernels for; 0 for the real one.
  std::int32_t shared_bytes;        // Likewise.

  [[nodiscard]] bool packed() const { return sequences.cu_seqlens_q != nullptr; }

  [[nodiscard]] AttentionOptions options() const {
    AttentionOptions result;
    result.causal = static_cast<Causal>(causal);
    result.deterministic = deterministic != 0;
    if (has_scale != 0) result.scale = scale;
    if (mask.rank != 0) result.mask = mask.view<4>();
    return result;
  }

  template <std::size_t Rank>
  [[nodiscard]] AttentionForwardTensors<Rank> forward_tensors() const {
    AttentionForwardTensors<Rank> tensors{q.view<Rank>(), k.view<Rank>(), v.view<Rank>(),
                                          out.view<Rank>()};
    if (lse.rank != 0) tensors.lse = lse.view<Rank - 1>();
    return tensors;
  }

  template <std::size_t Rank>
  [[nodiscard]] AttentionBackwardTensors<Rank> backward_tensors() const {
    return {q.view<Rank>(),   k.view<Rank>(),       v.view<Rank>(),
            out.view<Rank>(), lse.view<Rank - 1>(), dout.view<Rank>(),
            dq.view<Rank>(),  dk.view<Rank>(),      dv.view<Rank>()};
  }
};

namespace {

template <typename Function>
const char* on_assumed_device(const AttentionCall& call, Function function) {
  if (call.compute_capability == 0) return outcome(function());
  const Result<const DeviceProperties*> real = current_device();
  if (!real.ok()) return outcome(real.status());
  DeviceProperties device = **real;
  device.compute_capability = call.compute_capability;
  device.max_shared_bytes_per_block =
      std::min<std::size_t>(device.max_shared_bytes_per_block, call.shared_bytes);
  const attention::AssumedDevice assumed(device);
  return outcome(function());
}

Status forward_pass(const AttentionCall& call) {
  if (!call.packed()) {
    return attention_forward(call.forward_tensors<4>(), call.options(), {call.stream});
  }
  return attention_varlen_forward(call.forward_tensors<3>(), call.sequences, call.options(),
                                  {call.stream});
}

Status backward_pass(const AttentionCall& call) {
  if (!call.packed()) {
    return attention_backward(call.backward_tensors<4>(), call.workspace, call.options(),
                              {call.stream});
  }
  return attention_varlen_backward(call.backward_tensors<3>(), call.sequences, call.workspace,
                                   call.options(), {call.stream});
}

// Times a call from its start until it asks for its first launch.
class FirstLaunchTimer final : public LaunchObserver {
 public:
  explicit FirstLaunchTimer(double* seconds)
      : seconds_(seconds), previous_(exchange_launch_observer(this)) {}
  ~FirstLaunchTimer() { exchange_launch_observer(previous_); }
  FirstLaunchTimer(const FirstLaunchTimer&) = delete;
  FirstLaunchTimer& operator=(const FirstLaunchTimer&) = delete;

  void before_launch(const char* /*operation*/, LaunchShape& /*shape*/) override {
    if (seconds_ == nullptr) return;
    *seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    seconds_ = nullptr;
  }

 private:
  double* seconds_;
  LaunchObserver* previous_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

extern "C" {

const char* bridge_attention_forward(const AttentionCall* call) {
  return on_assumed_device(*call, [&] { return forward_pass(*call); });
}

const char* bridge_attention_backward(const AttentionCall* call) {
  return on_assumed_device(*call, [&] { return backward_pass(*call); });
}

// Sets `workspace.bytes`.
const char* bridge_attention_size_workspace(AttentionCall* call) {
  return on_assumed_device(*call, [&] {
    const Result<std::size_t> bytes =
        call->packed() ? attention_workspace_bytes(call->backward_tensors<3>(), call->sequences,
                                                   call->options())
                       : attention_workspace_bytes(call->backward_tensors<4>(), call->options());
    if (bytes.ok()) call->workspace.bytes = *bytes;
    return bytes.status();
  });
}

// Makes `count` calls, and gives for each the time that passed before its first launch.
const char* bridge_attention_time_checks(const AttentionCall* call, int backward, int count,
                                         double* seconds) {
  return on_assumed_device(*call, [&] {
    Status status;
    for (int i = 0; i < count && status.ok(); ++i) {
      FirstLaunchTimer timer(seconds + i);
      status = backward != 0 ? backward_pass(*call) : forward_pass(*call);
    }
    return status;
  });
}

}  // extern "C"

}  // namespace regraft::kernels::bridge
