// An attention problem on the host, and its answer in fp64.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "regraft/attention.hpp"
#include "testing/guarded_buffer.hpp"

namespace regraft::kernels::testing {

enum class Layout : std::uint8_t {
  kHeadsOuter,  // [B, H, S, D]
  kRowsOuter,   // [B, S, H, D]
  kPacked,      // [T, H, D], through the variable-length calls.
};

struct AttentionCase {
  DType dtype = DType::kFloat32;
  Layout layout = Layout::kHeadsOuter;
  std::vector<int> queries{};  // The length of each sequence; all alike unless packed.
  std::vector<int> keys{};
  int key_heads = 1;
  int group = 1;
  int head_size = 16;
  std::optional<int> value_size{};  // Default: head_size.
  Causal causal = Causal::kNone;
  std::optional<float> scale{};
  bool deterministic = false;
  int padding = 0;  // NaNs after each row.
  Guard guard = Guard::kAfter;
  std::array<int, 3> offsets{};  // Elements between the guard and q, k and v, or their gradients.

  [[nodiscard]] int heads() const { return key_heads * group; }
  [[nodiscard]] int value_columns() const { return value_size.value_or(head_size); }
};

[[nodiscard]] std::string describe(const AttentionCase& problem);

// [position, head, column], with the sequences one after another whatever the device's layout.
struct HostTensor {
  int heads = 0;
  int columns = 0;
  std::vector<double> values;

  [[nodiscard]] std::size_t index(std::size_t position, int head) const {
    return (position * heads + head) * columns;
  }

  // Sets all heads and columns of the positions from `first` up to `end`.
  void fill(int first, int end, double value);
  [[nodiscard]] std::vector<double> positions(int first, int end) const;
};

struct HostMask {
  DType dtype = DType::kBool;
  std::array<std::int64_t, 4> sizes{};
  std::vector<double> values;  // Contiguous.
};

struct AttentionInputs {
  HostTensor q, k, v, dout;
  std::optional<HostMask> mask{};
};

struct AttentionResults {
  HostTensor out, lse, dq, dk, dv;
};

// Exact in the case's type, and large enough that some keys count for much more than others.
[[nodiscard]] AttentionInputs random_inputs(const AttentionCase& problem, std::uint64_t seed = 1);

// Results of the right sizes, all zero.
[[nodiscard]] AttentionResults zero_results(const AttentionCase& problem);

// By the definition, a query at a time. It never reads what the mask hides.
[[nodiscard]] AttentionResults reference_attention(const AttentionCase& problem,
                                                   const AttentionInputs& inputs);

// Empty if `actual` is as near to `reference` as rounding to `dtype` explains. A NaN never is.
[[nodiscard]] std::string describe_mismatch(DType dtype, const AttentionResults& actual,
                                            const AttentionResults& reference);

}  // namespace regraft::kernels::testing
