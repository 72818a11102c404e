#include "base/digest.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace regraft {
namespace {

using Sha256 = std::array<unsigned char, 32>;

std::string to_hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string hex;
  for (const unsigned byte : bytes) hex += {kHexDigits[byte >> 4U], kHexDigits[byte & 15U]};
  return hex;
}

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  Sha256 digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw external_error("OpenSSL cannot compute SHA-256");
  }
  return to_hex(digest);
}

std::string hmac_sha256_hex(std::string_view key, std::string_view bytes) {
  Sha256 digest{};
  if (HMAC(EVP_sha256(), key.empty() ? "" : key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data(),
           nullptr) == nullptr) {
    throw external_error("OpenSSL cannot compute HMAC-SHA-256");
  }
  return to_hex(digest);
}

bool equal_in_constant_time(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1) {
    throw external_error("OpenSSL has no random bytes");
  }
  return to_hex(random);
}

std::string to_base64(std::string_view bytes) {
  std::vector<unsigned char> text((bytes.size() / 3 * 4) + 5);
  const int size =
      EVP_EncodeBlock(text.data(), reinterpret_cast<const unsigned char*>(bytes.data()),
                      static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
}

std::optional<std::string> from_base64(std::string_view text) {
  std::vector<unsigned char> bytes(text.size());
  int size = EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(text.data()),
                             static_cast<int>(text.size()));
  if (text.ends_with("=")) size -= text.ends_with("==") ? 2 : 1;  // OpenSSL counts the padding.
  if (size < 0) return std::nullopt;
  return std::string(bytes.begin(), bytes.begin() + size);
}

}  // namespace regraft
