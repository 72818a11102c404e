// The service's log: one JSON object a line on standard error. Safe on any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace regraft::service {

enum class Level { kInfo, kWarning, kError };

struct LogField {
  std::string_view name;
  std::variant<std::string, std::int64_t> value;
};

void log(Level level, std::string_view event, const std::vector<LogField>& fields = {});

// From now on, `without_secrets` hides this.
void add_secret(const std::string& secret);
// For anything that is logged, stored or posted. It also hides what looks like a token.
[[nodiscard]] std::string without_secrets(std::string text);

}  // namespace regraft::service
