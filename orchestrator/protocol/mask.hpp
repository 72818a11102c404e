// Keeps secrets out of logs and messages.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::protocol {

// The values of the variables in `named`, and of those whose names suggest a secret. A secret of
// several lines is masked line by line, so that it is also found when indented.
[[nodiscard]] std::vector<std::string> secrets_in(
    const std::map<std::string, std::string>& environment,
    const std::vector<std::string>& named = {});

// Replaces each secret with `***`, even one that arrives in pieces.
class Masker {
 public:
  explicit Masker(std::vector<std::string> secrets);

  [[nodiscard]] std::string mask(std::string_view text) const;

  // Holds back an end that may be the start of a secret, until `feed` or `finish` settles it.
  [[nodiscard]] std::string feed(std::string_view piece);
  [[nodiscard]] std::string finish();

 private:
  [[nodiscard]] std::size_t settled_length() const;

  std::vector<std::string> secrets_;  // Longest first.
  std::string held_;
};

}  // namespace regraft::protocol
