// Finding the tests that a user names among those the database has seen.
#pragma once

#include <string>
#include <vector>

#include "flow/workspace.hpp"
#include "store/test_history.hpp"

namespace regraft::flow {

// The workspace's database. Where none exists yet, an input error that says how to get one.
[[nodiscard]] store::Database& existing_database(Workspace& workspace);

// The repository meant by a command that reads results: the one named, else the workspace's, else
// the only one in the database.
[[nodiscard]] std::string stored_repository(Workspace& workspace, const std::string& named);

// One for each suite that has the id, or for the suite named. None is an input error.
[[nodiscard]] std::vector<store::KnownTest> known_tests(Workspace& workspace,
                                                        const std::string& repository,
                                                        const std::string& id,
                                                        const std::string& suite);

// Who git says that the user is, else their login name; it may be empty.
[[nodiscard]] std::string current_author(Workspace& workspace);

}  // namespace regraft::flow
