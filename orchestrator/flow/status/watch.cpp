#include "flow/status/watch.hpp"

#include <set>

#include "base/error.hpp"
#include "flow/status/status.hpp"

namespace regraft::flow {

void BackportWatch::look(const Clone& clone, store::LazyDatabase& store) {
  std::set<std::string> patterns{"refs/heads/backport", "refs/heads/backport-*"};
  std::map<std::string, std::string> tips;
  for (const std::string& onto : store::backport_targets(store.open(), clone.name)) {
    patterns.insert({"refs/heads/" + onto, "refs/remotes/*/" + onto});
    tips.try_emplace(onto);
  }
  if (tips.empty()) return;
  const std::vector<store::OpenBranches> open = store::open_branches(store.open(), clone.name);
  const auto refs = clone.repository.refs({patterns.begin(), patterns.end()});
  for (const store::OpenBranches& branches : open) {
    const auto own = refs.find("refs/heads/" + branches.branch);
    tips[branches.onto] += fmt::format("{} {} {} {} ", branches.change, branches.commit,
                                       branches.run, own == refs.end() ? CommitId() : own->second);
  }
  for (auto& [onto, state] : tips) {
    for (const auto& [ref, tip] : refs) {
      if (ref.ends_with("/" + onto)) state += tip.hex();
    }
    if (seen_[onto] == state) continue;
    seen_[onto] = state;
    try {
      refresh_requests(clone, store, onto, {});
    } catch (const Error& error) {  // One branch's trouble must not hold up the others.
      if (error.kind() == Error::Kind::kCancelled) throw;
      if (error.kind() != Error::Kind::kInput) seen_.erase(onto);
      clone.progress.warn(fmt::format("cannot look for backports on {}: {}", onto, error.what()));
    }
  }
}

}  // namespace regraft::flow
