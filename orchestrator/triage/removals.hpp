// Telling a test that a change deletes or renames from one that has silently stopped running.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace regraft::triage {

// How often each word stands in the names and content of the files that a change touches.
class ChangedWords {
 public:
  void add_before(std::string_view text);
  void add_after(std::string_view text);

  [[nodiscard]] bool had(const std::string& word) const;
  [[nodiscard]] bool has_fewer(const std::string& word) const;
  // Words that only head has, and that hold this one: `DISABLED_Wide` for `Wide`.
  [[nodiscard]] std::vector<std::string> new_words_around(const std::string& word) const;

 private:
  struct Counts {
    int before = 0;
    int after = 0;
  };
  std::unordered_map<std::string, Counts> words_;
};

// Of the `missing` tests, which base runs and head lacks, those that the change means to remove:
// it deletes their name, moves them to where they still run, or takes out one of their parameters.
// `running` are the tests that passed or failed on head, and `added` those of them that base lacks.
[[nodiscard]] std::set<std::string> removed_on_purpose(const std::vector<std::string>& missing,
                                                       const std::vector<std::string>& running,
                                                       const std::vector<std::string>& added,
                                                       const ChangedWords& words);

}  // namespace regraft::triage
