#include "store/sql_names.hpp"

#include <cctype>
#include <map>

#include "base/error.hpp"
#include "store/backports.hpp"
#include "store/run_writer.hpp"

namespace regraft::store {
namespace {

int number_of(std::string_view name) {
#define NAMED(value) {#value, static_cast<int>(value)}
  static const std::map<std::string_view, int> kNumbers = {
      // clang-format off
      NAMED(Outcome::kPassed), NAMED(Outcome::kFailed), NAMED(Outcome::kSkipped),
      NAMED(Outcome::kInfrastructure),
      NAMED(Side::kHead), NAMED(Side::kBase),
      NAMED(Verdict::kPassed), NAMED(Verdict::kFixed), NAMED(Verdict::kSkipped),
      NAMED(Verdict::kFlaky), NAMED(Verdict::kPreexisting), NAMED(Verdict::kRegression),
      NAMED(Verdict::kInfrastructure), NAMED(Verdict::kInconclusive),
      NAMED(Conclusion::kPassed), NAMED(Conclusion::kRegression),
      NAMED(Conclusion::kUndecided),
      NAMED(RunKind::kVerify), NAMED(RunKind::kIngest), NAMED(RunKind::kBisect),
      NAMED(Coverage::kTested), NAMED(Coverage::kBuildOnly), NAMED(Coverage::kLeftOut),
      NAMED(Coverage::kIncomplete),
      NAMED(BatchKind::kBuild), NAMED(BatchKind::kWhole),
      NAMED(BatchKind::kByIds), NAMED(BatchKind::kImported), NAMED(BatchKind::kListing),
      NAMED(BackportStatus::kPicked), NAMED(BackportStatus::kPresent),
      NAMED(BackportStatus::kConflict), NAMED(BackportStatus::kReverted),
      NAMED(BackportStatus::kLanded), NAMED(BackportStatus::kWontFix),
      NAMED(BackportStatus::kClosed), NAMED(BackportStatus::kRetired),
      NAMED(BackportStatus::kUndone),
      NAMED(MissingReason::kFollowUp), NAMED(MissingReason::kRevert),
      NAMED(MissingReason::kRequested),
      NAMED(CommitRole::kSource), NAMED(CommitRole::kPrerequisite),
      NAMED(CommitRole::kFollowUp), NAMED(CommitRole::kRevert),
      // clang-format on
  };
#undef NAMED
  const auto found = kNumbers.find(name);
  if (found == kNumbers.end()) throw external_error("SQL names the unknown value {}", name);
  return found->second;
}

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == ':'; }

}  // namespace

std::string expand_names(std::string_view sql) {
  std::string expanded;
  for (std::size_t at = sql.find("::k"); at != std::string_view::npos; at = sql.find("::k")) {
    std::size_t start = at;
    std::size_t end = at;
    while (start > 0 && is_name_character(sql[start - 1])) --start;
    while (end < sql.size() && is_name_character(sql[end])) ++end;
    expanded +=
        fmt::format("{}{}", sql.substr(0, start), number_of(sql.substr(start, end - start)));
    sql.remove_prefix(end);
  }
  return expanded.append(sql);
}

}  // namespace regraft::store
