#include "runner/bazel_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"
#include "results/places.hpp"
#include "runner/shell_list.hpp"

namespace regraft::runner {
namespace {

using Words = std::vector<std::string>;

// The place of the command `test`; else the number of words.
std::size_t bazel_test_word(const ShellStep& step) {
  const Words& words = step.words;
  if (words.front().starts_with('(')) return words.size();
  std::size_t at = std::min(step.word_naming("bazel"), step.word_naming("bazelisk"));
  while (at < words.size() && words[at] != "test") {
    if (words[at] == "build" || words[at] == "run" || words[at].ends_with("query"))
      return words.size();
    ++at;
  }
  return at;
}

bool runs_bazel_test(const ShellStep& step) { return bazel_test_word(step) < step.words.size(); }

bool is_redirection(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of("0123456789"), word.size()));
  return word.starts_with('>') || word.starts_with('<');
}

// An option's value may stand apart from it, and may itself be a label.
bool is_value_of(std::string_view option, const std::string& word) {
  if (!option.starts_with('-') || contains(option, "=")) return false;
  const bool is_like_pattern = word.starts_with("//") || contains(word, "...") ||
                               (contains(word, ":") && !contains(word, "="));
  return !is_like_pattern ||
         std::ranges::any_of(
             std::array{"platform", "toolchain", "crosstool", "run_under", "aspects", "malloc",
                        "_filter", "test_arg", "test_env", "_cache"},
             [&](const char* name) {
               return contains(option, name) && !option.starts_with("--no");
             });
}

// Nothing where a variable or a command might give either options or patterns.
std::optional<Words> without_patterns(const ShellStep& step) {
  const Words& words = step.words;
  auto word = words.begin() + static_cast<std::ptrdiff_t>(bazel_test_word(step)) + 1;
  Words kept(words.begin(), word);
  for (bool only_patterns = false; word != words.end() && *word != "|"; ++word) {
    const std::string& before = *std::prev(word);
    const std::string text = unquoted(*word);
    if (is_redirection(*word) || (is_redirection(before) && before.ends_with('>'))) {
      kept.push_back(*word);
      continue;
    }
    if (only_patterns || text == "--") {
      only_patterns = true;
    } else if (text.starts_with('$') || text.starts_with('`')) {
      return std::nullopt;
    } else if (text.starts_with('-') || is_value_of(before, text)) {
      kept.push_back(*word);
    }
  }
  kept.insert(kept.end(), word, words.end());
  return kept;
}

}  // namespace

bool can_choose_bazel_targets(std::string_view run) {
  const std::vector<ShellStep> steps = steps_of(run);
  return std::ranges::count_if(steps, runs_bazel_test) == 1 &&
         without_patterns(*std::ranges::find_if(steps, runs_bazel_test));
}

config::Suite with_env_for_bazel(config::Suite suite, const config::Platform& platform) {
  if (suite.kind == config::SuiteKind::kBazel)
    suite.env.insert(platform.env.begin(), platform.env.end());
  return suite;
}

std::string bazel_command(const config::Suite& suite, const ArgumentsOf& arguments_of,
                          const std::vector<std::string>& targets) {
  const bool chooses = !targets.empty() && can_choose_bazel_targets(suite.run);
  const auto text_for = [&](std::size_t step) {
    Words arguments = {"--nocache_test_results"};
    for (const auto& [name, value] : suite.env) {
      // This one moves Bazel's own folder. Passed on, it would replace each test's fresh one.
      if (name != "TEST_TMPDIR") arguments.push_back("--test_env=" + name);
    }
    if (!suite.wrapper.empty())
      arguments.push_back(fmt::format("--run_under={}", trim(suite.wrapper)));
    std::ranges::move(arguments_of(step), std::back_inserter(arguments));
    if (chooses) arguments.insert(arguments.end(), targets.begin(), targets.end());
    return shell_join(arguments);
  };
  std::vector<ShellStep> steps = steps_of(suite.run);
  std::size_t count = 0;
  for (ShellStep& step : steps) {
    if (!runs_bazel_test(step)) continue;
    const auto test = static_cast<std::ptrdiff_t>(bazel_test_word(step));
    if (auto kept = without_patterns(step); kept && chooses) step.words = std::move(*kept);
    // Of two options, the later holds.
    step.words.insert(std::find_if(step.words.begin() + test, step.words.end(),
                                   [](const auto& word) { return word == "--" || word == "|"; }),
                      text_for(count++));
  }
  return count > 0 ? script_of(steps) : fmt::format("{} {}", trim(suite.run), text_for(0));
}

std::string bazel_filter(const std::vector<std::string>& tests) {
  constexpr std::size_t kMaxBytes = 50'000;  // Linux takes 128 KiB for a whole script.
  Words cases;
  for (const std::string& test : tests) {
    const std::size_t at = test.find(results::kCaseSeparator);
    if (at == std::string::npos) return {};
    const std::string& name = cases.emplace_back(test.substr(at + results::kCaseSeparator.size()));
    if (std::ranges::count(name, '.') != 1 || name.find_first_of(" :[") != std::string::npos)
      return {};
  }
  const std::string filter = gtest_filter(cases);
  return filter.empty() || filter.size() > kMaxBytes ? "" : "--test_filter=" + filter;
}

}  // namespace regraft::runner
