#include "protocol/mask.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace regraft::protocol {
namespace {

// Masking a shorter value, such as "1" or "true", would ruin the log and give the value away.
constexpr std::size_t kShortestNamedSecret = 4;
constexpr std::size_t kShortestGuessedSecret = 8;

bool suggests_secret(const std::string& name, std::string_view value) {
  static constexpr std::array<std::string_view, 9> kWords = {
      "token",      "secret",      "password", "passwd", "passphrase",
      "credential", "credentials", "key",      "apikey"};
  if (value.starts_with('/')) return false;  // Where a secret is, and not the secret.
  const std::string lower = to_lower(name);
  return std::ranges::any_of(split(lower, '_'), [](std::string_view word) {
    return std::ranges::find(kWords, word) != kWords.end();
  });
}

}  // namespace

std::vector<std::string> secrets_in(const std::map<std::string, std::string>& environment,
                                    const std::vector<std::string>& named) {
  std::vector<std::string> secrets;
  for (const auto& [name, value] : environment) {
    const bool is_named = std::ranges::find(named, name) != named.end();
    if (!is_named && !suggests_secret(name, value)) continue;
    for (const std::string_view line : split_lines(value)) {
      if (trim(line).size() >= (is_named ? kShortestNamedSecret : kShortestGuessedSecret)) {
        secrets.emplace_back(trim(line));
      }
    }
  }
  return secrets;
}

Masker::Masker(std::vector<std::string> secrets) : secrets_(std::move(secrets)) {
  std::erase(secrets_, "");
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

std::string Masker::mask(std::string_view text) const {
  std::string masked(text);
  for (const std::string& secret : secrets_) {
    if (contains(masked, secret)) masked = replace_all(masked, secret, "***");
  }
  return masked;
}

// The longest start of `held_` that cuts no secret in two, whatever comes next.
std::size_t Masker::settled_length() const {
  const std::string_view text = held_;
  std::size_t cut = text.size();
  for (bool moved = true; moved;) {
    moved = false;
    for (const std::string_view secret : secrets_) {
      for (std::size_t start = cut - std::min(cut, secret.size() - 1); start < cut; ++start) {
        if (text[start] == secret[0] && secret.starts_with(text.substr(start, secret.size()))) {
          cut = start;
          moved = true;
        }
      }
    }
  }
  return cut;
}

std::string Masker::feed(std::string_view piece) {
  held_ += piece;
  const std::size_t length = settled_length();
  std::string masked = mask(std::string_view(held_).substr(0, length));
  held_.erase(0, length);
  return masked;
}

std::string Masker::finish() { return mask(std::exchange(held_, {})); }

}  // namespace regraft::protocol
