#include "service/commands.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/markdown.hpp"
#include "base/text.hpp"
#include "git/branches.hpp"
#include "report/forge_text.hpp"

namespace regraft::service {
namespace {

constexpr std::size_t kMaxBranchBytes = 200;

// The lines that a reader sees as the author's own words.
std::vector<std::string> own_lines(std::string_view comment) {
  static const RE2 kFence("^ {0,3}(`{3,}|~{3,})([^`]*)$");
  static const RE2 kHidden(R"((?s)<!--.*?(-->|$))");
  std::string text = replace_all(to_valid_utf8(comment), "\u00a0", " ");  // From phones and pastes.
  RE2::GlobalReplace(&text, kHidden, "");
  std::vector<std::string> lines;
  std::string open_fence;
  for (const std::string_view view : split_lines(text)) {
    const std::string line(view);
    std::string fence;
    std::string info;
    const bool is_fence = RE2::FullMatch(line, kFence, &fence, &info);
    if (!open_fence.empty()) {
      if (is_fence && fence.starts_with(open_fence) && trim(info).empty()) open_fence.clear();
    } else if (is_fence) {
      open_fence = fence;
    } else if (!line.starts_with("    ") && !line.starts_with('\t')) {
      lines.emplace_back(trim(line));
    }
  }
  return lines;
}

// Quotes and backticks group words; white space and commas part them.
std::vector<std::string> command_words(const std::string& text) {
  static const RE2 kWord(R"re([\s,]*(?:`([^`]*)`|"([^"]*)"|([^\s,]+)))re");
  std::vector<std::string> words;
  re2::StringPiece rest(text);
  for (std::string code, quoted, plain; RE2::Consume(&rest, kWord, &code, &quoted, &plain);) {
    words.push_back(code + quoted + plain);
  }
  return words;
}

void add_order(std::vector<BackportOrder>& orders, BackportOrder order) {
  const auto same = std::ranges::find_if(orders, [&](const BackportOrder& other) {
    return other.target == order.target && other.changes.empty() == order.changes.empty();
  });
  BackportOrder& merged = same == orders.end() ? orders.emplace_back(order.target) : *same;
  if (merged.changes.size() + order.changes.size() > kMaxNamedChanges) {
    throw input_error("A backport takes at most {} changes from a comment.", kMaxNamedChanges);
  }
  for (std::string& change : order.changes) {
    if (std::ranges::count(merged.changes, change) == 0)
      merged.changes.push_back(std::move(change));
  }
  merged.with_prerequisites |= order.with_prerequisites;
  merged.with_follow_ups |= order.with_follow_ups;
}

void read_backport(const std::string& arguments, Commands& commands) {
  const std::vector<std::string> words =
      command_words(replace_all(arguments, "--onto=", "--onto "));
  BackportOrder order{""};
  std::vector<std::string> targets;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool after_onto = at > 0 && words[at - 1] == "--onto";
    if (word == "--onto" || (word == "to" && targets.empty() && !after_onto)) {
      if (at + 1 == words.size()) throw input_error("{} needs a branch.", code_span(word));
    } else if (word == "-c" || word == "--classification" || word == "--fixes") {
      ++at;  // PyTorch's own bookkeeping.
    } else if (word == "--with-prerequisites") {
      order.with_prerequisites = true;
    } else if (word == "--with-follow-ups") {
      order.with_follow_ups = true;
    } else if (is_change_name(word) && !after_onto) {
      order.changes.push_back(to_lower(word));
    } else if (is_branch_name(word)) {
      targets.push_back(word);
    } else {
      throw input_error("{} is not a branch, a commit or a known option.", code_span(word));
    }
  }
  if (targets.size() > kMaxTargets)
    throw input_error("A command takes at most {} branches.", kMaxTargets);
  if (targets.empty()) targets.emplace_back();
  for (const std::string& target : targets) {
    order.target = target;
    add_order(commands.backports, order);
  }
}

WaiveOrder read_waiver(const std::string& arguments) {
  static const RE2 kWaiver(R"re((?:`([^`]+)`|"([^"]+)"|([^\s`"]\S*))\s+(\S.*))re");
  std::string code;
  std::string quoted;
  std::string plain;
  std::string reason;
  if (!RE2::FullMatch(arguments, kWaiver, &code, &quoted, &plain, &reason)) {
    throw input_error("A waiver needs a test and a reason: `/regraft waive TEST REASON`.");
  }
  return {code + quoted + plain, reason};
}

void read_own_command(const std::string& verb, const std::string& arguments, Commands& commands) {
  if (verb == "rerun") {
    commands.rerun = true;
  } else if (verb == "cancel") {
    commands.cancel = true;
  } else if (verb == "waive") {
    commands.waivers.push_back(read_waiver(arguments));
  } else if (verb == "approve") {
    const std::vector<std::string> words = command_words(arguments);
    commands.approval = words.empty() ? "" : to_lower(words.front());
  } else {
    throw input_error(
        "The commands are `/backport BRANCH...`, `/regraft rerun`, `/regraft cancel`, "
        "`/regraft waive TEST REASON` and `/regraft approve COMMIT`.");
  }
}

// False where the line is no command.
bool read_command(const std::string& line, Commands& commands) {
  static const RE2 kSlash(R"((?i)/(?:regraft\s+)?(?:backport|cherry-?pick)(\s.*|))");
  // Without a slash, only `--onto` tells a command from a sentence.
  static const RE2 kOnto(R"((?:@[\w-]+\s+|!\s*)?cherry-pick((?:\s.*)?\s--onto[\s=].*))");
  static const RE2 kOwn(R"((?i)/regraft(?:\s+(\S+)\s*(.*))?)");
  std::string verb;
  std::string arguments;
  try {
    if (RE2::FullMatch(line, kSlash, &arguments) || RE2::FullMatch(line, kOnto, &arguments)) {
      read_backport(arguments, commands);
    } else if (RE2::FullMatch(line, kOwn, &verb, &arguments)) {
      read_own_command(to_lower(verb), arguments, commands);
    } else {
      return false;
    }
  } catch (const Error& error) {
    commands.problems.emplace_back(error.what());
  }
  return true;
}

}  // namespace

Commands parse_commands(std::string_view comment) {
  Commands commands;
  if (report::has_comment_marker(comment)) return commands;
  std::size_t count = 0;
  for (const std::string& line : own_lines(comment)) {
    if (read_command(line, commands) && ++count > kMaxCommands) {
      return {.problems = {fmt::format("A comment takes at most {} commands.", kMaxCommands)}};
    }
  }
  // Half of what was asked for could be a short backport.
  if (!commands.problems.empty()) return {.problems = commands.problems};
  return commands;
}

BackportOrder completed(BackportOrder order, PullNumber asked_on) {
  if (order.changes.empty()) order.changes = {fmt::format("#{}", asked_on)};
  std::ranges::sort(order.changes);  // They are picked in the order of their ancestry.
  return order;
}

bool is_change_name(const std::string& word) {
  static const RE2 kChange(R"([0-9a-fA-F]{7,64}|#[1-9]\d{0,9})");
  return RE2::FullMatch(word, kChange);
}

bool is_branch_name(const std::string& word) {
  return !word.empty() && word.size() <= kMaxBranchBytes && !word.starts_with('-') &&
         git::as_ref_name(word) == word;
}

}  // namespace regraft::service
