#include "report/batch_text.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/markdown.hpp"
#include "base/text.hpp"
#include "report/conclusion.hpp"
#include "report/forge_text.hpp"

namespace regraft::report {
namespace {

constexpr std::size_t kMaxTableBytes = 55'000;
constexpr std::size_t kMaxAnswerBytes = 8'000;  // A comment may answer for several targets.

std::string item_row(const BackportItem& item) {
  const std::string& note = item.note();
  return fmt::format(
      "| {} | {} | {}{} | {} |\n", item.commit.id, code_cell(item.commit.subject, 100),
      item.status == ItemStatus::kWontFix ? "won't fix" : name_of(item.status),
      item.blame.is_culprit ? ", **culprit**" : "", note.empty() ? "" : code_cell(note, 200));
}

std::string item_table(std::vector<BackportItem> items, std::size_t max_bytes) {
  std::ranges::stable_partition(items, [](const BackportItem& item) {
    return item.needs_a_person() || item.status == ItemStatus::kAdapted;
  });
  std::string text = "| Commit | Subject | Status | Why |\n|---|---|---|---|\n";
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (text.size() > max_bytes) return text + fmt::format("\nAnd {} more.\n", items.size() - at);
    text += item_row(items[at]);
  }
  return text;
}

std::string batch_heading(const Backport& batch) {
  return fmt::format("Batch {} for {}", code_span(batch_name(batch.change.key)),
                     code_span(batch.onto));
}

// The invisible first line of its body.
std::string tracker_marker(const Backport& batch) {
  return comment_marker("tracker " + sha256_hex(batch.onto + " " + batch.change.key).substr(0, 16));
}

std::string tracker_state(const store::StoredBackport& stored, const std::string& public_url) {
  const BackportStatus status = stored.backport.status;
  if (status == BackportStatus::kRetired) return "It is retired.";
  if (status == BackportStatus::kUndone)
    return "It landed, but the branch has lost part or all of it.";
  if (stored.backport.has_arrived()) {
    return stored.backport.left_out() == 0 ? "It has landed."
                                           : "It has landed, without what is set aside below.";
  }
  if (stored.pull_request == 0 || stored.backport.commit.empty()) return "It has no pull request.";
  if (status == BackportStatus::kClosed) {
    return fmt::format("Its pull request, #{}, is closed, and not all that was picked has landed.",
                       stored.pull_request);
  }
  if (!stored.is_published) {
    return fmt::format("Its pull request, #{}, could not be updated, so it differs from this.",
                       stored.pull_request);
  }
  if (!stored.conclusion) {
    return fmt::format("Its pull request, #{}, is not verified yet.", stored.pull_request);
  }
  const std::string run = public_url.empty()
                              ? fmt::format("run {}", *stored.run)
                              : fmt::format("[run {0}]({1}/runs/{0})", *stored.run, public_url);
  return fmt::format("Its pull request is #{}: **{}** in {}.", stored.pull_request,
                     describe_conclusion(*stored.conclusion, stored.excused), run);
}

}  // namespace

std::string batch_table(const Backport& batch) {
  return fmt::format("**{}:** {}.\n\n{}", batch_heading(batch), describe(batch.items),
                     item_table(batch.items, kMaxTableBytes));
}

std::string batch_answer(const BackportResult& result) {
  const Backport& batch = result.backport;
  if (batch.status == BackportStatus::kRetired) {
    return fmt::format("**{} is retired.**", batch_heading(batch));
  }
  const std::optional<Publication>& pull = result.publication;
  if (pull && !pull->holds_pick) {
    return fmt::format(
        "**{} could not be updated:** the branch of #{} holds somebody's own commits. Take them "
        "off it, and ask again.",
        batch_heading(batch), pull->number);
  }
  std::vector<BackportItem> named = batch.items;
  std::erase_if(named, [](const BackportItem& item) { return !item.is_named; });
  return fmt::format(
      "**{} {}.**\n\n{}", batch_heading(batch),
      pull ? fmt::format("is in #{}", pull->number) : "has nothing to pick",
      named.empty() ? describe(batch.items) + "." : item_table(named, kMaxAnswerBytes));
}

std::string culprits_markdown(const Culprits& found, RunId run) {
  constexpr std::size_t kMaxNamed = 30;
  std::vector<std::string> ids(found.commits.begin(), found.commits.end());
  ids.resize(std::min(ids.size(), kMaxNamed));
  return fmt::format(
      "**The regression of run {}** {}, after {}.{}", run,
      ids.empty() ? "has no known culprit" : "comes from " + join(ids, ", "),
      count_of(found.trials, "more build"),
      found.problem.empty() ? "" : " The search is incomplete: " + code_span(found.problem));
}

std::string tracker_title(const Backport& batch) {
  // An invisible joiner keeps a branch's name from mentioning anybody.
  return fmt::format("[{}] Tracker of batch {}", replace_all(batch.onto, "@", "@\u2060"),
                     batch_name(batch.change.key));
}

std::string tracker_body(const store::StoredBackport& stored, const std::string& public_url) {
  const Backport& batch = stored.backport;
  const std::string which =
      fmt::format("--onto {} --batch {}", batch.onto, batch_name(batch.change.key));
  std::string commands =
      fmt::format("/backport CHANGE... {0}\n/backport {0} --drop CHANGE\n", which);
  if (std::ranges::any_of(batch.items, [](const auto& item) { return item.blame.is_culprit; })) {
    commands += fmt::format("/backport {} --drop-culprits\n", which);
  }
  return fmt::format(
      "{}\n{}\n\n{}\nRegraft rewrites this text. To change the batch, comment:\n\n{}",
      tracker_marker(batch), tracker_state(stored, public_url), batch_table(batch),
      code_block(commands));
}

}  // namespace regraft::report
