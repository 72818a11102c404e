#include "store/browse/signature_search.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "store/columns.hpp"
#include "triage/pasted.hpp"

namespace regraft::store {
namespace {

// A prefix is looked up by merging every word that starts with it, which a short one makes costly.
constexpr std::size_t kShortestPrefix = 3;
constexpr std::size_t kMostTypedWords = 8;     // More were pasted, so none is cut short.
constexpr std::size_t kMostIndexedWords = 64;  // More are compared with signatures alone.

// Each word is quoted, so that nothing a user types is FTS5's syntax.
std::string search_expression(const std::set<std::string_view>& words) {
  const auto in_word = [](unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; };
  std::string expression;
  for (const std::string_view word : words) {
    const bool is_prefix = words.size() <= kMostTypedWords && word.size() >= kShortestPrefix &&
                           std::ranges::all_of(word.substr(word.size() - kShortestPrefix), in_word);
    expression += '"' + replace_all(word, "\"", "\"\"") + (is_prefix ? "\"* " : "\" ");
  }
  return expression;
}

// A word that nearly every message holds is looked for in the latest 20,000 of them.
std::vector<RowId> with_words(Database& database, RowId repository,
                              const std::set<std::string_view>& words) {
  if (words.empty() || words.size() > kMostIndexedWords) return {};
  return all_ids(database.query(R"(
      SELECT id FROM signatures
      WHERE id IN (SELECT signature_id FROM failure_search WHERE failure_search MATCH ?2
                   ORDER BY rowid DESC LIMIT 20000) AND ?1 IN (0, +repository_id))",
                                repository, search_expression(words)));
}

SignatureMatches similar_to(Database& database, RowId repository, std::string_view text) {
  const triage::PastedMessage message(text);
  if (message.words().empty()) return {};
  std::vector<RowId> holding =
      with_words(database, repository, {message.words().begin(), message.words().end()});
  std::vector<RowId> closest;
  std::size_t best = 1;
  for (Query rows = database.query("SELECT id, text FROM signatures WHERE ?1 IN (0, repository_id)",
                                   repository);
       rows.next();) {
    const auto [is_within, likeness] = message.compare(rows.text(1));
    if (is_within) holding.push_back(rows.integer(0));
    if (likeness > best) closest.clear();
    if (likeness >= best) closest.push_back(rows.integer(0));
    best = std::max(best, likeness);
  }
  return {holding.empty() ? closest : holding, true};
}

}  // namespace

SignatureMatches match_signatures(Database& database, RowId repository, std::string_view text) {
  const std::string plain = to_lower(replace_all(text, std::string_view("\0", 1), " "));
  const std::vector<std::string_view> words = split_words(plain);
  std::vector<RowId> ids = with_words(database, repository, {words.begin(), words.end()});
  std::ranges::copy(all_ids(database.query(R"(
      SELECT id FROM signatures WHERE ?1 IN (0, repository_id) AND instr(lower(text), lower(?2)))",
                                           repository, text)),
                    std::back_inserter(ids));
  return ids.empty() ? similar_to(database, repository, text) : SignatureMatches{std::move(ids)};
}

}  // namespace regraft::store
