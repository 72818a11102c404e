#include "policy/commit_signs.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::policy {
namespace {

constexpr std::size_t kMessageBytesRead = 4000;
constexpr std::size_t kLongMessageBytes = 300;

// Whole words, in any case.
class Cue {
 public:
  Cue(Sign sign, const std::string& words)
      : sign_(sign), pattern_("(?im)(?:^|\\b)(" + words + ")\\b", RE2::Latin1) {}

  [[nodiscard]] bool is_in(std::string_view text) const {
    return RE2::PartialMatch(text, pattern_);
  }
  void look_in(std::string_view text, std::vector<SeenSign>& signs) const {
    std::string words;
    if (is_in(text) && RE2::PartialMatch(text, pattern_, &words))
      signs.push_back({sign_, 1, to_valid_utf8(words)});
  }

 private:
  Sign sign_;
  RE2 pattern_;
};

// The first is the one for a fix.
const std::array<Cue, 6>& subject_cues() {
  static const std::array<Cue, 6> kCues = {{
      {Sign::kFixWords, R"(fix\w*|bug\w*|correct\w*|repair\w*)"},
      {Sign::kGuardWords,
       "avoid|prevent|don'?t|do not|handle|ensure|make sure|check|missing|properly|skip|ignore|"
       "restore|work ?around|gracefully|only|when|if"},
      {Sign::kUpdateWords, "bump|update|upgrade"},
      {Sign::kFeatureWords, "adds?|introduce|implement|support|new|feat|allow|expose|enable"},
      {Sign::kTidyWords,
       R"(refactor\w*|clean ?ups?|rename|move|simplif\w*|moderni[sz]\w*|use|drop|remove|unused|)"
       R"(split|convert|replace|port|deprecat\w*|style|nfc|factor)"},
      {Sign::kTypoWords, "typos?|comments?|spelling|grammar"},
  }};
  return kCues;
}

const std::array<Cue, 4>& fault_cues() {
  static const std::array<Cue, 4> kCues = {{
      {Sign::kSecurity, R"(cve-\d+-\d+|ghsa(?:-\w{4})+|security|vulnerab\w+)"},
      {Sign::kHarm,
       R"(crash\w*|segfault\w*|segv|leak\w*|overflow\w*|underflow|race|deadlock\w*|hangs?|)"
       R"(corrupt\w*|use.after.free|double.free|out.of.bounds?|uninitiali[sz]ed|assert(?:ion)?|)"
       R"(panic|null pointer|data loss|traceback|infinite loop)"},
      {Sign::kRegression, R"(regress\w*|broke|broken|breaks)"},
      {Sign::kIssue,
       R"((?:fix(?:es|ed)?|close[sd]?|resolve[sd]?):? +(?:issue )?(?:[\w.-]+/[\w.-]+)?(?:#\d+|https?))"
       R"(|^(?:bug|bugzilla|reported-by|bug-url|buglink): *\w+)"},
  }};
  return kCues;
}

void add_fragment_sign(const TouchedFile& file, std::vector<SeenSign>& signs) {
  static const RE2 kFixEntry(R"((?im)^\W*(?:bug ?fix|fix|security))", RE2::Latin1);
  if (file.entry.empty()) return;
  const bool is_fix = RE2::PartialMatch(file.entry, kFixEntry) || contains(file.path, "bugfix") ||
                      contains(file.path, "security");
  const Sign sign = is_fix ? Sign::kFixFragment : Sign::kOtherFragment;
  if (std::ranges::count(signs, sign, &SeenSign::sign) == 0) signs.push_back({sign});
}

void add_file_signs(const CommitFacts& commit, std::vector<SeenSign>& signs) {
  const auto touches = [&](PathKind kind) {
    return std::ranges::count(commit.files, kind, &TouchedFile::kind) > 0;
  };
  if (touches(PathKind::kCode)) {
    if (touches(PathKind::kTest)) signs.push_back({Sign::kWithTests});
    if (touches(PathKind::kDocument)) signs.push_back({Sign::kWithDocuments});
  } else if (touches(PathKind::kTest)) {
    signs.push_back({Sign::kOnlyTests});
  } else {
    signs.push_back({touches(PathKind::kTooling) && !touches(PathKind::kDocument)
                         ? Sign::kOnlyTooling
                         : Sign::kOnlyDocuments});
  }
  for (const TouchedFile& file : commit.files) add_fragment_sign(file, signs);
  if (std::ranges::any_of(commit.files, [](const TouchedFile& file) {
        return file.is_new && file.kind == PathKind::kCode;
      })) {
    signs.push_back({Sign::kNewFiles});
  }
}

double ratio(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

bool reports_a_fault(std::string_view message) {
  return std::ranges::any_of(fault_cues(), [&](const Cue& cue) {
    return cue.is_in(message.substr(0, kMessageBytesRead));
  });
}

std::vector<const TouchedFile*> main_files(const CommitFacts& commit) {
  const bool has_code = std::ranges::count(commit.files, PathKind::kCode, &TouchedFile::kind) > 0;
  std::vector<const TouchedFile*> files;
  for (const TouchedFile& file : commit.files) {
    if (!has_code || file.kind == PathKind::kCode) files.push_back(&file);
  }
  return files;
}

std::vector<SeenSign> signs_of_kind(const CommitFacts& commit) {
  static const Cue kRequest(Sign::kAsksForBackport, R"(^cc:.*stable|back-?port\w*|^pick-to)");
  const std::string_view message = std::string_view(commit.message).substr(0, kMessageBytesRead);
  const std::string_view subject = first_line(message);
  std::vector<SeenSign> signs;
  for (const Cue& cue : subject_cues()) cue.look_in(subject, signs);
  for (const Cue& cue : fault_cues()) cue.look_in(message, signs);
  kRequest.look_in(message, signs);
  if (subject.starts_with("Revert")) signs.push_back({Sign::kReverts});
  if (message.size() > kLongMessageBytes) signs.push_back({Sign::kExplained});
  add_file_signs(commit, signs);
  return signs;
}

std::vector<SeenSign> signs_of_place(const CommitFacts& commit) {
  std::vector<SeenSign> signs;
  const auto add_if_named = [&](Sign sign, const std::string& name) {
    if (!name.empty()) signs.push_back({sign, 1, name});
  };
  add_if_named(Sign::kWentToSibling, join(commit.siblings, ", "));
  add_if_named(Sign::kAmendsHeld, commit.amends_held);
  add_if_named(Sign::kAmendsAbsent, commit.amends_absent);
  add_if_named(Sign::kSameSubject, commit.same_subject);
  if (subject_cues().front().is_in(commit.merge_message)) signs.push_back({Sign::kPullFixes});
  if (commit.beside_a_fix) signs.push_back({Sign::kBesideAFix});
  if (commit.series > 1) {
    signs.push_back({Sign::kSeries, std::log2(commit.series) / 4, std::to_string(commit.series)});
  }
  std::vector<const TouchedFile*> edited = main_files(commit);
  std::erase_if(edited, [](const TouchedFile* file) { return file->is_new; });
  const std::size_t count = edited.size();
  std::erase_if(edited, [](const TouchedFile* file) { return file->on_branch; });
  if (!edited.empty()) {
    signs.push_back(
        {Sign::kFilesAbsent, ratio(edited.size(), count), to_valid_utf8(edited.front()->path)});
  }
  return signs;
}

std::vector<SeenSign> signs_of_lines(const LineCounts& lines) {
  std::vector<SeenSign> signs;
  const std::size_t size = lines.added + lines.removed;
  const double doublings = std::log2(size + 1) + (lines.is_partial ? 2 : 0) - 3;
  if (doublings > 0) {
    signs.push_back({Sign::kLarge, doublings / 4,
                     (lines.is_partial ? "more than " : "") + count_of(size, "line")});
  }
  if (lines.removed > (2 * lines.added) + 2) signs.push_back({Sign::kDeletes});
  if (lines.removed_and_held < lines.removed_from_held) {
    signs.push_back(
        {Sign::kLinesAbsent, 1 - ratio(lines.removed_and_held, lines.removed_from_held)});
  } else if (lines.removed_from_held > 0 && lines.all_files_held) {
    signs.push_back({Sign::kLinesHeld});
  }
  return signs;
}

}  // namespace regraft::policy
