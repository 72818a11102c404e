// The orchestrator's one style of error: an exception that says whose fault it is.
// What is merely absent is a std::optional; a failed test or a conflict is an ordinary value.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace regraft {

class Error : public std::runtime_error {
 public:
  enum class Kind {
    kInput,      // Usage, configuration or input that the user can correct.
    kExternal,   // Network, disk, another program: trying again may help.
    kCancelled,  // Somebody asked us to stop.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

template <class... Args>
[[nodiscard]] Error input_error(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error external_error(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kExternal, fmt::format(format, std::forward<Args>(args)...)};
}

// "`what`: " and the wording of the error number.
[[nodiscard]] Error os_error(std::string_view what, int number,
                             Error::Kind kind = Error::Kind::kExternal);

}  // namespace regraft
