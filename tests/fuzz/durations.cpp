#include "base/time.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  const auto duration = parse_duration(input);
  if (!duration) return;
  require(duration->count() >= 0, "a duration is not negative");
  require(parse_duration(fmt::format("{}ms", duration->count())) == duration, "it reads back");
  const auto rounded = parse_duration(format_duration(*duration));
  require(!rounded || *rounded <= *duration, "it is never shown as longer");
}
