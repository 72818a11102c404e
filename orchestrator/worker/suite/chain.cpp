#include "worker/suite/chain.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "runner/shell_list.hpp"

namespace regraft::worker {
namespace {

// On one line, so that the shell's own messages keep their line numbers.
constexpr std::string_view kFunctions =
    R"sh(regraft_reports() { cat "$regraft_folder"/*.xml "$regraft_folder"/*.json )sh"
    R"sh(2>/dev/null | cksum; }; )sh"
    R"sh(regraft_begin() { regraft_status=0; regraft_before=$(regraft_reports); }; )sh"
    R"sh(regraft_end() { [ "$(regraft_reports)" != "$regraft_before" ] || return $regraft_status; )sh"
    R"sh(cp "$regraft_folder/report.xml" "$regraft_folder/$1.step" 2>/dev/null || :; )sh"
    R"sh(regraft_failed=$((regraft_status ? regraft_status : regraft_failed)); }; )sh"
    R"sh(regraft_failed=0; trap 'exit $(($? ? $? : regraft_failed))' EXIT; )sh";

}  // namespace

std::string going_on_after_failures(const std::string& script, const Path& scratch) {
  std::vector<runner::ShellStep> steps = runner::steps_of(script);
  bool stops_on_error = false;
  bool changed = false;
  for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
    runner::ShellStep& step = steps[at];
    stops_on_error = stops_on_error || step.words.front() == "set";
    if (step.only_prepares() || (step.separator == ";" && !stops_on_error)) continue;
    step.words = {fmt::format("{{ regraft_begin; {} || regraft_status=$?; regraft_end {}; }}",
                              step.text(), at)};
    changed = true;
  }
  if (!changed) return script;
  return fmt::format("regraft_folder={}; {}{}", shell_quote(scratch.native()), kFunctions,
                     runner::script_of(steps));
}

}  // namespace regraft::worker
