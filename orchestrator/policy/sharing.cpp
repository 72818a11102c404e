#include "policy/sharing.hpp"

#include <set>

namespace regraft::policy {
namespace {

std::optional<SharedDecision> decision_in(const SharedDecisions& decisions,
                                          const DecisionKey& key) {
  const auto found = decisions.find(key);
  return found == decisions.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Exchange merge_decisions(const SharedDecisions& base, const SharedDecisions& ours,
                         const SharedDecisions& theirs) {
  std::set<DecisionKey> keys;
  for (const SharedDecisions* side : {&ours, &theirs}) {
    for (const auto& [key, decision] : *side) keys.insert(key);
  }
  Exchange exchange;
  for (const DecisionKey& key : keys) {
    const std::optional<SharedDecision> before = decision_in(base, key);
    const std::optional<SharedDecision> here = decision_in(ours, key);
    const std::optional<SharedDecision> there = decision_in(theirs, key);
    if (here == there) continue;
    bool ours_stands = there == before;
    if (key.is_resolution && (!here || !there)) {
      ours_stands = here.has_value();
    } else if (here != before && there != before) {
      ours_stands = !there || (here && here->at >= there->at);
      const std::optional<SharedDecision>& kept = ours_stands ? here : there;
      if (kept) exchange.disagreements.push_back({key, *kept, ours_stands ? there : here});
    }
    (ours_stands ? exchange.sent : exchange.received).push_back({key, ours_stands ? here : there});
  }
  return exchange;
}

}  // namespace regraft::policy
