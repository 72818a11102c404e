#include "git/history/message.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "git/object_id.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxProseBytes = 64 * 1024;  // Mentions further down are not read.
constexpr std::size_t kMaxMentions = 1000;
constexpr std::size_t kEvidenceReach = 70;  // Bytes of the sentence quoted on each side.

// A pull request or a commit, as people write it. Has no group of its own.
constexpr std::string_view kName =
    R"((?:https?://[^\s)\]]+/(?:(?:pulls?|merge_requests)/\d{1,9}|commit/[0-9a-f]{7,64}))"
    R"(|(?:[\w.-]+/[\w.-]+)?[#!]\d{1,9})"
    R"(|[0-9a-f]{7,64})\b)";
// What may stand between a cue and the name.
constexpr std::string_view kLeadIn =
    R"([:,]? (?:(?:the|my|our|a|of|in|from|commits?|changes?|fix|pr|pull request):? ){0,4}[\[`]?)";

// Case is ignored, and bytes that are not UTF-8 are fine.
class Pattern : public RE2 {
 public:
  explicit Pattern(const std::string& text)
      : RE2("(?i)" + replace_all(replace_all(text, "NAME", kName), "LEAD_IN", kLeadIn), Latin1) {}
};

std::string_view subject_line(std::string_view message) { return trim(first_line(trim(message))); }

// One line, with a full stop between paragraphs, so that wrapping does not matter.
std::string as_prose(std::string_view message) {
  std::string prose;
  for (const std::string_view line : split_lines(trim(message.substr(0, kMaxProseBytes)))) {
    const auto words = split_words(line);
    if (words.empty() && !prose.empty() && !prose.ends_with('.')) prose += '.';
    for (const std::string_view word : words) prose.append(prose.empty() ? "" : " ").append(word);
  }
  return prose;
}

std::string sentence_around(std::string_view prose, std::size_t start, std::size_t end) {
  const std::size_t stop = prose.substr(0, start).rfind(". ");
  std::size_t from = stop == std::string_view::npos ? 0 : stop + 2;
  std::size_t to = std::min(prose.find(". ", end), prose.size() - 1) + 1;
  const bool cut_start = start - from > kEvidenceReach;
  const bool cut_end = to - end > kEvidenceReach;
  if (cut_start) from = std::min(prose.find(' ', start - kEvidenceReach), start);
  if (cut_end) to = std::max(prose.rfind(' ', end + kEvidenceReach), end);
  return (cut_start ? "..." : "") + to_valid_utf8(prose.substr(from, to - from)) +
         (cut_end ? " ..." : "");
}

// Nothing for what only looks like a pull request, such as #0.
std::optional<Mention> mention_named(const std::string& name, const std::string& evidence) {
  if (const auto pull = parse_pull_name(name)) return Mention{.pull = *pull, .evidence = evidence};
  const std::string id = revision_in_url(name).value_or(to_lower(name));
  if (!is_hex(id)) return std::nullopt;
  return Mention{.commit = id, .evidence = evidence};
}

// The cue's one group is a name. Names listed after it count too.
void add_mentions(std::vector<Mention>& mentions, std::string_view prose, const Pattern& cue) {
  static const Pattern kListed("(?:,| and|, and| &) (NAME)");
  re2::StringPiece match[2];
  std::size_t from = 0;
  while (mentions.size() < kMaxMentions &&
         cue.Match(prose, from, prose.size(), RE2::UNANCHORED, match, 2)) {
    const auto start = static_cast<std::size_t>(match[0].data() - prose.data());
    from = start + match[0].size();
    const std::string evidence = sentence_around(prose, start, from);
    std::string name(match[1]);
    re2::StringPiece rest = prose.substr(from);
    do {
      if (auto mention = mention_named(name, evidence)) mentions.push_back(std::move(*mention));
    } while (mentions.size() < kMaxMentions && RE2::Consume(&rest, kListed, &name));
  }
}

// The pattern's one group is another commit's subject.
void add_quoted_subject(std::vector<Mention>& mentions, std::string_view message,
                        const Pattern& pattern) {
  const std::string_view subject = subject_line(message);
  std::string quoted;
  if (!RE2::PartialMatch(subject, pattern, &quoted)) return;
  const std::string evidence = to_valid_utf8(subject);
  if (const auto landing = landing_of(quoted)) {
    mentions.push_back({.pull = landing->pull, .evidence = evidence});
  }
  mentions.push_back({.subject = plain_subject(quoted), .evidence = evidence});
}

std::vector<Mention> undone_by(std::string_view message) {
  static const Pattern kAnyCue("revert|back out|backout");
  static const Pattern kByName(
      R"((?:\bthis (?:\w+ ){0,2}reverts|(?:^|\. |\] )(?:partial(?:ly)? )?(?:revert(?:s|ed|ing)?|back ?out))"
      R"()(?: parts? of)?LEAD_IN(NAME))");
  static const Pattern kBySubject(
      R"re(^(?:\[[^\]]*\] ?)*(?:partial(?:ly)? )?(?:revert|back out)(?: D\d+)?:? "(.+)")re");
  if (!RE2::PartialMatch(message, kAnyCue)) return {};
  std::vector<Mention> mentions;
  add_mentions(mentions, as_prose(message), kByName);
  std::ranges::stable_partition(mentions, [](const Mention& m) { return !m.commit.empty(); });
  add_quoted_subject(mentions, message, kBySubject);
  return mentions;
}

bool undoes_in_part(std::string_view message) {
  static const Pattern kInPart(
      R"((?:^|\] |\bthis\s+(?:\w+\s+)?|\n)(?:part(?:ial|ially|ly)\s+revert|reverts?\s+parts?\s+of))");
  return RE2::PartialMatch(message, kInPart);
}

}  // namespace

std::vector<Mention> reverts_of(std::string_view message) {
  std::vector<Mention> mentions = undone_by(message);
  if (!mentions.empty() && undoes_in_part(message)) mentions.clear();
  return mentions;
}

std::vector<Mention> relands_of(std::string_view message) {
  static const Pattern kAnyCue("re-?land|re-?appl|roll[ -]?forward");
  static const Pattern kByName(
      R"(\b(?:re-?land(?:s|ing)?|re-?appl(?:y|ies)|roll[ -]?forward)LEAD_IN(NAME))");
  static const Pattern kBySubject(
      R"re(^\[?(?:re-?land|re-?apply)(?: of)?\]?:? ?"?(.+?)"?(?: \(#\d+\))?$)re");
  if (!RE2::PartialMatch(message, kAnyCue)) return {};
  std::vector<Mention> mentions;
  add_mentions(mentions, as_prose(message), kByName);
  add_quoted_subject(mentions, message, kBySubject);
  return mentions;
}

std::vector<Mention> amends_of(std::string_view message) {
  static const Pattern kCueFirst(
      R"(\b(?:(?:introduc\w+|caused|broken?|regress(?:ed|ions?)|accidentally):?(?: \w+(?:\.\d+)*:?){0,3})"
      R"( (?:by|in|from|since|with|via|pr))"
      R"(|(?:bug|wrong)(?: \w+){0,3} (?:since|dates back(?: at least)? to))"
      R"(|follow[ -]?ups?(?: \w+){0,3})"
      R"(|(?:supplement|overlook|oversight|missing|missed|leftover|amendment) (?:to|for|in|of|from))"
      R"(|(?:fix(?:es|ed|up)?|amends?)(?: for| to)?)LEAD_IN(NAME))");
  static const Pattern kNameFirst(
      R"((?:^|[ (])(NAME)\)? (?:\("[^"]*"\) )?(?:broke|breaks|cause[ds]|regressed|does(?:n't| not) fully)"
      R"(|introduced an? (?:\w+ ){0,2}(?:bug|regression|leak|race|crash|issue|problem))\b)");
  // The project's name may stand before an id. Before a number it would be another tracker's.
  static const Pattern kAfterProject(
      R"(\b(?:introduced|caused|broken|regress(?:ed|ion)) (?:by|in|from|since)LEAD_IN[\w./-]+)"
      R"((?: commit)?[ @][\[`]?([0-9a-f]{7,64})\b)");
  static const Pattern kFixup("^(?:fixup|squash|amend)! (.+)");
  static const Pattern kAnyName("NAME");
  static const Pattern kQuotesSubject(R"re(^(?:revert|reapply|reland) ")re");
  std::vector<Mention> mentions;
  add_quoted_subject(mentions, message, kFixup);
  if (contains(message, "evert") && undoes_in_part(message)) mentions = undone_by(message);
  if (!RE2::PartialMatch(message, kAnyName)) return mentions;
  // What a quoted subject says is about the commit that had it.
  if (RE2::PartialMatch(message, kQuotesSubject)) message.remove_prefix(first_line(message).size());
  const std::string prose = as_prose(message);
  add_mentions(mentions, prose, kCueFirst);
  add_mentions(mentions, prose, kNameFirst);
  std::vector<Mention> more;
  add_mentions(more, prose, kAfterProject);
  for (Mention& mention : more) {
    if (std::ranges::find(mentions, mention.commit, &Mention::commit) == mentions.end())
      mentions.push_back(std::move(mention));
  }
  return mentions;
}

std::string plain_subject(std::string_view subject) {
  static const Pattern kBefore(R"(^(?:\[[^\]]*\]:? *|pr #\d+: *|backport(?: of)?:? +)+)");
  static const Pattern kAfter(R"((?:[ .]*\((?:backport |cherry-pick )?(?:[#!]|GH-)\d+\))*[ .]*$)");
  std::string plain = to_lower(trim(subject));
  if (plain.starts_with('[') || plain.starts_with("pr #") || plain.starts_with("backport")) {
    RE2::Replace(&plain, kBefore, "");
  }
  if (plain.ends_with(')') || plain.ends_with('.')) RE2::Replace(&plain, kAfter, "");
  return plain;
}

std::vector<std::int64_t> subject_numbers(std::string_view subject) {
  static const Pattern kNumber(R"((?:#|GH-)(\d{1,18})\b)");
  std::vector<std::int64_t> numbers;
  re2::StringPiece rest = subject;
  for (std::int64_t number = 0; RE2::FindAndConsume(&rest, kNumber, &number);) {
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace regraft::git
