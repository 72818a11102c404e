// Values as bytes. A structure takes part through a function `fields(archive, value)`, found by
// argument-dependent lookup, that passes its members to the archive in order.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/time.hpp"
#include "model/commit_id.hpp"

namespace regraft::protocol {

template <class T>
concept Number = std::integral<T> || std::is_enum_v<T>;

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  [[nodiscard]] std::string take() && { return std::move(bytes_); }

 private:
  void put_number(std::uint64_t value);
  void put(const std::string& value);
  void put(const CommitId& value) { put(value.hex()); }
  void put(const Duration& value) { put(value.count()); }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class T>
  void put(const std::map<std::string, T>& values) {
    put(values.size());
    for (const auto& [key, value] : values) (*this)(key, value);
  }
  template <class T>
  void put(const T& value) {
    if constexpr (Number<T>) {
      put_number(static_cast<std::uint64_t>(value));
    } else {
      fields(*this, const_cast<T&>(value));  // One list serves both directions; this only reads.
    }
  }

  std::string bytes_;
};

// Bytes that end early are an Error, and no count is believed beyond the bytes that follow it.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  void expect_end() const;

 private:
  [[nodiscard]] std::uint64_t number();
  [[nodiscard]] std::size_t count();
  void get(std::string& value);
  void get(CommitId& value) {
    std::string hex;
    get(hex);
    value = CommitId(hex);
  }
  void get(Duration& value) { value = Duration(static_cast<Duration::rep>(number())); }
  template <class T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <class T>
  void get(std::vector<T>& values) {
    for (std::size_t left = count(); left > 0; --left) get(values.emplace_back());
  }
  template <class T>
  void get(std::map<std::string, T>& values) {
    for (std::size_t left = count(); left > 0; --left) {
      std::string key;
      get(key);
      get(values.try_emplace(values.end(), std::move(key))->second);
    }
  }
  template <class T>
  void get(T& value) {
    if constexpr (Number<T>) {
      value = static_cast<T>(number());
    } else {
      fields(*this, value);
    }
  }

  std::string_view rest_;
};

template <class... Values>
[[nodiscard]] std::string encode(const Values&... values) {
  Encoder encoder;
  encoder(values...);
  return std::move(encoder).take();
}

template <class T>
[[nodiscard]] T decode(std::string_view bytes) {
  T value{};
  Decoder decoder(bytes);
  decoder(value);
  decoder.expect_end();
  return value;
}

}  // namespace regraft::protocol
