#include "base/error.hpp"

#include <system_error>

namespace regraft {

Error os_error(std::string_view what, int number, Error::Kind kind) {
  return {kind, fmt::format("{}: {}", what, std::generic_category().message(number))};
}

}  // namespace regraft
