// The options that every command takes, before or after its name.
#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "service/workspace.hpp"

namespace regraft::cli {

struct GlobalOptions {
  std::string directory = ".";
  std::string database;
  std::string config;
  std::string site;
  bool json = false;

  void declare(Arguments& arguments);
  // Reads the site file.
  [[nodiscard]] service::WorkspaceOptions to_workspace() const;
};

}  // namespace regraft::cli
