#include "results/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <set>
#include <utility>

#include "base/digest.hpp"

namespace regraft::results {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 20U;

std::uint32_t hash_of(std::string_view id) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(id));
}

}  // namespace

void Table::add(TestResult result) {
  constexpr Duration::rep kLongest = std::numeric_limits<std::uint32_t>::max();
  rows.push_back(Row{number_of(result.id), result.place,
                     static_cast<std::uint32_t>(std::min(result.duration.count(), kLongest)), 0,
                     result.never_ran, result.outcome});
  set_message(rows.back(), std::move(result.message));
}

void Table::append(Table other) {
  if (rows.empty()) {
    *this = std::move(other);
    return;
  }
  for (const Row& row : other.rows) add(other.result(row));
}

void Table::grow_slots() {
  shrink();
  slots_.resize(std::bit_ceil(2 * ids_.size() + 16));
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  for (std::uint32_t test = 0; test < ids_.size(); ++test) {
    const std::uint32_t hash = hash_of(id(test));
    std::uint32_t at = hash & mask;
    while (slots_[at] != 0) at = (at + 1) & mask;
    slots_[at] = (hash & ~mask) | (test + 1);
  }
}

std::uint32_t Table::number_of(std::string_view id) {
  if (2 * ids_.size() >= slots_.size()) grow_slots();
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  const std::uint32_t hash = hash_of(id);
  std::uint32_t at = hash & mask;
  for (; slots_[at] != 0; at = (at + 1) & mask) {
    const std::uint32_t test = (slots_[at] & mask) - 1;
    if ((slots_[at] & ~mask) == (hash & ~mask) && this->id(test) == id) return test;
  }
  if (blocks_.empty() || blocks_.back().size() + id.size() >= kBlockBytes) {
    blocks_.emplace_back();
    if (blocks_.size() > 1) blocks_.back().reserve(kBlockBytes);  // Most tables are small.
  }
  ids_.push_back({blocks_.size() - 1, blocks_.back().size(), id.size()});
  blocks_.back() += id;
  const auto count = static_cast<std::uint32_t>(ids_.size());
  slots_[at] = (hash & ~mask) | count;
  return count - 1;
}

std::string_view Table::id(std::uint32_t test) const {
  const Span span = ids_[test];
  return std::string_view(blocks_[span.block]).substr(span.start, span.size);
}

std::string_view Table::message(const Row& row) const {
  return row.message == 0 ? std::string_view() : messages_[row.message - 1];
}

void Table::set_message(Row& row, std::string text) {
  row.message = 0;
  if (text.empty()) return;
  // Skips come in long runs, with one reason.
  if (messages_.empty() || messages_.back() != text) messages_.push_back(std::move(text));
  row.message = static_cast<std::uint32_t>(messages_.size());
}

TestResult Table::result(const Row& row) const {
  return {std::string(id(row.test)), row.outcome,        Duration(row.milliseconds),
          std::string(message(row)), row.never_ran != 0, row.place};
}

bool Table::has_final_failure() const {
  std::set<std::pair<std::uint32_t, std::uint32_t>> failing;
  for (const Row& row : rows) {
    if (row.outcome == Outcome::kFailed) failing.emplace(row.test, row.place);
    if (row.outcome == Outcome::kPassed) failing.erase({row.test, row.place});
  }
  return !failing.empty();
}

std::string Table::digest() const {
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{}\n{} {} {} {}", id(row.test), static_cast<int>(row.outcome),
                        row.milliseconds, message(row).size(), message(row));
    if (text.size() > kBlockBytes) text = sha256_hex(text);
  }
  return sha256_hex(text);
}

}  // namespace regraft::results
