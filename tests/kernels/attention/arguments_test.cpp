// What the calls refuse, that they refuse it before any launch, and how they say so.
#include <cmath>

#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr DType kHalf = DType::kFloat16;

// Valid arguments for each call, for a test to spoil.
class AttentionArguments : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    memory_.emplace(std::vector<std::uint8_t>(20 * kSlotBytes));
    dense = {tensor<4>({2, 4, 3, 8}), tensor<4>({2, 2, 5, 8}), tensor<4>({2, 2, 5, 8}),
             tensor<4>({2, 4, 3, 8}), tensor<3>({2, 4, 3}, DType::kFloat32)};
    gradients = {dense.q,
                 dense.k,
                 dense.v,
                 dense.out,
                 dense.lse.value(),
                 tensor<4>({2, 4, 3, 8}),
                 tensor<4>({2, 4, 3, 8}),
                 tensor<4>({2, 2, 5, 8}),
                 tensor<4>({2, 2, 5, 8})};
    packed = {tensor<3>({6, 4, 8}), tensor<3>({10, 2, 8}), tensor<3>({10, 2, 8}),
              tensor<3>({6, 4, 8})};
    set_offsets({0, 2, 6}, {0, 5, 10});
  }

  template <std::size_t Rank>
  OutputTensor<Rank> tensor(const std::array<std::int64_t, Rank>& sizes, DType dtype = kHalf) {
    return {memory_.value().data<std::byte>() + kSlotBytes * slots_++, dtype, sizes};
  }

  void set_offsets(const std::vector<std::int32_t>& q, const std::vector<std::int32_t>& k) {
    sequences = {offsets_q_.emplace(q).data<std::int32_t>(),
                 offsets_k_.emplace(k).data<std::int32_t>(), 2, 4, 5};
  }

  ::testing::AssertionResult refused(const Status& status, const char* text) const {
    if (!probe_.launches().empty()) return ::testing::AssertionFailure() << "a kernel was launched";
    return fails_with(status, StatusCode::kInvalidArgument, text);
  }

  // Whether the forward call is refused once `spoil` has changed a copy of its tensors.
  ::testing::AssertionResult refused_after(void (*spoil)(AttentionForwardTensors<4>&),
                                           const char* text) const {
    AttentionForwardTensors<4> tensors = dense;
    spoil(tensors);
    return refused(attention_forward(tensors), text);
  }

  AttentionForwardTensors<4> dense;
  AttentionBackwardTensors<4> gradients;
  AttentionForwardTensors<3> packed;
  Sequences sequences;

 private:
  static constexpr std::size_t kSlotBytes = 1024;

  std::optional<GuardedBuffer> memory_, offsets_q_, offsets_k_;
  std::size_t slots_ = 0;
  LaunchProbe probe_;
};

TEST_F(AttentionArguments, TheUnspoiltOnesAreAccepted) {
  const std::size_t bytes = require(attention_workspace_bytes(gradients));
  const GuardedBuffer workspace(bytes, Placement::offset_by(0));
  EXPECT_TRUE(completes(attention_forward(dense)));
  EXPECT_TRUE(completes(attention_backward(gradients, {workspace.data(), bytes})));
  EXPECT_TRUE(completes(attention_varlen_forward(packed, sequences)));
  EXPECT_TRUE(completes(check_sequences(sequences, 6, 10)));
}

TEST_F(AttentionArguments, SizesThatDisagree) {
  EXPECT_TRUE(refused_after([](auto& t) { t.k.sizes[3] = 4; },
                            "attention_forward: k [2, 2, 5, 4] must have sizes [2, 2, 5, 8] to go "
                            "with q [2, 4, 3, 8]"));
  EXPECT_TRUE(refused_after([](auto& t) { t.k.sizes[0] = 1; }, "k [1, 2, 5, 8] must have"));
  EXPECT_TRUE(refused_after([](auto& t) { t.v.sizes[2] = 4; }, "v [2, 2, 4, 8] must have"));
  EXPECT_TRUE(refused_after([](auto& t) { t.out.sizes[2] = 5; }, "out [2, 4, 5, 8] must have"));
  EXPECT_TRUE(
      refused_after([](auto& t) { t.lse.value().sizes[2] = 2; }, "lse [2, 4, 2] must have"));
  EXPECT_TRUE(refused_after([](auto& t) { t.k.sizes[1] = 3; },
                            "k [2, 3, 5, 8] has 3 heads, which do not divide the heads of q"));
}

TEST_F(AttentionArguments, SizesOutOfRange) {
  EXPECT_TRUE(
      refused_after([](auto& t) { t.q.sizes[3] = 257; },
                    "q [2, 4, 3, 257] has a head size that is 257, but must be from 1 to 256"));
  EXPECT_TRUE(refused_after([](auto& t) { t.v.sizes[3] = 0; }, "head size that is 0"));
  EXPECT_TRUE(refused_after([](auto& t) { t.k.sizes[1] = 0; }, "head count that is 0"));
  EXPECT_TRUE(refused_after([](auto& t) { t.q.sizes[0] = -2; }, "batch size that is -2"));
  // Narrowed to 32 bits, this length would be the right one.
  EXPECT_TRUE(refused_after([](auto& t) { t.q.sizes[2] += std::int64_t{1} << 32; },
                            "sequence length that is 4294967299"));
}

TEST_F(AttentionArguments, Types) {
  EXPECT_TRUE(refused_after([](auto& t) { t.q.dtype = DType::kFloat64; }, "is fp64, not fp16"));
  EXPECT_TRUE(refused_after([](auto& t) { t.v.dtype = DType::kBFloat16; },
                            "v [2, 2, 5, 8] is bf16, but must be fp16"));
  EXPECT_TRUE(refused_after([](auto& t) { t.lse.value().dtype = kHalf; }, "but must be fp32"));
}

TEST_F(AttentionArguments, Strides) {
  EXPECT_TRUE(refused_after([](auto& t) { t.k.strides[3] = 2; },
                            "k [2, 2, 5, 8] has strides [80, 40, 8, 2], but the last must be 1"));
  EXPECT_TRUE(refused_after([](auto& t) { t.q.strides[2] = -8; }, "none may be negative"));
  EXPECT_TRUE(refused_after([](auto& t) { t.v.strides[0] = INT64_MAX; }, "past 2^56 elements"));
  EXPECT_TRUE(refused_after([](auto& t) { t.out.strides[1] = 0; }, "must not overlap itself"));
  EXPECT_TRUE(refused_after([](auto& t) { t.out.strides[2] = 7; }, "must not overlap itself"));
}

TEST_F(AttentionArguments, Pointers) {
  EXPECT_TRUE(refused_after([](auto& t) { t.v.data = nullptr; }, "v [2, 2, 5, 8] has a null"));
  EXPECT_TRUE(refused_after([](auto& t) { t.q.data = static_cast<const char*>(t.q.data) + 1; },
                            "not aligned for fp16"));
  EXPECT_TRUE(refused_after([](auto& t) { t.q.data = t.out.data; }, "out [2, 4, 3, 8] overlaps q"));
  EXPECT_TRUE(
      refused_after([](auto& t) { t.k.data = static_cast<char*>(t.out.data) - 16; }, "overlaps k"));
}

TEST_F(AttentionArguments, InputsMayBeSharedOrBroadcastAndOutputsInterleaved) {
  gradients.v = gradients.k;
  gradients.k.strides[0] = 0;
  gradients.dk.strides = gradients.dv.strides = {160, 80, 16, 1};
  gradients.dv.data = static_cast<char*>(gradients.dk.data) + 16;
  const std::size_t bytes = require(attention_workspace_bytes(gradients));
  const GuardedBuffer workspace(bytes, Placement::offset_by(0));
  EXPECT_TRUE(completes(attention_backward(gradients, {workspace.data(), bytes})));
}

TEST_F(AttentionArguments, Options) {
  EXPECT_TRUE(refused(attention_forward(dense, {.scale = NAN}), "scale is nan"));
  EXPECT_TRUE(refused(attention_forward(dense, {.causal = Causal{3}}), "causal"));
  EXPECT_TRUE(refused(attention_forward(dense, {.mask = tensor<4>({2, 2, 3, 5})}),
                      "mask [2, 2, 3, 5] does not broadcast to the scores [2, 4, 3, 5]"));
  EXPECT_TRUE(refused(attention_forward(dense, {.mask = tensor<4>({1, 1, 3, 5}, DType::kBFloat16)}),
                      "mask [1, 1, 3, 5] is bf16"));
  EXPECT_TRUE(
      refused(attention_forward(dense, {.mask = InputTensor<4>(nullptr, kHalf, {1, 1, 1, 1})}),
              "mask [1, 1, 1, 1] has a null pointer"));
}

TEST_F(AttentionArguments, GradientsAndWorkspace) {
  const std::size_t bytes = require(attention_workspace_bytes(gradients));
  const GuardedBuffer memory(bytes + 8, Placement::offset_by(0));
  EXPECT_TRUE(refused(attention_backward(gradients, {memory.data(), bytes - 1}), "workspace has"));
  EXPECT_TRUE(refused(attention_backward(gradients, {nullptr, bytes}), "workspace is null"));
  EXPECT_TRUE(refused(attention_backward(gradients, {memory.data<char>() + 8, bytes}), "aligned"));
  gradients.dv.data = gradients.dk.data;
  EXPECT_TRUE(refused(attention_backward(gradients, {memory.data(), bytes}), "overlaps dk"));
  gradients.dv.data = nullptr;
  EXPECT_EQ(require(attention_workspace_bytes(gradients)), bytes);
  gradients.dk.sizes[1] = 4;
  EXPECT_TRUE(refused(attention_backward(gradients, {memory.data(), bytes}),
                      "attention_backward: dk [2, 4, 5, 8] must have sizes [2, 2, 5, 8]"));
  EXPECT_TRUE(refused(attention_workspace_bytes(gradients).status(), "dk [2, 4, 5, 8]"));
}

TEST_F(AttentionArguments, SequenceBounds) {
  const auto forward_after = [&](void (*spoil)(Sequences&)) {
    Sequences changed = sequences;
    spoil(changed);
    return attention_varlen_forward(packed, changed);
  };
  EXPECT_TRUE(refused(forward_after([](Sequences& s) { s.cu_seqlens_k = nullptr; }),
                      "attention_varlen_forward: cu_seqlens_k is null"));
  EXPECT_TRUE(refused(forward_after([](Sequences& s) { s.count = -1; }), "count of sequences"));
  EXPECT_TRUE(refused(forward_after([](Sequences& s) { s.max_k = -1; }), "max_k is -1"));
  EXPECT_TRUE(refused(forward_after([](Sequences& s) { s.max_q = 2; }),
                      "2 sequences of at most max_q = 2 rows cannot make up the 6 rows of q"));
}

TEST_F(AttentionArguments, OffsetValues) {
  const auto check = [&](const std::vector<std::int32_t>& q, const std::vector<std::int32_t>& k) {
    set_offsets(q, k);
    return check_sequences(sequences, 6, 10);
  };
  EXPECT_TRUE(refused(check({1, 2, 6}, {0, 5, 10}), "cu_seqlens_q[0] is 1, but must be 0"));
  EXPECT_TRUE(refused(check({0, -1, 6}, {0, 5, 10}), "cu_seqlens_q[1] is -1, less than the 0"));
  EXPECT_TRUE(refused(check({0, 1, 6}, {0, 5, 10}), "a sequence of 5 rows, but max_q is 4"));
  EXPECT_TRUE(refused(check({0, 2, 6}, {0, 5, 9}), "cu_seqlens_k[2] is 9, but k has 10 rows"));
}

TEST_F(AttentionArguments, DebugModeChecksTheOffsets) {
  set_offsets({0, 4, 3}, {0, 5, 10});
  const bool was_debugging = debug_mode();
  set_debug_mode(true);
  const Status status = attention_varlen_forward(packed, sequences);
  set_debug_mode(was_debugging);
  EXPECT_TRUE(refused(status, "attention_varlen_forward: cu_seqlens_q[2] is 3"));
}

}  // namespace
}  // namespace regraft::kernels::testing
