// File names for things that users name.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

#include "base/digest.hpp"

namespace regraft::runner {

// Short, recognisable, harmless in a shell or a makefile, and distinct for distinct names.
[[nodiscard]] inline std::string file_name_for(std::string_view name) {
  constexpr std::size_t kLongest = 40;
  std::string plain(name.substr(0, kLongest));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  if (plain == name && !name.starts_with('-') && !name.empty()) return plain;
  return "_" + plain + "_" + sha256_hex(name).substr(0, 10);
}

}  // namespace regraft::runner
