#include "triage/removals.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.hpp"

namespace regraft::triage {
namespace {

std::vector<std::string> words_in(std::string_view text) {
  const auto is_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  std::vector<std::string> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if(end, text.end(), is_word);
    end = std::find_if_not(start, text.end(), is_word);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

// "ops.TestAdd.test_wide[fp16]" and "Sizes/Add.Wide/3".
struct TestName {
  std::string function;    // The id without its parameters.
  std::string name;        // The function's last word.
  std::string parameters;  // With the bracket or slash.
};

TestName parts_of(const std::string& test) {
  std::size_t cut = test.find('[');
  if (const std::size_t dot = test.rfind('.'); cut == std::string::npos && dot != cut) {
    cut = test.find('/', dot);
  }
  TestName parts{test.substr(0, cut), "", test.substr(std::min(cut, test.size()))};
  for (std::string& word : words_in(parts.function)) {
    if (!parse_integer(word)) parts.name = std::move(word);
  }
  return parts;
}

}  // namespace

void ChangedWords::add_before(std::string_view text) {
  for (std::string& word : words_in(text)) ++words_[std::move(word)].before;
}

void ChangedWords::add_after(std::string_view text) {
  for (std::string& word : words_in(text)) ++words_[std::move(word)].after;
}

bool ChangedWords::had(const std::string& word) const {
  const auto found = words_.find(word);
  return found != words_.end() && found->second.before > 0;
}

bool ChangedWords::has_fewer(const std::string& word) const {
  const auto found = words_.find(word);
  return found != words_.end() && found->second.after < found->second.before;
}

std::vector<std::string> ChangedWords::new_words_around(const std::string& word) const {
  std::vector<std::string> found;
  for (const auto& [other, counts] : words_) {
    if (counts.before == 0 && contains(other, word)) found.push_back(other);
  }
  return found;
}

std::set<std::string> removed_on_purpose(const std::vector<std::string>& missing,
                                         const std::vector<std::string>& running,
                                         const std::vector<std::string>& added,
                                         const ChangedWords& words) {
  std::set<std::string> functions;
  std::set<std::string> names;
  for (const std::string& test : running) {
    TestName parts = parts_of(test);
    functions.insert(std::move(parts.function));
    names.insert(std::move(parts.name));
  }
  std::map<std::string, int> arrivals;
  for (const std::string& test : added) {
    const TestName parts = parts_of(test);
    ++arrivals[parts.name + parts.parameters];
  }
  const auto is_deleted = [&](const std::string& name) {
    return words.has_fewer(name) &&
           std::ranges::all_of(words.new_words_around(name),
                               [&](const std::string& word) { return names.contains(word); });
  };
  const auto lost_parameter = [&](const TestName& parts) {
    const auto is_dropped = [&](const std::string& word) { return words.has_fewer(word); };
    return !parts.parameters.empty() && functions.contains(parts.function) &&
           (std::ranges::any_of(words_in(parts.parameters), is_dropped) ||
            (parts.parameters.starts_with('/') && words.had(parts.name)));
  };
  std::set<std::string> removed;
  for (const std::string& test : missing) {
    const TestName parts = parts_of(test);
    if (arrivals[parts.name + parts.parameters]-- > 0 || is_deleted(parts.name) ||
        lost_parameter(parts)) {
      removed.insert(test);
    }
  }
  return removed;
}

}  // namespace regraft::triage
