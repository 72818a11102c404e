#include "triage/test_ids.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <unordered_set>

namespace regraft::triage {
namespace {

const RE2& varying_part() {
  static const RE2 kPart(
      R"([[:xdigit:]]{8}(?:[-_][[:xdigit:]]{4}){3}[-_][[:xdigit:]]{12}|[0-9a-f]{32,})"
      R"(|0x[[:xdigit:]]{7,16})"
      R"(|\btmp[._-]?\w{6,10}\b|\bpytest-\d+\b|\bpopen-gw\d+\b)"
      R"(|\d{4}-\d\d-\d\d[T _]\d\d:\d\d:\d\d(?:\.\d+)?|\b1\d{9}\.\d+)"
      // The second is a work tree's path, as older stored ids hold it.
      R"(|<checkout>|(?:/[^/\s]+)+/(?:un)?trusted/[^/\s]+\+\d+/tree\b)",
      RE2::Latin1);
  return kPart;
}

void rename_id(std::string& id, const std::unordered_map<std::string, std::string>& renames) {
  if (const auto found = renames.find(id); found != renames.end()) id = found->second;
}

}  // namespace

std::vector<std::string_view> steady_parts(std::string_view id) {
  std::vector<std::string_view> parts;
  const re2::StringPiece text(id.data(), id.size());
  std::size_t from = 0;
  for (re2::StringPiece part;
       varying_part().Match(text, from, id.size(), RE2::UNANCHORED, &part, 1);) {
    const auto start = static_cast<std::size_t>(part.data() - id.data());
    parts.push_back(id.substr(from, start - from));
    from = start + part.size();
  }
  parts.push_back(id.substr(from));
  return parts;
}

std::string masked_form(std::string_view id) {
  const std::vector<std::string_view> parts = steady_parts(id);
  std::string form;
  if (parts.size() == 1) return form;
  for (const std::string_view part : parts) form.append(part).push_back('\n');
  return form;
}

std::string steady_form(const std::string& id) {
  std::string form = masked_form(id);
  return form.empty() ? id : form;
}

TestIds::Renames TestIds::learn(const std::vector<std::string_view>& ids) {
  std::unordered_map<std::string, std::vector<std::string_view>> by_form;
  std::unordered_set<std::string_view> present;
  for (const std::string_view id : ids) {
    std::string form = masked_form(id);
    if (!form.empty() && present.insert(id).second) by_form[std::move(form)].push_back(id);
  }
  Renames renames;
  for (auto& [form, alike] : by_form) {
    std::vector<std::string>& known = known_[form];
    const std::unordered_set<std::string_view> old(known.begin(), known.end());
    std::erase_if(alike, [&](std::string_view id) { return old.contains(id); });
    auto next = alike.begin();
    for (const std::string& id : known) {
      if (next != alike.end() && !present.contains(id)) renames.emplace(*next++, id);
    }
    known.insert(known.end(), next, alike.end());
  }
  return renames;
}

std::vector<std::string> TestIds::match(std::vector<std::string> ids) {
  const Renames renames = learn({ids.begin(), ids.end()});
  for (std::string& id : ids) rename_id(id, renames);
  return ids;
}

void TestIds::match(Batch& batch, const std::vector<std::string>& asked) {
  // A test named by the user may be one that no process has shown yet.
  for (const std::string& id : asked) {
    const std::string form = masked_form(id);
    if (form.empty()) continue;
    std::vector<std::string>& known = known_[form];
    if (std::ranges::find(known, id) == known.end()) known.push_back(id);
  }
  std::vector<std::string_view> ids;
  ids.reserve(batch.results.size());
  for (const TestResult& result : batch.results) ids.emplace_back(result.id);
  if (asked.empty()) ids.insert(ids.end(), batch.not_run.begin(), batch.not_run.end());
  const Renames renames = learn(ids);
  if (known_.empty()) return;

  for (TestResult& result : batch.results) rename_id(result.id, renames);
  if (asked.empty()) {
    for (std::string& id : batch.not_run) rename_id(id, renames);
    return;
  }
  const std::unordered_set<std::string_view> wanted(asked.begin(), asked.end());
  std::erase_if(batch.results,
                [&](const TestResult& result) { return !wanted.contains(result.id); });
  std::unordered_set<std::string_view> settled;
  for (const TestResult& result : batch.results) settled.insert(result.id);
  const auto is_settled = [&](const std::string& id) { return settled.contains(id); };
  std::erase_if(batch.absent, is_settled);
  std::erase_if(batch.not_run, is_settled);
}

}  // namespace regraft::triage
