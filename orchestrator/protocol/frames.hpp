// The bytes on a runner's pipe. The worker writes one line of greeting; all that follows, in both
// directions, is frames:
//
//     0xF7 | type | 1 if the message goes on | length (3 bytes, big-endian) | check | payload
//
// `check` covers the header, so stray output is noticed at once and not mistaken for a length.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace regraft::protocol {

// Raise it with every change to a frame or message: both ends must have the same.
inline constexpr int kProtocolVersion = 3;

inline constexpr std::size_t kMaxBannerBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxFrameBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxMessageBytes = std::size_t{512} << 20U;

struct Message {
  std::uint8_t type = 0;
  std::string payload{};
};

[[nodiscard]] std::string greeting();
[[nodiscard]] std::string to_frames(std::uint8_t type, std::string_view payload);

class FrameReader {
 public:
  // A reader that waits for the greeting passes over what comes before it, such as a login banner.
  explicit FrameReader(bool waits_for_greeting) : greeted_(!waits_for_greeting) {}

  void feed(std::string_view bytes);
  // Nothing until more is fed. Garbage, another version or a size past its limit is an Error.
  [[nodiscard]] std::optional<Message> next();

  [[nodiscard]] bool greeted() const { return greeted_; }
  // What has come in place of a greeting so far.
  [[nodiscard]] std::string_view banner() const {
    return greeted_ ? std::string_view() : std::string_view(buffer_);
  }

 private:
  void find_greeting();

  bool greeted_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::string partial_;
};

}  // namespace regraft::protocol
