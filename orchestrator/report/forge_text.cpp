#include "report/forge_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/markdown.hpp"
#include "base/text.hpp"
#include "policy/other_ci.hpp"
#include "report/batch_text.hpp"
#include "report/conclusion.hpp"
#include "report/verification.hpp"

namespace regraft::report {
namespace {

using Placeholders = std::map<std::string, std::string>;

constexpr std::string_view kMarkerStart = "<!-- regraft";
constexpr std::size_t kMaxTitleBytes = 255;
constexpr std::size_t kMaxListedItems = 30;
constexpr std::size_t kMaxCommandBytes = 8000;

// In one pass, so that a value which looks like a placeholder stays as it is.
std::string fill_template(std::string_view pattern, const Placeholders& values) {
  std::string text;
  while (!pattern.empty()) {
    const std::size_t close = pattern.starts_with('{') ? pattern.find('}') : std::string_view::npos;
    const auto value = close == std::string_view::npos
                           ? values.end()
                           : values.find(std::string(pattern.substr(1, close - 1)));
    text += value == values.end() ? pattern.substr(0, 1) : value->second;
    pattern.remove_prefix(value == values.end() ? 1 : close + 1);
  }
  return text;
}

std::string bullet_list(const std::vector<std::string>& items) {
  std::string list;
  for (std::size_t at = 0; at < std::min(items.size(), kMaxListedItems); ++at) {
    list += "- " + items[at] + "\n";
  }
  if (items.size() > kMaxListedItems)
    list += fmt::format("- and {} more\n", items.size() - kMaxListedItems);
  return list;
}

std::string commit_bullets(const std::vector<CommitSummary>& commits) {
  std::vector<std::string> items;
  items.reserve(commits.size());
  for (const CommitSummary& commit : commits) {
    items.push_back(commit.id + " " + code_span(commit.subject, 120));
  }
  return bullet_list(items);
}

// What a reviewer should know of a pick that applied.
std::string pick_remarks(const Backport& backport) {
  std::string text;
  if (!backport.follow_ups.empty()) {
    text += "\nLater fixes that this does not include:\n\n" + commit_bullets(backport.follow_ups);
  }
  std::vector<std::string> warnings;
  for (const std::string& warning : backport.warnings) warnings.push_back(code_span(warning));
  if (!warnings.empty()) text += "\nWarnings:\n\n" + bullet_list(warnings);
  return text;
}

std::string origin_text(const Backport& backport) {
  if (backport.is_batch()) return "batch " + code_span(batch_name(backport.change.key));
  if (backport.change.pull_request != 0) {
    return fmt::format("{}#{}", backport.change.pull_request_repo, backport.change.pull_request);
  }
  return backport.sources.size() == 1 ? backport.sources.front().id
                                      : count_of(backport.sources.size(), "commit");
}

std::string quoted_description(std::string_view description, std::size_t room) {
  constexpr std::size_t kFrameBytes = 200;
  if (trim(description).empty() || room < 2 * kFrameBytes) return {};
  // Quoting can make text longer, so the cut is repeated until the whole fits.
  for (std::size_t keep = room - kFrameBytes;; keep = keep * 3 / 4) {
    const std::string block = code_block(description, keep);
    if (block.size() + kFrameBytes / 2 > room) continue;
    const bool cut = printable(trim(description)).size() > keep;
    return fmt::format("<details><summary>Original description{}</summary>\n\n{}\n</details>",
                       cut ? " (cut short)" : "", block);
  }
}

std::string pull_request_title(const std::string& pattern, const Placeholders& values) {
  std::string title = printable(fill_template(pattern, values));
  RE2::GlobalReplace(&title, R"(\s+)", " ");
  // A title cannot hold code. An invisible joiner keeps the name readable and its owner in peace.
  RE2::GlobalReplace(&title, R"((^|\W)@(\w))", "\\1@\u2060\\2");
  return std::string(trim(truncate_utf8(title, kMaxTitleBytes)));
}

// A command that picks goes by what the clone last fetched.
std::string command_block(const BackportArguments& arguments, const std::string& onto,
                          const std::vector<std::string>& more) {
  const std::string fetch = arguments.changes.empty() ? "" : "git fetch --all\n";
  return code_block(fetch + backport_command(arguments, onto, more), kMaxCommandBytes);
}

std::string conflict_markdown(const Backport& backport, const BackportArguments& again) {
  std::vector<std::string> files;
  for (const Conflict& conflict : backport.conflicts) {
    files.push_back(fmt::format("{} ({})", code_span(conflict.path), conflict.kind));
  }
  std::string text = fmt::format("**The backport to {} conflicts**", code_span(backport.onto));
  if (backport.conflicting) text += " at " + backport.conflicting->id;
  text += ", in:\n\n" + bullet_list(files);
  if (!backport.not_needed.empty()) {
    text += fmt::format("\n**It is probably not needed.** {}\n\nTo record that:\n\n{}",
                        code_span(backport.not_needed, 1000),
                        code_block(dismiss_command(again, backport.onto) + " --share"));
  }
  if (const Prerequisites& needed = backport.prerequisites; !needed.failure.empty()) {
    text += "\nThe search for prerequisites failed: " + code_span(needed.failure) + "\n";
  } else if (!needed.commits.empty()) {
    text += fmt::format(
        "\nIt applies after {} ({} changed). To take them too, ask again with "
        "`--with-prerequisites`.\n\n{}",
        count_of(needed.commits.size(), "prerequisite"), count_of(needed.lines, "line"),
        commit_bullets(needed.commits));
  } else {
    text += needed.out_of_time ? "\nThe search for prerequisites ran out of time.\n"
                               : "\nNo earlier commits were found that make it apply.\n";
  }
  return text + "\nTo resolve it on your machine:\n\n" +
         command_block(again, backport.onto, {"--push", "--no-verify", "--resolve"}) +
         "\nThen, in the work tree that it names:\n\n" +
         command_block({}, "", {"--continue", "--push", "--no-verify"});
}

std::string waiting_markdown(const Backport& backport) {
  std::vector<std::string> awaited;
  for (const OpenBackport& other : backport.waits_for) {
    awaited.push_back(other.pull_request != 0 ? describe(other) : code_span(describe(other)));
  }
  return fmt::format(
      "**The backport to {} waits for {}**, without which it conflicts. It will be made once that "
      "has landed.{}",
      code_span(backport.onto), join(awaited, " and "),
      backport.prerequisites.commits.empty() ? ""
                                             : " To have it now, with its prerequisites in it, ask "
                                               "again with `--with-prerequisites`.");
}

std::string present_markdown(const Backport& backport) {
  std::vector<std::string> matches;
  for (const Match& match : backport.present) {
    matches.push_back(fmt::format("{}{} (matched by {})", match.source,
                                  match.copy.empty() ? "" : " as " + match.copy,
                                  describe(match.matched_by)));
  }
  return fmt::format("**{} already has this change.**\n\n{}", code_span(backport.onto),
                     bullet_list(matches));
}

CommitStatus::State status_state(Conclusion conclusion) {
  if (conclusion == Conclusion::kPassed) return CommitStatus::State::kSuccess;
  return conclusion == Conclusion::kRegression ? CommitStatus::State::kFailure
                                               : CommitStatus::State::kError;
}

}  // namespace

std::string comment_marker(const std::string& name) {
  return fmt::format("{}{}{} -->", kMarkerStart, name.empty() ? "" : " ", name);
}

bool has_comment_marker(std::string_view body) { return body.starts_with(kMarkerStart); }

std::string adaptation_notice(const Backport& backport) {
  constexpr std::size_t kLinesShown = 100;
  constexpr std::size_t kMaxNoticeBytes = 15'000;
  if (!backport.is_adapted()) return "";
  return "**This did not apply as it was. Regraft adapted it, so it needs a review.** Each adapted "
         "commit's message says how.\n\n" +
         (backport.adaptations.empty()
              ? ""
              : code_block(describe(backport.adaptations, kLinesShown), kMaxNoticeBytes) + "\n\n");
}

forge::NewPullRequest describe_pull_request(const config::PullRequestStyle& style,
                                            const Backport& backport,
                                            const std::optional<forge::PullRequest>& source,
                                            const std::string& requested_by) {
  Placeholders values = {{"branch", backport.onto},
                         {"title", source ? source->title : backport.change.title},
                         {"origin", origin_text(backport)},
                         {"author", source ? source->author : ""},
                         {"requested_by", requested_by},
                         {"commits", ""},
                         {"body", ""}};
  // A backport of a backport names only its own branch.
  if (const std::string old = source ? "[" + source->base_branch + "] " : "";
      values["title"].starts_with(old)) {
    values["title"].erase(0, old.size());
  }
  std::string title = pull_request_title(style.title, values);

  for (const char* name : {"branch", "title", "author", "requested_by"}) {
    if (!values[name].empty()) values[name] = code_span(values[name]);
  }
  values["commits"] = backport.is_batch()
                          ? "Its changes are listed in a comment below, which is kept up to date."
                          : trim(commit_bullets(backport.sources) + pick_remarks(backport));
  const std::string notice = adaptation_notice(backport);  // No template can leave it out.
  if (source) {
    const std::size_t used = fill_template(style.body, values).size();
    values["body"] = "x";
    const std::size_t copies =
        std::max<std::size_t>(fill_template(style.body, values).size() - used, 1);
    const std::size_t room =
        (kMaxBodyBytes - std::min(used + notice.size(), kMaxBodyBytes)) / copies;
    values["body"] = quoted_description(source->body, room);
  }
  const std::string body = notice + fill_template(style.body, values);
  return {std::move(title), std::string(trim(truncate_utf8(body, kMaxBodyBytes))), backport.onto,
          backport.branch, backport.is_adapted()};
}

std::string backport_markdown(const BackportResult& result, const BackportArguments& again) {
  const Backport& backport = result.backport;
  const std::string onto = code_span(backport.onto);
  if (backport.is_batch()) return batch_answer(result);
  if (backport.status == BackportStatus::kRetired) {
    return fmt::format("**The backport to {} is retired.**", onto);
  }
  if (!backport.waits_for.empty()) return waiting_markdown(backport);
  if (backport.status == BackportStatus::kConflict) return conflict_markdown(backport, again);
  if (backport.status == BackportStatus::kPicked) {
    const Publication& pull = result.publication.value();
    return fmt::format(
        "**{} {} in #{}.**\n\n{}{}{}",
        backport.is_adapted() ? "It conflicts, and an adapted backport is proposed for"
                              : "Backported to",
        onto, pull.number, commit_bullets(backport.sources), pick_remarks(backport),
        pull.holds_pick ? ""
                        : "\nIts branch holds somebody's own commits, and was left as it is.\n");
  }
  if (backport.status != BackportStatus::kReverted) return present_markdown(backport);
  return fmt::format(
      "**Not backported to {}: the change was reverted** by:\n\n{}\nTo pick it anyway:\n\n{}", onto,
      commit_bullets(backport.reverted_by),
      command_block(again, backport.onto, {"--force", "--push", "--no-verify"}));
}

std::vector<CommitStatus> statuses_of(const Verification& verification, const std::string& context,
                                      const std::string& run_url) {
  std::vector<CommitStatus> statuses;
  for (const PlatformResult& platform : verification.platforms) {
    if (platform.coverage == Coverage::kLeftOut) continue;
    // Its state says the rest, but not why a status that counts failures is green.
    const std::string conclusion = describe_conclusion(verification, platform);
    const std::string start = conclusion == name_of(platform.conclusion) ? "" : conclusion + ": ";
    statuses.push_back({context + "/" + platform.name, status_state(platform.conclusion),
                        start + describe(platform), run_url});
  }
  const std::string conclusion = describe_conclusion(verification);
  const bool lacks_base = std::ranges::any_of(verification.left_out, [](const Omission& omission) {
    return omission.reason == policy::kNewerCommitsLeftOut;
  });
  const std::string basis = lacks_base
                                ? ", perhaps without the base's newer commits"
                                : fmt::format("{} against {}", contains(conclusion, ",") ? "," : "",
                                              short_id(verification.header.base));
  statuses.push_back({context, status_state(verification.conclusion),
                      fmt::format("{}{}: {}", conclusion, basis, describe(verification.counts())),
                      run_url, verification_markdown(verification, run_url)});
  return statuses;
}

std::string join_sections(const std::vector<std::string>& sections) {
  constexpr std::string_view kRule = "\n\n---\n\n";
  constexpr std::string_view kNotice = "There is more than fits in one comment: see the dashboard.";
  std::string text;
  for (const std::string& section : sections) {
    if (!text.empty()) text += kRule;
    if (text.size() + section.size() + kRule.size() + kNotice.size() > kMaxBodyBytes) {
      return text += kNotice;
    }
    text += trim(section);
  }
  return text;
}

}  // namespace regraft::report
