#include "service/backport_command.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/markdown.hpp"
#include "base/text.hpp"
#include "git/branches.hpp"
#include "git/history/provenance.hpp"
#include "model/backport.hpp"

namespace regraft::service {
namespace {

constexpr std::size_t kMaxBranchBytes = 200;

void append_new(std::vector<std::string>& known, const std::vector<std::string>& more) {
  for (const std::string& change : more) {
    if (std::ranges::count(known, change) == 0) known.push_back(change);
  }
  if (known.size() > kMaxNamedChanges) {
    throw input_error("A backport takes at most {} changes from a comment.", kMaxNamedChanges);
  }
}

// What two orders must share to be one.
BackportOrder manner_of(BackportOrder order) {
  order.changes.resize(std::min<std::size_t>(order.changes.size(), 1));
  for (std::string& change : order.changes) change.clear();
  order.with_prerequisites = order.with_follow_ups = false;
  return order;
}

void add_order(std::vector<BackportOrder>& orders, const BackportOrder& order) {
  auto same = std::ranges::find(orders, manner_of(order), manner_of);
  if (same == orders.end()) {
    same = orders.insert(same, order);
    same->changes.clear();
  }
  append_new(same->changes, order.changes);
  same->with_prerequisites |= order.with_prerequisites;
  same->with_follow_ups |= order.with_follow_ups;
}

// The change that follows an option.
std::string change_after(const std::string& option, const std::string& word) {
  const bool is_number = option == "--pr" && parse_integer(word);
  if (auto change = change_named_by(is_number ? "#" + word : word)) return *change;
  throw input_error("{} after {} names no change.", code_span(word), code_span(option));
}

// False unless the word is an option that takes no value.
bool read_switch(const std::string& word, BackportOrder& order) {
  for (const auto& [name, field] :
       {std::pair{"--with-prerequisites", &BackportOrder::with_prerequisites},
        {"--with-follow-ups", &BackportOrder::with_follow_ups},
        {"--with-resolutions", &BackportOrder::with_resolutions},
        {"--force", &BackportOrder::force},
        {"--drop-culprits", &BackportOrder::drop_culprits},
        {"--retire", &BackportOrder::retire}}) {
    if (word == name) return order.*field = true;
  }
  // These come with a suggested command. The service pushes, and verifies the pull request.
  return word == "--push" || word == "--no-verify";
}

void read_option(const std::string& option, const std::string& value, BackportOrder& order) {
  if (option == "--pr" || option == "--drop") {
    append_new(option == "--pr" ? order.changes : order.drops, {change_after(option, value)});
  } else if (option == "--from") {
    if (!is_branch_name(value)) throw input_error("{} is not a branch.", code_span(value));
    order.trunk = value;
  } else {
    try {
      order.batch = batch_name(batch_change(value).key);
    } catch (const Error& error) {
      throw input_error("{}", code_span(error.what()));
    }
  }
}

}  // namespace

std::optional<std::string> change_named_by(std::string word) {
  static const RE2 kLink(R"(<(https?://[^>]+)>|\[[^\]]*\]\((https?://[^)]+)\))");
  if (std::string bare, linked; RE2::FullMatch(word, kLink, &bare, &linked)) word = bare + linked;
  if (const auto revision = git::revision_in_url(word)) {
    word = *revision;
  } else if (const auto pull = git::parse_pull_name(word)) {
    word = fmt::format("{}#{}", pull->repo, pull->number);
  }
  return is_change_name(word) ? std::optional(to_lower(word)) : std::nullopt;
}

std::vector<std::string> command_words(const std::string& text) {
  static const RE2 kWord(R"re([\s,]*(?:`([^`]*)`|"([^"]*)"|([^\s,]+)))re");
  std::vector<std::string> words;
  re2::StringPiece rest(text);
  for (std::string code, quoted, plain; RE2::Consume(&rest, kWord, &code, &quoted, &plain);) {
    words.push_back(code + quoted + plain);
  }
  return words;
}

void read_backport_command(const std::string& arguments, std::vector<BackportOrder>& orders) {
  static const RE2 kJoined(R"((\s--[a-z-]+)=)");
  std::string parted = " " + arguments;
  RE2::GlobalReplace(&parted, kJoined, "\\1 ");
  const std::vector<std::string> words = command_words(parted);
  BackportOrder order{""};
  std::vector<std::string> targets;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (read_switch(word, order)) continue;
    const bool after_onto = at > 0 && words[at - 1] == "--onto";
    if (word == "--onto" || (word == "to" && targets.empty() && !after_onto)) {
      if (at + 1 == words.size()) throw input_error("{} needs a branch.", code_span(word));
    } else if (word == "-c" || word == "--classification" || word == "--fixes") {
      ++at;  // PyTorch's own bookkeeping.
    } else if (word == "--pr" || word == "--drop" || word == "--from" || word == "--batch") {
      if (++at == words.size()) throw input_error("{} needs a value.", code_span(word));
      read_option(word, words[at], order);
    } else if (const auto change = after_onto ? std::nullopt : change_named_by(word)) {
      append_new(order.changes, {*change});
    } else if (is_branch_name(word)) {
      targets.push_back(word);
    } else {
      throw input_error("{} is not a branch, a change, or an option that a comment takes.",
                        code_span(word));
    }
  }
  if (order.batch.empty() && (!order.drops.empty() || order.drop_culprits))
    throw input_error("Name the batch to drop from: `--batch NAME`.");
  if (targets.size() > kMaxTargets)
    throw input_error("A command takes at most {} branches.", kMaxTargets);
  if (targets.empty()) targets.emplace_back();
  for (const std::string& target : targets) {
    order.target = target;
    add_order(orders, order);
  }
}

BackportOrder without_repository(BackportOrder order, const std::string& repo) {
  const std::string own = to_lower(repo) + "#";
  for (std::vector<std::string>* names : {&order.changes, &order.drops}) {
    std::vector<std::string> bare;
    for (const std::string& name : *names)
      append_new(bare, {name.starts_with(own) ? name.substr(repo.size()) : name});
    *names = std::move(bare);
  }
  return order;
}

std::vector<std::string> with_repository(std::vector<std::string> changes,
                                         const std::string& repo) {
  for (std::string& change : changes) {
    if (change.starts_with('#')) change.insert(0, repo);
  }
  return changes;
}

BackportOrder completed(BackportOrder order, PullNumber asked_on) {
  const bool is_about_the_batch =
      !order.batch.empty() && (!order.drops.empty() || order.drop_culprits || order.retire);
  if (order.changes.empty() && !is_about_the_batch && asked_on != 0)
    order.changes = {fmt::format("#{}", asked_on)};
  std::ranges::sort(order.changes);  // They are picked in the order of their ancestry.
  std::ranges::sort(order.drops);
  return order;
}

bool is_change_name(const std::string& word) {
  static const RE2 kChange(
      replace_all(R"(COMMIT(?:\.\.COMMIT)?|(?:\w[\w.-]{0,99}/[\w.-]{1,100})?#[1-9]\d{0,9})",
                  "COMMIT", R"([0-9a-fA-F]{7,64}(?:[~^]\d{0,4}){0,4})"));
  return RE2::FullMatch(word, kChange);
}

bool is_branch_name(const std::string& word) {
  return !word.empty() && word.size() <= kMaxBranchBytes && !word.starts_with('-') &&
         git::as_ref_name(word) == word;
}

}  // namespace regraft::service
