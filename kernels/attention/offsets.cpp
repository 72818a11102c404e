#include "attention/offsets.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/memory.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention {
namespace {

constexpr std::int64_t kOffsetsPerCopy = 1 << 20;

struct OffsetRules {
  const char* side;
  std::int64_t count;
  std::int64_t longest;
  std::int64_t total;
};

// What is wrong with the offset at `index`, or nothing.
std::string complaint_about(const OffsetRules& rules, std::int64_t index, std::int64_t offset,
                            std::int64_t previous) {
  if (index == 0 && offset != 0) return "but must be 0";
  if (offset < previous) return "less than the " + std::to_string(previous) + " before it";
  if (offset - previous > rules.longest) {
    return "which ends a sequence of " + std::to_string(offset - previous) + " rows, but max_" +
           rules.side + " is " + std::to_string(rules.longest);
  }
  if (index == rules.count ? offset != rules.total : offset > rules.total) {
    return std::string("but ") + rules.side + " has " + std::to_string(rules.total) + " rows";
  }
  return {};
}

Status check_side_offsets(const char* operation, const std::int32_t* on_device,
                          const OffsetRules& rules, Stream stream) {
  std::vector<std::int32_t> offsets;
  std::int64_t previous = 0;
  for (std::int64_t index = 0; index <= rules.count;) {
    offsets.resize(std::min(rules.count + 1 - index, kOffsetsPerCopy));
    REGRAFT_RETURN_IF_FAILED(copy_bytes(operation, offsets.data(), on_device + index,
                                        offsets.size() * sizeof(std::int32_t), stream));
    for (const std::int32_t offset : offsets) {
      const std::string complaint = complaint_about(rules, index, offset, previous);
      if (!complaint.empty()) {
        return {StatusCode::kInvalidArgument,
                std::string(operation) + ": cu_seqlens_" + rules.side + "[" +
                    std::to_string(index) + "] is " + std::to_string(offset) + ", " + complaint};
      }
      previous = offset;
      ++index;
    }
  }
  return {};
}

}  // namespace

Status check_offsets(const char* operation, const Sequences& sequences, std::int64_t total_q,
                     std::int64_t total_k, Stream stream) {
  if (sequences.count == 0) return {};
  REGRAFT_RETURN_IF_FAILED(check_side_offsets(
      operation, sequences.cu_seqlens_q, {"q", sequences.count, sequences.max_q, total_q}, stream));
  return check_side_offsets(operation, sequences.cu_seqlens_k,
                            {"k", sequences.count, sequences.max_k, total_k}, stream);
}

}  // namespace regraft::kernels::attention
