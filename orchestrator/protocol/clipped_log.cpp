#include "protocol/clipped_log.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace regraft::protocol {

void ClippedLog::append(std::string_view text) {
  total_ += text.size();
  const std::size_t room = std::min(each_end_ - head_.size(), text.size());
  head_ += text.substr(0, room);
  tail_ += text.substr(room);
  if (tail_.size() > 2 * each_end_) tail_.erase(0, tail_.size() - each_end_);
}

std::string ClippedLog::text() const {
  if (total_ <= 2 * each_end_) return head_ + tail_;
  return fmt::format("{}\n[{} bytes left out]\n{}", head_, total_ - 2 * each_end_,
                     tail_.substr(tail_.size() - each_end_));
}

}  // namespace regraft::protocol
