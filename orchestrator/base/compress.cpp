#include "base/compress.hpp"

#include <zstd.h>

#include "base/error.hpp"

namespace regraft {

std::string compress(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) throw external_error("cannot compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string decompress(std::string_view frame, std::size_t max_bytes) {
  const unsigned long long stated = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (stated == ZSTD_CONTENTSIZE_ERROR || stated == ZSTD_CONTENTSIZE_UNKNOWN) {
    throw external_error("compressed data is damaged");
  }
  if (stated > max_bytes) {
    throw external_error("compressed data holds more than the limit of {} bytes", max_bytes);
  }
  std::string bytes(stated, '\0');
  const std::size_t size = ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size());
  if (ZSTD_isError(size) != 0) {
    throw external_error("compressed data is damaged: {}", ZSTD_getErrorName(size));
  }
  return bytes;
}

}  // namespace regraft
