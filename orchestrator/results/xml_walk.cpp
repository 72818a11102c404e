#include "results/xml_walk.hpp"

#include <algorithm>
#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/report.hpp"

namespace regraft::results {
namespace {

std::size_t count_items(std::string_view text) {
  const auto is_item = [](char c) { return c == '<' || c == '='; };
  constexpr std::size_t kBlock = 128;  // At -O2, only a loop of a fixed length is vectorised.
  std::size_t items = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < kBlock; ++at) in_block += is_item(text[at]) ? 1 : 0;
    items += in_block;
  }
  return items + static_cast<std::size_t>(std::ranges::count_if(text, is_item));
}

}  // namespace

XmlWalk::XmlWalk(Source& text, std::string_view source, std::string_view record, MayCut may_cut,
                 std::size_t piece_bytes)
    : text_(text), source_(source), record_(record), may_cut_(may_cut), piece_bytes_(piece_bytes) {
  read_piece();
  levels_.push_back({document_});
}

pugi::xml_node XmlWalk::next() {
  while (true) {
    Level& level = levels_.back();
    level.child = level.child ? level.child.next_sibling() : level.parent.first_child();
    const pugi::xml_node child = level.child;
    if (!child) levels_.pop_back();
    if (!child || child != cut_) return child;
    read_piece();
    pugi::xml_node parent = document_;
    for (Level& each : levels_) {
      each = {parent, parent.first_child()};
      parent = each.child;
    }
    levels_.back().child = {};
  }
}

void XmlWalk::enter() { levels_.push_back({levels_.back().child}); }

void XmlWalk::check_limits(std::string_view text) const {
  if (bytes_ + text.size() > kMaxReportBytes) {
    throw input_error("{} is larger than {} MiB: split it", source_, kMaxReportBytes >> 20U);
  }
  if (items_ + text.size() > kMaxReportItems && items_ + count_items(text) > kMaxReportItems) {
    throw input_error("{} has more than {} tags and attributes: split it", source_,
                      kMaxReportItems);
  }
}

pugi::xml_parse_result XmlWalk::parse(std::string_view text, std::string_view ending) {
  piece_.reserve(reopened_.size() + text.size() + ending.size());
  piece_.assign(reopened_).append(text).append(ending);
  // Tests print anything, and the parser would take a NUL for the end of the file.
  if (piece_.find('\0') != std::string::npos) std::ranges::replace(piece_, '\0', ' ');
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
      piece_.data(), piece_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (parsed.status == pugi::status_out_of_memory) {
    throw external_error("out of memory while reading {}", source_);
  }
  return parsed;
}

// The parser keeps what it has read when it fails. So it has made an element at `offset` only if
// all is sound that far, and the place is in no comment, CDATA section or attribute.
bool XmlWalk::find_cut(std::size_t offset) {
  std::string open;
  pugi::xml_node node = document_.last_child();
  for (; node.last_child(); node = node.last_child()) {
    if (!may_cut_(node)) return false;
    open += fmt::format("<{}>", node.name());
  }
  if (open.empty() || node.name() != piece_.data() + offset + 1) return false;
  cut_ = node;
  reopened_ = std::move(open);
  return true;
}

void XmlWalk::read_piece() {
  cut_ = {};
  const std::size_t start = reopened_.size();
  for (std::size_t size = std::max(piece_bytes_, start);; size *= 2) {
    const std::string_view text = text_.peek(std::min(size, kMaxReportBytes + 1 - bytes_));
    check_limits(text);
    if (text.size() < size) {
      const pugi::xml_parse_result parsed = parse(text, "");
      if (parsed) return;
      const auto offset = static_cast<std::size_t>(parsed.offset);
      if (offset + 2 >= piece_.size()) {
        throw input_error("{} is cut short: its XML ends before its tags close", source_);
      }
      throw input_error("{} is damaged or cut short: {} at byte {}", source_,
                        to_lower(parsed.description()), bytes_ + offset - start);
    }
    const std::size_t end = text.rfind(record_);
    if (end == std::string_view::npos || end < size / 2) continue;
    // It fails, since its tags do not close.
    static_cast<void>(parse(text.substr(0, end), "<cut/> "));
    if (!find_cut(start + end)) continue;
    bytes_ += end;
    items_ += count_items(text_.next(end));
    return;
  }
}

}  // namespace regraft::results
