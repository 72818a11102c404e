#include "cli/arguments.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::cli {

std::string Arguments::Declared::synopsis() const {
  std::string text = argument.name;
  if (argument.is_option() && arity != Arity::kFlag) {
    text += " " + (argument.value.empty() ? "VALUE" : argument.value);
  }
  if (arity == Arity::kMany && !text.ends_with("...")) text += "...";
  return text;
}

void Arguments::flag(const std::string& name, bool& variable, const std::string& help) {
  declared_.push_back({{.name = name, .help = help}, Arity::kFlag, [&variable](const std::string&) {
                         variable = true;
                       }});
}

void Arguments::add(const Argument& argument, std::string& variable) {
  // An unset shell variable must not silently stand for the default.
  const auto take = [&variable, name = argument.name](const std::string& text) {
    if (text.empty()) throw input_error("{} is empty", name);
    variable = text;
  };
  declared_.push_back({argument, Arity::kOne, take});
}

void Arguments::add(const Argument& argument, std::vector<std::string>& variable) {
  add_repeatable(argument, variable);
  declared_.back().arity = Arity::kMany;
}

void Arguments::add_repeatable(const Argument& argument, std::vector<std::string>& variable) {
  declared_.push_back({argument, Arity::kRepeated,
                       [&variable](const std::string& text) { variable.push_back(text); }});
}

void Arguments::add(const Argument& argument, std::optional<std::int64_t>& variable) {
  const auto take = [&variable, name = argument.name](const std::string& text) {
    variable = parse_integer(text);
    if (!variable || *variable < 0) {
      throw input_error("{}: expected a whole number, not \"{}\"", name, text);
    }
  };
  declared_.push_back({argument, Arity::kOne, take});
}

void Arguments::add(const Argument& argument, std::optional<Duration>& variable) {
  const auto take = [&variable, name = argument.name](const std::string& text) {
    variable = parse_duration(text);
    if (!variable) {
      throw input_error("{}: expected a duration such as 90s, 10m, 2h or 30d, not \"{}\"", name,
                        text);
    }
  };
  declared_.push_back({argument, Arity::kOne, take});
}

std::string Arguments::synopsis() const {
  std::string text;
  for (const Declared& entry : declared_) {
    if (entry.argument.required) {
      text += entry.synopsis() + " ";
    } else if (!entry.argument.is_option()) {
      text += "[" + entry.synopsis() + "] ";
    }
  }
  return text + "[OPTIONS]";
}

}  // namespace regraft::cli
