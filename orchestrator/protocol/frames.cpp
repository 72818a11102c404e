#include "protocol/frames.hpp"

#include <algorithm>
#include <utility>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace regraft::protocol {
namespace {

constexpr std::string_view kGreetingStart = "regraft-worker protocol ";
constexpr char kFrameMark = '\xF7';
constexpr std::size_t kHeaderBytes = 7;

std::size_t byte_at(std::string_view bytes, std::size_t index) {
  return static_cast<unsigned char>(bytes[index]);
}

char check_of(std::string_view header) {
  std::size_t sum = 0;
  for (std::size_t index = 0; index + 1 < kHeaderBytes; ++index) {
    sum = sum * 31 + byte_at(header, index);
  }
  return static_cast<char>(sum);
}

Error garbage(std::string_view bytes) {
  return external_error(
      "garbage on the pipe: \"{}\"; something other than the worker writes to it, or alters it",
      printable(first_line(trim(bytes.substr(0, 80)))));
}

}  // namespace

std::string greeting() {
  return fmt::format("\n{}{} version {}\n", kGreetingStart, kProtocolVersion, kVersion);
}

std::string to_frames(std::uint8_t type, std::string_view payload) {
  std::string frames;
  do {
    const std::size_t size = std::min(payload.size(), kMaxFrameBytes);
    const std::string header{kFrameMark,
                             static_cast<char>(type),
                             static_cast<char>(size < payload.size()),
                             static_cast<char>(size >> 16U),
                             static_cast<char>(size >> 8U),
                             static_cast<char>(size)};
    frames += header;
    frames += check_of(header);
    frames += payload.substr(0, size);
    payload.remove_prefix(size);
  } while (!payload.empty());
  return frames;
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(position_, 0));
  buffer_ += bytes;
}

void FrameReader::find_greeting() {
  const std::size_t start = buffer_.find(kGreetingStart);
  const std::size_t end = buffer_.find('\n', start);
  if (end == std::string::npos) {
    if (buffer_.size() <= kMaxBannerBytes) return;
    throw external_error("no worker's greeting in the first {} bytes, which start \"{}\"",
                         kMaxBannerBytes, printable(first_line(trim(buffer_).substr(0, 80))));
  }
  const std::string_view line =
      std::string_view(buffer_).substr(0, end).substr(start + kGreetingStart.size());
  if (line.ends_with('\r')) {
    throw external_error("the pipe passes through a terminal, which alters it: leave out -t");
  }
  if (parse_integer(line.substr(0, line.find(' '))) != kProtocolVersion) {
    throw external_error(
        "version mismatch: the worker speaks protocol {}, and this program protocol {} version "
        "{}; install the same regraft on both",
        printable(line.substr(0, 80)), kProtocolVersion, kVersion);
  }
  greeted_ = true;
  position_ = end + 1;
}

std::optional<Message> FrameReader::next() {
  if (!greeted_) find_greeting();
  while (greeted_ && position_ < buffer_.size()) {
    const std::string_view rest = std::string_view(buffer_).substr(position_);
    if (rest[0] != kFrameMark) throw garbage(rest);
    if (rest.size() < kHeaderBytes) break;
    const std::size_t size = byte_at(rest, 3) << 16U | byte_at(rest, 4) << 8U | byte_at(rest, 5);
    if (rest[kHeaderBytes - 1] != check_of(rest) || size > kMaxFrameBytes) throw garbage(rest);
    if (rest.size() < kHeaderBytes + size) break;
    if (partial_.size() + size > kMaxMessageBytes) {
      throw external_error("a message is larger than the limit of {} bytes", kMaxMessageBytes);
    }
    partial_ += rest.substr(kHeaderBytes, size);
    position_ += kHeaderBytes + size;
    if (rest[2] == 0)
      return Message{static_cast<std::uint8_t>(rest[1]), std::exchange(partial_, {})};
  }
  return std::nullopt;
}

}  // namespace regraft::protocol
