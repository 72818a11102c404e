// Values that a worker keeps in files of its own.
#pragma once

#include "base/compress.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "protocol/codec.hpp"

namespace regraft::worker {

// The default value where the file is absent or damaged, so that it vouches for nothing.
template <class T>
[[nodiscard]] T load_record(const Path& file) {
  constexpr std::size_t kMaxBytes = std::size_t{2} << 30U;
  try {
    return protocol::decode<T>(decompress(read_file(file, kMaxBytes), kMaxBytes));
  } catch (const Error&) {
    return {};
  }
}

template <class T>
void save_record(const Path& file, const T& value) {
  write_file(file, compress(protocol::encode(value)));
}

}  // namespace regraft::worker
