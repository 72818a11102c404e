#include "report/command.hpp"

#include <re2/re2.h>

#include "base/text.hpp"

namespace regraft::report {

std::vector<std::string> names_of_change(const Change& change,
                                         const std::vector<CommitSummary>& sources) {
  if (std::string name = batch_name(change.key); !name.empty()) return {"--batch", std::move(name)};
  if (change.pull_request != 0) return {fmt::format("#{}", change.pull_request)};
  // One part of a key, as flow/backport/changes.cpp spells it.
  static const RE2 kPart(R"((?:pr-(\d+)|([0-9a-f]{10})(?:-to-([0-9a-f]{10}))?)(?:-|$))");
  std::vector<std::string> names;
  re2::StringPiece rest(change.key);
  for (std::string number, first, last; RE2::Consume(&rest, kPart, &number, &first, &last);) {
    names.push_back(!number.empty() ? "#" + number : last.empty() ? first : first + "^.." + last);
  }
  if (rest.empty()) return names;
  names.clear();
  for (const CommitSummary& source : sources) names.emplace_back(short_id(source.id));
  return names;
}

std::string dismiss_command(const BackportArguments& arguments, const std::string& onto) {
  const std::string same =
      backport_command({arguments.changes, arguments.trunk}, onto, {"--wont-fix"});
  return "regraft mark" + same.substr(std::string_view("regraft backport").size());
}

std::string backport_command(const BackportArguments& arguments, const std::string& onto,
                             const std::vector<std::string>& more) {
  std::vector<std::string> words = {"regraft", "backport"};
  const auto add_option = [&](const std::string& name, const std::string& value) {
    if (value.starts_with('-')) return words.push_back(name + "=" + value);
    if (!value.empty()) words.insert(words.end(), {name, value});
  };
  words.insert(words.end(), arguments.changes.begin(), arguments.changes.end());
  add_option("--onto", onto);
  add_option("--from", arguments.trunk);
  words.insert(words.end(), arguments.flags.begin(), arguments.flags.end());
  words.insert(words.end(), more.begin(), more.end());
  return shell_join(words);
}

}  // namespace regraft::report
