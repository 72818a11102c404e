// The arguments that name changes and branches, shared by the commands that take them.
#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"

namespace regraft::cli {

void declare_trunk(Arguments& arguments, std::string& trunk);

struct ChangeOptions {
  std::vector<std::string> named;
  std::vector<std::string> pull_requests;
  std::vector<std::string> targets;
  std::string trunk;

  void declare(Arguments& arguments);
  // `named`, and each `--pr N` as "#N".
  [[nodiscard]] std::vector<std::string> changes() const;
};

}  // namespace regraft::cli
