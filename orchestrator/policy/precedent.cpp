#include "policy/precedent.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::policy {
namespace {

constexpr std::array kAspects = {Sign::kLikePaths, Sign::kLikeWords, Sign::kLikeAuthor,
                                 Sign::kLikeKind};
constexpr std::size_t kFilesAsTraits = 20;
// Added to both the commits taken and those expected, so that a trait seen seldom says little.
constexpr double kPriorTaken = 2;
constexpr double kSecondsADay = 86'400;

using Traits = std::set<std::string>;

// Its files, and their folders to a depth of two.
Traits path_traits(const CommitFacts& commit) {
  Traits traits;
  for (std::size_t index = 0; index < commit.files.size(); ++index) {
    const std::string& path = commit.files[index].path;
    if (index < kFilesAsTraits) traits.insert(path);
    const std::size_t first = path.find('/');
    const std::size_t second = first == std::string::npos ? first : path.find('/', first + 1);
    traits.insert(first == std::string::npos
                      ? "the top folder"
                      : path.substr(0, (second == std::string::npos ? first : second) + 1));
  }
  return traits;
}

// The words of its subject, and the keys of its trailers.
Traits word_traits(const CommitFacts& commit) {
  static const RE2 kWord("([a-z]{3,})", RE2::Latin1);
  static const RE2 kKey("\n([a-z-]+): ", RE2::Latin1);
  const std::string message = to_lower(commit.message);
  Traits traits;
  re2::StringPiece subject = first_line(message);
  for (std::string word; RE2::FindAndConsume(&subject, kWord, &word);) traits.insert(word);
  re2::StringPiece body = message;
  for (std::string key; RE2::FindAndConsume(&body, kKey, &key);) traits.insert(key);
  return traits;
}

// In the order of kAspects.
std::array<Traits, kAspects.size()> traits_of(const Example& example) {
  Traits kinds;
  for (const SeenSign& seen : *example.kind)
    kinds.insert(std::to_string(static_cast<int>(seen.sign)));
  return {path_traits(*example.commit), word_traits(*example.commit),
          Traits{example.commit->author}, std::move(kinds)};
}

}  // namespace

Precedent::Precedent(const std::vector<Example>& examples, UnixTime released_at)
    : released_at_(released_at) {
  for (const Example& example : examples) {
    if (example.taken) taken_at_.push_back(example.commit->landed_at);
  }
  if (taken_at_.empty()) return;
  std::ranges::sort(taken_at_);
  double seen = 0;
  for (const Example& example : examples) {
    if (example.commit->landed_at > taken_at_.back()) continue;
    ++seen;
    const auto traits = traits_of(example);
    for (std::size_t aspect = 0; aspect < kAspects.size(); ++aspect) {
      for (const std::string& trait : traits.at(aspect)) {
        Count& count = counts_.at(aspect)[trait];
        ++count.seen;
        if (example.taken) ++count.taken;
      }
    }
  }
  usual_share_ = (static_cast<double>(taken_at_.size()) + 0.5) / (seen + 1);
}

std::vector<SeenSign> Precedent::signs_of(const Example& example) const {
  std::vector<SeenSign> signs;
  const UnixTime landed_at = example.commit->landed_at;
  const auto later =
      static_cast<std::size_t>(taken_at_.end() - std::ranges::upper_bound(taken_at_, landed_at));
  if (later > 0) {
    signs.push_back({Sign::kOvertaken, std::min(1.0, std::log2(1 + later) / 4),
                     count_of(later, "later commit")});
  }
  if (landed_at < released_at_) {
    const double days = static_cast<double>(released_at_ - landed_at) / kSecondsADay;
    signs.push_back({Sign::kOld, std::min(1.0, std::log2(1 + days) / 6)});
  }
  if (taken_at_.empty()) return signs;

  const auto traits = traits_of(example);
  for (std::size_t aspect = 0; aspect < kAspects.size(); ++aspect) {
    std::vector<std::pair<double, std::string_view>> lifts;
    double sum = 0;
    for (const std::string& trait : traits.at(aspect)) {
      const auto found = counts_.at(aspect).find(trait);
      if (found == counts_.at(aspect).end()) continue;
      const auto [seen, taken] = found->second;
      lifts.emplace_back(std::log((taken + kPriorTaken) / ((seen * usual_share_) + kPriorTaken)),
                         trait);
      sum += lifts.back().first;
    }
    if (lifts.empty()) continue;
    const auto [least, most] = std::ranges::minmax(lifts);
    // A commit's traits go together, so their evidence does not simply add up.
    signs.push_back({kAspects.at(aspect), sum / std::sqrt(traits.at(aspect).size()),
                     to_valid_utf8(sum > 0 ? most.second : least.second)});
  }
  return signs;
}

}  // namespace regraft::policy
