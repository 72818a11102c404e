#include "triage/removals.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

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
  std::string owner;       // The word before that.
  std::string parameters;  // With the bracket or slash.
};

TestName parts_of(const std::string& test) {
  std::size_t cut = test.find('[');
  if (const std::size_t dot = test.rfind('.'); cut == std::string::npos && dot != cut) {
    cut = test.find('/', dot);
  }
  TestName parts{test.substr(0, cut), "", "", test.substr(std::min(cut, test.size()))};
  for (std::string& word : words_in(parts.function)) {
    if (!parse_integer(word)) parts.owner = std::exchange(parts.name, std::move(word));
  }
  if (!contains(parts.function, ".")) parts.owner.clear();  // As CTest's names have none.
  return parts;
}

}  // namespace

void ChangedWords::add_file(std::string_view path, const std::optional<std::string>& before,
                            const std::optional<std::string>& after) {
  auto& words = files_.emplace_back();
  for (const auto& [text, count] :
       {std::pair(&before, &Counts::before), std::pair(&after, &Counts::after)}) {
    if (!*text) continue;
    for (std::string& word : words_in(std::string(path) + " " + **text)) {
      ++(words[std::move(word)].*count);
    }
  }
  const std::vector<std::string> name = words_in(path.substr(path.rfind('/') + 1));
  if (!after && !name.empty()) deleted_.insert(name.front());
}

ChangedWords::Counts ChangedWords::counts_of(const std::string& word,
                                             const std::string& owner) const {
  Counts sum;
  for (const auto& words : files_) {
    const auto found = words.find(word);
    if (found == words.end()) continue;
    // A test may have gone to a file of any name, where it is not found.
    const bool is_owners = owner.empty() || words.contains(owner);
    if (is_owners) sum.before += found->second.before;
    sum.after +=
        is_owners ? found->second.after : std::max(0, found->second.after - found->second.before);
  }
  return sum;
}

std::vector<std::string> ChangedWords::new_words_around(const std::string& word,
                                                        const std::string& owner) const {
  std::vector<std::string> found;
  for (const auto& words : files_) {
    if (!owner.empty() && !words.contains(owner)) continue;
    for (const auto& [other, counts] : words) {
      if (counts.before == 0 && contains(other, word)) found.push_back(other);
    }
  }
  return found;
}

std::string name_wherever_it_moves(const std::string& test) {
  const TestName parts = parts_of(test);
  return parts.name + parts.parameters;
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
  std::map<std::string, int> new_cases;
  for (const std::string& test : added) {
    ++arrivals[name_wherever_it_moves(test)];
    ++new_cases[parts_of(test).function];
  }
  const auto has_fewer = [&](const std::string& word, const TestName& parts) {
    const ChangedWords::Counts counts = words.counts_of(word, parts.owner);
    return counts.after < counts.before;
  };
  const auto is_deleted = [&](const TestName& parts) {
    return has_fewer(parts.name, parts) &&
           std::ranges::all_of(words.new_words_around(parts.name, parts.owner),
                               [&](const std::string& word) { return names.contains(word); });
  };
  // A class may inherit its tests, whose names then stay where they are.
  const auto lost_class = [&](const TestName& parts) {
    return !parts.owner.empty() && has_fewer(parts.owner, parts) && has_fewer("class", parts) &&
           words.new_words_around(parts.owner, parts.owner).empty();
  };
  const auto lost_parameter = [&](const TestName& parts) {
    const auto is_dropped = [&](const std::string& word) {
      return has_fewer(word, parts) || words.names_deleted_file(word);
    };
    // GoogleTest numbers its parameters, so their values are not in the id.
    const bool is_numbered =
        parts.parameters.starts_with('/') && words.counts_of(parts.name, parts.owner).before > 0;
    return !parts.parameters.empty() && functions.contains(parts.function) &&
           (is_numbered || std::ranges::any_of(words_in(parts.parameters), is_dropped));
  };
  std::set<std::string> removed;
  for (const std::string& test : missing) {
    const TestName parts = parts_of(test);
    if (arrivals[name_wherever_it_moves(test)]-- > 0 || is_deleted(parts) || lost_class(parts) ||
        lost_parameter(parts) || new_cases[parts.function]-- > 0) {
      removed.insert(test);
    }
  }
  return removed;
}

}  // namespace regraft::triage
