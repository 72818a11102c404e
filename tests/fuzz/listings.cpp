// What programs on a runner print: lists of tests, Bazel's events, and the vendors' lists of GPUs.

#include "results/listings.hpp"

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "results/bazel_events.hpp"
#include "runner/gpu_listings.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  for (const auto read : {results::read_gtest_listing, results::read_ctest_listing}) {
    unless_refused([&] {
      for (const results::ListedTest& test : read(input)) {
        require(is_utf8(test.id) && !contains(test.id, "\n"), "an id is one line of text");
      }
    });
  }
  unless_refused([&] {
    const results::BazelEvents events = results::read_bazel_events(input);
    require(!events.problem.empty() || contains(input, "exitCode") || contains(input, "\\u"),
            "a record with no end has a problem");
  });

  const std::string text(input);
  const std::string first(first_line(input));
  for (const Environment& environment :
       {Environment(), Environment{{"CUDA_VISIBLE_DEVICES", first}},
        Environment{{"ROCR_VISIBLE_DEVICES", first}}}) {
    runner::Inventory inventory;
    runner::read_nvidia_smi({text, text, text}, environment, inventory);
    runner::read_rocminfo(text, environment, inventory);
  }
  const std::string complaint = runner::complaint_in(input);
  require(printable(complaint) == complaint, "a complaint is safe to print");
}
