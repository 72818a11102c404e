// How a command declares what it takes. Keeps CLI11, which is slow to compile, in two source files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace CLI {
class App;
}

namespace regraft::cli {

struct Argument {
  std::string name;  // "--onto" is an option; "REV" is positional.
  std::string value{};  // An option's placeholder in the help: "BRANCH".
  std::string help{};
  bool required = false;
};

// Each variable must outlive parsing, and keeps its value when the argument is not given.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& name, bool& variable, const std::string& help);
  void add(const Argument& argument, std::string& variable);
  // An option of this type may be repeated, and takes every value up to the next option.
  void add(const Argument& argument, std::vector<std::string>& variable);
  void add(const Argument& argument, std::optional<std::int64_t>& variable);  // Not negative.
  void add(const Argument& argument, std::optional<Duration>& variable);
  // An option that may be repeated, with one value each time.
  void add_repeatable(const Argument& argument, std::vector<std::string>& variable);

 private:
  CLI::App& app_;
};

}  // namespace regraft::cli
