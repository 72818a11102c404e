#include "cli/global_options.hpp"

#include "base/error.hpp"
#include "config/table.hpp"

namespace regraft::cli {

void GlobalOptions::declare(Arguments& arguments) {
  arguments.add({"-C", "DIR", "The repository, bare or not (default: the current folder)"},
                directory);
  arguments.add({"--db", "FILE", "The database (default: under the repository's git directory)"},
                database);
  arguments.add({"--config", "FILE", "Read this in place of .regraft.toml"}, config);
  arguments.add({"--site", "FILE", "The site file: runners, repositories and secrets"}, site);
  arguments.flag("--json", json, "Print JSON alone on standard output");
}

service::WorkspaceOptions GlobalOptions::to_workspace() const {
  // `sudo -u` may leave us in a folder that we cannot enter, and that most commands do not need.
  if (directory != "." && !std::filesystem::is_directory(directory)) {
    throw input_error("-C {}: no such folder", directory);
  }
  service::WorkspaceOptions options{.directory = directory, .config = config};
  // An absolute path also keeps SQLite from reading a name such as ":memory:" as an order.
  if (!database.empty()) options.database = std::filesystem::absolute(database);
  if (!site.empty()) {
    options.site = config::parse_site(read_file(site, config::kMaxConfigBytes), site);
    if (std::string& folder = options.site.state_dir; !folder.empty()) {
      folder = std::filesystem::absolute(folder).lexically_normal();
    }
  }
  return options;
}

}  // namespace regraft::cli
