#include "git/history/provenance.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"

namespace regraft::git {
namespace {

// Case is ignored, ^ and $ match at each line, and bytes that are not UTF-8 are fine.
class LinePattern : public RE2 {
 public:
  explicit LinePattern(const std::string& text)
      : RE2("(?im)" + replace_all(replace_all(text, "NUMBER", R"([1-9]\d{0,17})"), "REPO",
                                  R"([\w.-]+/[\w.-]+)"),
            Latin1) {}
};

// The first group of each match.
std::vector<std::string> all_matches(std::string_view text, const RE2& pattern) {
  std::vector<std::string> found;
  re2::StringPiece match[2];
  for (std::size_t from = 0;
       from < text.size() && pattern.Match(text, from, text.size(), RE2::UNANCHORED, match, 2);) {
    found.emplace_back(match[1]);
    from = static_cast<std::size_t>(match[0].data() - text.data()) +
           std::max<std::size_t>(match[0].size(), 1);
  }
  return found;
}

// `name` is a pull request's name or a bare number.
std::optional<PullName> pull_named(const std::string& name) {
  return parse_pull_name(parse_integer(name) ? "#" + name : name);
}

// A copy keeps its source's lines and adds its own below, so the last one counts.
std::optional<PullName> last_pull(std::string_view text, const RE2& pattern) {
  std::optional<PullName> last;
  for (const std::string& name : all_matches(text, pattern)) {
    if (auto pull = pull_named(name)) last = std::move(pull);
  }
  return last;
}

std::optional<PullName> pull_in_subject(std::string_view subject) {
  static const LinePattern kOpening(
      R"(^(?:merge pull request (?:'.*' \()?|(?:auto|rollup) merge of |merge |pr |pull request ))"
      R"(((?:REPO)?[#!]NUMBER)\b)");
  static const LinePattern kAzure(R"(^merged pr (NUMBER):)");
  static const LinePattern kClosing(R"(\((?:GH-|pull request #|#)(NUMBER)\)\.?$)");
  static const LinePattern kClosingApart(R"(\((!NUMBER)\)\.?$)");
  // Picking such a merge for one of them would bring the others too.
  static const LinePattern kSeveral(R"(^merge #\d+ #\d+)");
  if (RE2::PartialMatch(subject, kSeveral)) return std::nullopt;
  for (const LinePattern* pattern : {&kOpening, &kAzure, &kClosing, &kClosingApart}) {
    if (auto pull = last_pull(subject, *pattern)) return pull;
  }
  return std::nullopt;
}

// Lines of merge scripts, and Gerrit's. A bare "Closes #1" usually means an issue.
std::optional<PullName> pull_in_body(std::string_view body) {
  static const LinePattern kFromBranch(R"(^closes (#NUMBER) from \S+\s*$)");
  static const LinePattern kCloses(
      R"(^(?:pr close|this closes|merging this change closes|see merge request) ([#!]NUMBER)\b)");
  static const LinePattern kApproved(R"(^closes: (#NUMBER)\r?\napproved by:)");
  static const LinePattern kGerrit(
      R"(^reviewed-on:[ \t]*https?://[^/\s]+(?:/\S*/\+|/r|/c)?/(NUMBER)/?\s*$)");
  for (const LinePattern* pattern : {&kFromBranch, &kCloses, &kApproved}) {
    if (auto pull = last_pull(body, *pattern)) return pull;
  }
  std::optional<PullName> change = last_pull(body, kGerrit);
  if (change) change->numbered_apart = true;
  return change;
}

}  // namespace

std::optional<PullName> parse_pull_name(std::string_view text) {
  static const LinePattern kShort(R"((?:(?:[\w.-]+/)*(REPO))?([#!])(NUMBER))");
  static const LinePattern kUrl(
      R"(https?://\S*?/([\w.-]+/[\w.-]*\w[\w.-]*)/(pulls?|pull-requests|(?:-/)?merge_requests))"
      R"(/(NUMBER)(?:[/?#]\S*)?)");
  PullName pull;
  std::string kind;
  if (!RE2::FullMatch(text, kShort, &pull.repo, &kind, &pull.number) &&
      !RE2::FullMatch(text, kUrl, &pull.repo, &kind, &pull.number)) {
    return std::nullopt;
  }
  pull.repo = to_lower(pull.repo);
  pull.numbered_apart = kind == "!" || contains(kind, "merge_requests");
  return pull;
}

std::optional<std::string> revision_in_url(std::string_view text) {
  static const LinePattern kCommit(
      R"(https?://\S+/(?:commits?|changes)/([0-9a-f]{7,64})(?:\.patch|\.diff|[/?#]\S*)?)");
  static const LinePattern kComparison(
      R"(https?://\S+/compare/([0-9a-f]{7,64})\.\.\.?([0-9a-f]{7,64})(?:[/?#]\S*)?)");
  std::string first;
  std::string last;
  if (RE2::FullMatch(text, kCommit, &first)) return to_lower(first);
  if (RE2::FullMatch(text, kComparison, &first, &last)) return to_lower(first + ".." + last);
  return std::nullopt;
}

Wordings::Patterns compile_wordings(const std::vector<std::string>& patterns) {
  Wordings::Patterns compiled;
  for (const std::string& pattern : patterns) {
    compiled.push_back(std::make_shared<const RE2>("(?m)" + pattern, RE2::Quiet));
  }
  return compiled;
}

std::optional<Landing> landing_of(std::string_view message, const Wordings& own) {
  static const LinePattern kTrailer(
      R"(^[ \t]{0,4}(?:(?:pull[ -]request(?:[ -]resolved)?|pr-url|reviewed-on|part-of|merge-request):)"
      R"(|see merge request)[ \t]*<?([^\s>)]+))");
  static const LinePattern kImported(
      R"(^[ \t]{0,4}(?:imported from github pr|\(merged from)[ \t]*<?([^\s>)]+))");
  message = trim(message);
  for (const auto& pattern : own.landings) {
    if (auto pull = last_pull(message, *pattern)) return Landing{*pull, !pull->repo.empty()};
  }
  const std::string_view subject = first_line(message);
  const std::string_view body = message.substr(subject.size());
  std::optional<PullName> pull = last_pull(body, kTrailer);
  if (pull && !pull->repo.empty()) return Landing{std::move(*pull), true};
  if (!pull) pull = pull_in_subject(trim(subject));
  // A fork's squash quotes these lines, so beside a number they only say whose number it is.
  if (std::optional<PullName> imported = last_pull(body, kImported)) {
    if (!pull || pull->number == imported->number)
      return Landing{*imported, !pull && !imported->repo.empty()};
  }
  if (!pull) pull = pull_in_body(body);
  return pull ? std::optional(Landing{std::move(*pull)}) : std::nullopt;
}

std::vector<std::string> origins_of(std::string_view message, const Wordings& own) {
  static const LinePattern kNamed(
      R"((?:(?:cherry[ -]?picked|backported) from(?: upstream)?(?: commit)?:?|\[ upstream commit)"
      R"(|^(?:(?:upstream|original|git)[ -]commit|backport-of|backported-from|gitorigin-revid):))"
      R"( (?:REPO@|https?://\S+/commit/)?([0-9a-f]{7,64})\b)");
  // Not the middle of a sentence that was wrapped, nor the start of one about another commit.
  static const LinePattern kSentence(
      R"((?:^this is an? [bc]|^(?-i:[BC])|(?:\A|\n\r?\n)[bc])(?:ackport|herry[ -]?pick) of)"
      R"((?: upstream)?(?: commit)?:? (?:REPO@|https?://\S+/commit/)?([0-9a-f]{7,64}))"
      R"((?:\r?$|[.,:;]| [("]| (?:from|to|onto|with)\b))");
  static const LinePattern kKernel(R"(^commit ([0-9a-f]{40,64}) upstream\b)");
  static const LinePattern kRebased(R"(^rebased-from:((?:[ ,]+[0-9a-f]{7,64}\b)+))");
  static const LinePattern kId(R"(\b([0-9a-f]{7,64})\b)");
  std::vector<std::string> origins;
  const auto add = [&](const RE2& pattern) {
    for (const std::string& ids : all_matches(message, pattern)) {
      for (const std::string& id : all_matches(to_lower(ids), kId)) {
        if (std::ranges::find(origins, id) == origins.end()) origins.push_back(id);
      }
    }
  };
  for (const auto& pattern : own.origins) add(*pattern);
  for (const LinePattern* pattern : {&kKernel, &kRebased, &kNamed, &kSentence}) add(*pattern);
  return origins;
}

std::vector<std::string> change_ids_of(std::string_view message) {
  static const LinePattern kLine(R"(^(?:change-id|piperorigin-revid):[ \t]*(\w{6,})\s*?$)");
  return all_matches(message, kLine);
}

std::string linked_repository(std::string_view message) {
  static const LinePattern kLink(R"(/(REPO)/pulls?/\d)");
  std::string repo;
  if (contains(message, "/pull")) RE2::PartialMatch(message, kLink, &repo);
  return to_lower(repo);
}

}  // namespace regraft::git
