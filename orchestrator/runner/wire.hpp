// Messages as payloads.
#pragma once

#include <string>
#include <variant>

#include "protocol/frames.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

// Both exist for each type of runner/messages.hpp that has a `kType`.
template <class T>
[[nodiscard]] std::string pack(const T& value);
// A message of another type, or a damaged one, is an Error.
template <class T>
[[nodiscard]] T unpack(const protocol::Message& message);

// Whatever a worker may say.
using Reply = std::variant<Output, Want, Note, Fault, Opened, Built, Ran, Lookup, Offer, Made,
                           Taken, WantBlocks, Chunk>;
[[nodiscard]] Reply unpack_reply(const protocol::Message& message);

template <class T>
[[nodiscard]] bool holds(const protocol::Message& message) {
  return message.type == static_cast<std::uint8_t>(T::kType);
}

}  // namespace regraft::runner
