// Keeping a test's identity where its id holds something that differs between processes, builds or
// checkouts: a UUID, an address, a time, a temporary name or the checkout's path.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/batch.hpp"

namespace regraft::triage {

inline constexpr std::string_view kCheckoutInId = "<checkout>";  // Stands for its path.

// The text before, between and after the parts that may vary: the whole id where none may.
[[nodiscard]] std::vector<std::string_view> steady_parts(std::string_view id);
// The same for ids that differ only in such parts. Empty for an id that has none.
[[nodiscard]] std::string masked_form(std::string_view id);
// That form, or else the id itself.
[[nodiscard]] std::string steady_form(const std::string& id);

// The tests of one suite, each under the first id that it was seen with. An unknown id is taken for
// a known one of the same masked form that is missing beside it, in order. So ids that hold
// constants, which are never missing, stay apart.
class TestIds {
 public:
  // `ids` are all of one run of the suite.
  [[nodiscard]] std::vector<std::string> match(std::vector<std::string> ids);
  // Also drops the results of tests that were selected only because they resemble one in `asked`.
  void match(Batch& batch, const std::vector<std::string>& asked);

 private:
  using Renames = std::unordered_map<std::string, std::string>;

  [[nodiscard]] Renames learn(const std::vector<std::string_view>& ids);

  std::unordered_map<std::string, std::vector<std::string>> known_;  // By masked form.
};

}  // namespace regraft::triage
