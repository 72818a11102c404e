#include "base/encoding.hpp"
#include "base/text.hpp"
#include "results/report.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  for (const TestResult& result : results::read_report(std::string(input), "report").results) {
    require(!result.id.empty() && !contains(result.id, "\n"), "an id is one line");
    require(is_utf8(result.id) && is_utf8(result.message), "text is UTF-8");
    require(result.duration.count() >= 0, "a duration is not negative");
  }
}
