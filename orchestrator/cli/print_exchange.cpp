#include "cli/print_exchange.hpp"

#include "base/text.hpp"
#include "report/release.hpp"

namespace regraft::cli {
namespace {

std::string decision_text(const DecisionChange& change) {
  std::string text =
      fmt::format("{} on {}: {}", short_id(change.key.commit), change.key.onto,
                  replace_all(report::decision_name(change), "wont_fix", "won't fix"));
  if (!change.decision) return text;
  if (change.key.is_resolution)
    text += fmt::format(" as {}", short_id(change.decision->resolution));
  text += ", by " + change.decision->by;
  return change.decision->note.empty() ? text : text + ": " + change.decision->note;
}

}  // namespace

void print_exchange(Terminal& terminal, const Exchange& exchange) {
  for (const DecisionChange& change : exchange.received)
    terminal.line("Received  " + decision_text(change));
  for (const DecisionChange& change : exchange.sent)
    terminal.line("Sent      " + decision_text(change));
  for (const Disagreement& both : exchange.disagreements)
    terminal.line("Overruled " + decision_text({both.key, both.overruled}), Colour::kYellow);
  if (exchange.received.empty() && exchange.sent.empty())
    terminal.line("There is nothing new to exchange.");
}

}  // namespace regraft::cli
