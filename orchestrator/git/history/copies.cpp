#include "git/history/copies.hpp"

#include <algorithm>

#include "git/history/lineage.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

constexpr int kMaxOriginHops = 3;  // A pick of another release's pick names only that one.

// Neither a revert of the copy, nor a later one that names the source, stands on the branch.
bool copy_stands(const Entry& copy, const Entry& source) {
  return copy.on_branch && !copy.undone_on_branch &&
         std::ranges::none_of(source.reverts, [&](const Link& revert) {
           return revert.commit >= &copy && revert.commit->on_branch &&
                  !revert.commit->undone_on_branch;
         });
}

}  // namespace

CopyFinder::CopyFinder(const History& history, Picker& picker)
    : history_(history), picker_(picker) {
  for (const Entry& entry : history.entries()) {
    // Trunk has the branch's copies too, where releases are merged back.
    if (entry.on_branch) note_origins(entry, entry.origins, entry.on_trunk ? 0 : kMaxOriginHops);
    if (entry.on_trunk) continue;
    own_.push_back(&entry);
    for (const std::int64_t number : subject_numbers(entry.subject))
      by_number_.emplace(number, &entry);
    if (entry.landing) by_number_.emplace(entry.landing->pull.number, &entry);
  }
}

void CopyFinder::note_origins(const Entry& copy, const std::vector<std::string>& origins,
                              int hops) {
  ObjectStore& objects = picker_.repository().objects();
  for (const std::string& id : origins) {
    if (const Entry* origin = history_.find(id)) {
      by_origin_.emplace(origin, &copy);
    } else if (hops > 0 && origins.size() == 1) {
      const std::optional<Object> between = objects.find_at_hand(id);
      if (between && between->type == "commit") {
        note_origins(
            copy,
            origins_of(parse_commit(CommitId(id), between->bytes).message, history_.wordings()),
            hops - 1);
      }
    }
  }
}

std::optional<Match> CopyFinder::find(const Entry& source) {
  if (copy_stands(source, source)) return Match{MatchKind::kAncestry, source.id, source.id};
  if (const Entry* copy = by_origin(source))
    return Match{MatchKind::kOriginLine, source.id, copy->id};
  if (const Entry* copy = by_change_id(source))
    return Match{MatchKind::kChangeId, source.id, copy->id};
  if (const Entry* copy = by_patch(source)) return Match{MatchKind::kPatchId, source.id, copy->id};
  if (const Entry* copy = by_pull_request(source))
    return Match{MatchKind::kPullRequest, source.id, copy->id};
  return std::nullopt;
}

std::optional<Match> CopyFinder::guess(const Entry& source) const {
  for (const Entry* copy : history_.with_subject(source.subject)) {
    if (!copy->on_trunk && copy_stands(*copy, source) && !copies_another(*copy, source)) {
      return Match{MatchKind::kSubject, source.id, copy->id};
    }
  }
  return std::nullopt;
}

const Entry* CopyFinder::by_origin(const Entry& source) const {
  // The source may itself be a copy: of the branch's commit, or of one that both were picked from.
  std::vector<const Entry*> names = {&source, source.merged_by};
  for (const std::string& id : source.origins) {
    const Entry* origin = history_.find(id);
    if (origin == nullptr || source.origins.size() > 1) continue;
    if (copy_stands(*origin, source)) return origin;
    names.push_back(origin);
  }
  for (const Entry* name : names) {
    for (auto [copy, end] = by_origin_.equal_range(name); copy != end; ++copy) {
      if (copy_stands(*copy->second, source)) return copy->second;
    }
  }
  return nullptr;
}

// An id that two commits on trunk share, as a land and its reland may, does not say which was
// copied.
const Entry* CopyFinder::by_change_id(const Entry& source) const {
  if (source.change_ids.size() != 1) return nullptr;
  const std::vector<const Entry*>& bearers = history_.with_change_id(source.change_ids.front());
  if (std::ranges::count_if(bearers, &Entry::on_trunk) != 1) return nullptr;
  for (const Entry* copy : bearers) {
    if (!copy->on_trunk && copy_stands(*copy, source)) return copy;
  }
  return nullptr;
}

const Entry* CopyFinder::by_patch(const Entry& source) {
  Repository& repository = picker_.repository();
  if (own_.empty()) return nullptr;
  if (!by_paths_) {
    std::vector<CommitId> ids;
    for (const Entry* entry : own_) ids.push_back(entry->id);
    auto paths = read_changed_paths(repository, ids);
    by_paths_.emplace();
    for (const Entry* entry : own_) by_paths_->emplace(std::move(paths[entry->id]), entry);
  }
  const Commit commit = repository.commit(source.id);
  std::vector<std::string> paths;
  for (FileChange& change : picker_.changes(commit)) {
    paths.push_back(std::move(change.path));
  }
  std::string id;
  for (auto [found, end] = by_paths_->equal_range(paths); found != end && !paths.empty(); ++found) {
    const Entry& copy = *found->second;
    if (!copy_stands(copy, source) || copies_another(copy, source)) continue;
    if (id.empty()) id = patch_of(source).id;
    if (patch_of(copy).id == id) return &copy;
  }
  return nullptr;
}

// A fork's numbers repeat its upstream's, and a reland repeats its first landing's, so the number
// counts only when one commit on trunk has it, and the diff or the subject agrees.
const Entry* CopyFinder::by_pull_request(const Entry& source) {
  if (!source.landing) return nullptr;
  const std::int64_t number = source.landing->pull.number;
  if (std::ranges::count_if(history_.with_number(number), &Entry::on_trunk) != 1) return nullptr;
  for (auto [found, end] = by_number_.equal_range(number); found != end; ++found) {
    const Entry& copy = *found->second;
    if (!copy_stands(copy, source) || copies_another(copy, source)) continue;
    const Patch wanted = patch_of(source);
    const Patch copied = patch_of(copy);
    const bool shares_a_file = std::ranges::any_of(
        copied.files, [&](const auto& file) { return wanted.files.contains(file.first); });
    if (likeness(wanted, copied) > kHalfAlike ||
        (shares_a_file && plain_subject(copy.subject) == plain_subject(source.subject))) {
      return &copy;
    }
  }
  return nullptr;
}

bool CopyFinder::copies_another(const Entry& copy, const Entry& source) const {
  return std::ranges::any_of(copy.origins, [&](const std::string& id) {
    const Entry* origin = history_.find(id);
    return origin != nullptr && origin != &source && origin->on_trunk;
  });
}

Patch CopyFinder::patch_of(const Entry& entry) {
  return picker_.patch(picker_.repository().commit(entry.id));
}

}  // namespace regraft::git
