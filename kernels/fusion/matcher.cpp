#include "fusion/matcher.hpp"

#include <string>

#include "attention/checks.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::fusion {
namespace {

Status decline(const std::string& reason) { return {StatusCode::kUnsupported, reason}; }

// Walks from a softmax back through at most one mask, then any scales, to the product of q and k.
Result<int> trace_scores(std::span<const Node> nodes, std::span<const int> uses, int softmax,
                         AttentionMatch& match) {
  for (int at = softmax;; at = nodes[at].first) {
    const Node& node = nodes[at];
    if (node.operation == Operation::kScale) {
      match.scale *= node.factor;
    } else if (node.operation == Operation::kMask && at == nodes[softmax].first) {
      match.mask = nodes[node.second].view;
    } else if (node.operation == Operation::kMask) {
      return decline(label(node, at) + " is not the last step before the softmax");
    } else if (node.operation != Operation::kMatmul && at != softmax) {
      return decline("the scores come from " + label(node, at) + ", not from a matmul");
    }
    if (uses[at] > 1) return decline(label(node, at) + " is also used elsewhere");
    if (node.operation == Operation::kMatmul) return at;
  }
}

// Whatever the kernel would refuse at run time is declined now.
Status check_call(const AttentionMatch& match, const View& out) {
  for (const auto& [name, view] : {std::pair{"q", &match.q}, {"k", &match.k}, {"v", &match.v}}) {
    if (view->sizes[3] == 1 || view->strides[3] == 1) continue;
    return decline(std::string("the head axis of ") + name + " is not innermost in memory");
  }
  AttentionOptions options{.scale = match.scale};
  if (match.mask) options.mask = match.mask->at(nullptr);
  attention::Problem problem;
  return attention::check_forward<4>(
      {match.q.at(nullptr), match.k.at(nullptr), match.v.at(nullptr), out.at(nullptr)}, nullptr,
      options, attention::Pointers::kIgnore, problem);
}

}  // namespace

Result<AttentionMatch> match_attention(std::span<const Node> nodes, std::span<const int> uses,
                                       int root) {
  const int softmax = nodes[root].first;
  if (nodes[softmax].axis != 3) {
    return decline("it runs along axis " + std::to_string(nodes[softmax].axis) +
                   ", and the keys are axis 3");
  }
  AttentionMatch match;
  const Result<int> product = trace_scores(nodes, uses, softmax, match);
  if (!product.ok()) return product.status();

  // Sizes cannot tell one permutation from another when axes are equally long. So the operands are
  // taken as views with every permutation applied, and k is the transpose of the view of k^T.
  const View& out = nodes[root].view;
  const Node& transposed_keys = nodes[nodes[*product].second];
  match.q = nodes[nodes[*product].first].view.batched_like(out);
  match.k = transposed_keys.view.permuted({0, 1, 3, 2}).batched_like(out);
  match.v = nodes[nodes[root].second].view.batched_like(out);
  REGRAFT_RETURN_IF_FAILED(check_call(match, out));
  return match;
}

}  // namespace regraft::kernels::fusion
