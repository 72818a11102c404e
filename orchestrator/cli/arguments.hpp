// What a command takes, as plain data: the parser, the manual and shell completion all read it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace regraft::cli {

struct Argument {
  std::string name;     // "--onto" is an option; "REV" is positional.
  std::string value{};  // An option's placeholder in the help: "BRANCH".
  std::string help{};
  bool required = false;

  [[nodiscard]] bool is_option() const { return name.starts_with('-'); }
};

// Each variable must outlive parsing, and keeps its value when the argument is not given.
class Arguments {
 public:
  enum class Arity { kFlag, kOne, kRepeated, kMany };

  struct Declared {
    Argument argument;
    Arity arity;
    std::function<void(const std::string&)> take;  // Called once a value.

    // "--onto BRANCH...".
    [[nodiscard]] std::string synopsis() const;
  };

  void flag(const std::string& name, bool& variable, const std::string& help);
  void add(const Argument& argument, std::string& variable);
  // An option of this type may be repeated, and takes every value up to the next option.
  void add(const Argument& argument, std::vector<std::string>& variable);
  void add(const Argument& argument, std::optional<std::int64_t>& variable);  // Not negative.
  void add(const Argument& argument, std::optional<Duration>& variable);
  // An option that may be repeated, with one value each time.
  void add_repeatable(const Argument& argument, std::vector<std::string>& variable);

  [[nodiscard]] const std::vector<Declared>& declared() const { return declared_; }
  // The positional arguments and required options, as a usage line shows them.
  [[nodiscard]] std::string synopsis() const;

 private:
  std::vector<Declared> declared_;
};

}  // namespace regraft::cli
