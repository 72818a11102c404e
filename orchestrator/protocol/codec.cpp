#include "protocol/codec.hpp"

#include "base/error.hpp"

namespace regraft::protocol {
namespace {

// Numbers are written seven bits a byte, lowest first; the high bit says that more follow.
constexpr unsigned kMoreBit = 0x80;

Error damaged_message() { return external_error("a message is damaged"); }

}  // namespace

void Encoder::put_number(std::uint64_t value) {
  for (; value >= kMoreBit; value >>= 7U) bytes_ += static_cast<char>(value | kMoreBit);
  bytes_ += static_cast<char>(value);
}

void Encoder::put(const std::string& value) {
  put_number(value.size());
  bytes_ += value;
}

std::uint64_t Decoder::number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    value |= std::uint64_t{byte & ~kMoreBit} << shift;
    if (byte < kMoreBit) return value;
  }
  throw damaged_message();
}

std::size_t Decoder::count() {
  const std::uint64_t value = number();
  if (value > rest_.size()) throw damaged_message();
  return value;
}

void Decoder::get(std::string& value) {
  const std::size_t size = count();
  value = rest_.substr(0, size);
  rest_.remove_prefix(size);
}

void Decoder::expect_end() const {
  if (!rest_.empty()) throw damaged_message();
}

}  // namespace regraft::protocol
