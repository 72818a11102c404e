// Telling a test that a change deletes or renames from one that has silently stopped running.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace regraft::triage {

// How often each word stands in the path and content of each file that a change touches.
class ChangedWords {
 public:
  // Nothing for a side that lacks the file.
  void add_file(std::string_view path, const std::optional<std::string>& before,
                const std::optional<std::string>& after);

  struct Counts {
    int before = 0;
    int after = 0;
  };
  // In the files that have the word `owner`, a test's class or module; in all if it is empty.
  [[nodiscard]] Counts counts_of(const std::string& word, const std::string& owner) const;
  // Words that only head has, and that hold this one: `DISABLED_Wide` for `Wide`.
  [[nodiscard]] std::vector<std::string> new_words_around(const std::string& word,
                                                          const std::string& owner) const;
  [[nodiscard]] bool names_deleted_file(const std::string& word) const {
    return deleted_.contains(word);
  }

 private:
  std::vector<std::unordered_map<std::string, Counts>> files_;
  std::set<std::string> deleted_;  // The first word of each deleted file's name.
};

// The id without its module, class or suite: "test_wide[fp16]".
[[nodiscard]] std::string name_wherever_it_moves(const std::string& test);

// Of the `missing` tests, which base runs and head lacks, those that the change means to remove:
// it deletes their name or class, moves them to where they still run, or changes their parameters.
// `running` are the tests that passed or failed on head, and `added` those of them that base lacks.
[[nodiscard]] std::set<std::string> removed_on_purpose(const std::vector<std::string>& missing,
                                                       const std::vector<std::string>& running,
                                                       const std::vector<std::string>& added,
                                                       const ChangedWords& words);

}  // namespace regraft::triage
