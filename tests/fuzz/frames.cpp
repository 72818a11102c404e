#include "protocol/frames.hpp"

#include "runner/wire.hpp"
#include "target.hpp"

namespace regraft {
namespace {

// What a reader makes of a stream that arrives `step` bytes at a time.
std::string transcript(std::string_view stream, std::size_t step, bool waits_for_greeting) {
  protocol::FrameReader reader(waits_for_greeting);
  std::string messages;
  unless_refused([&] {
    for (std::size_t at = 0; at < stream.size(); at += step) {
      reader.feed(stream.substr(at, step));
      while (const auto message = reader.next()) {
        messages += protocol::to_frames(message->type, message->payload);
      }
    }
  });
  return messages;
}

}  // namespace

void fuzz(std::string_view input) {
  if (input.empty()) return;
  for (const bool greets : {false, true}) {
    require(transcript(input, input.size(), greets) == transcript(input, 7, greets),
            "how the bytes are split makes no difference");
  }
  const protocol::Message message{static_cast<std::uint8_t>(input[0]),
                                  std::string(input.substr(1))};
  const std::string framed = protocol::to_frames(message.type, message.payload);
  require(transcript(protocol::greeting() + framed, 5, true) == framed, "a message reads back");
  static_cast<void>(runner::unpack_reply(message));
}

}  // namespace regraft
