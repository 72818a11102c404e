// Reading test reports: JUnit XML in its many dialects, and GoogleTest's JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/test_result.hpp"
#include "results/places.hpp"
#include "results/source.hpp"
#include "results/table.hpp"

namespace regraft::results {

inline constexpr std::size_t kMaxReportBytes = std::size_t{512} << 20U;
inline constexpr std::size_t kMaxReportItems = 20'000'000;  // XML tags and attributes.
inline constexpr std::size_t kMaxJsonValues = 5'000'000;
inline constexpr std::size_t kMaxResults = 5'000'000;
inline constexpr std::size_t kMaxIdBytes = std::size_t{64} << 10U;
// A short report can repeat a long class name for each of its tests.
inline constexpr std::size_t kMaxBytesOfAllIds = std::size_t{256} << 20U;
inline constexpr std::size_t kMaxMessageBytes = std::size_t{16} << 10U;  // The middle is dropped.
inline constexpr int kMaxSuiteDepth = 64;

// Bounds the memory of the parsed tree before it is built.
[[nodiscard]] bool has_too_many_values(std::string_view json);

// A way in which a report's records may not be the whole story.
struct Caveat {
  enum class Kind {
    kNote,     // The dialect explains it.
    kDoubt,    // The report cannot show that all went well. An exit status of 0 would.
    kMissing,  // The report claims tests or failures that it does not hold.
  };

  Kind kind;
  std::string text;  // A sentence that starts with the report's name.
};

struct Report {
  // In the report's order. Results that repeat an id in one place are that test's attempts. Text is
  // valid UTF-8, and an id has no line break. CTest repeats a name as its class: its id is the
  // name.
  std::vector<TestResult> results;
  std::vector<Caveat> caveats;
  Places places;
};

// The same, held compactly.
struct Records {
  Table results;
  std::vector<Caveat> caveats;
  Places places;
};

// Tells the format from the content. A report that is empty, cut short, past a limit or of another
// format is an input error that names `source`. A report of no tests is not an error.
[[nodiscard]] Report read_report(std::string bytes, std::string_view source);

// The same, from a stream. Unless it is `required`, nothing for sound XML or JSON that has nothing
// to do with test results.
[[nodiscard]] std::optional<Records> read_records(Source& bytes, std::string_view source,
                                                  bool required);

}  // namespace regraft::results
