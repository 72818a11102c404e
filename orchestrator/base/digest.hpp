// Hashes, signatures and random names, from OpenSSL. Digests are lower-case hexadecimal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regraft {

[[nodiscard]] std::string sha256_hex(std::string_view bytes);
[[nodiscard]] std::string hmac_sha256_hex(std::string_view key, std::string_view bytes);
// Takes the same time wherever two strings of one length differ.
[[nodiscard]] bool equal_in_constant_time(std::string_view left, std::string_view right);
// `bytes` unpredictable bytes.
[[nodiscard]] std::string random_hex(std::size_t bytes);

[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

}  // namespace regraft
