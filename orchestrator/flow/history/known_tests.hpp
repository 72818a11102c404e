// Finding the tests that a user names among those the database has seen.
#pragma once

#include <string>
#include <vector>

#include "git/repository.hpp"
#include "store/open.hpp"
#include "store/test_history.hpp"

namespace regraft::flow {

// Where no database exists yet, an input error that says how to get one.
[[nodiscard]] store::Database& existing_database(store::LazyDatabase& store);

// The repository meant by a command that reads results: the one named, else `own`, else
// the only one in the database.
[[nodiscard]] std::string stored_repository(store::LazyDatabase& store, const std::string& own,
                                            const std::string& named);

// One for each suite that has the id, or for the suite named. None is an input error.
[[nodiscard]] std::vector<store::KnownTest> known_tests(store::Database& database,
                                                        const std::string& repository,
                                                        const std::string& id,
                                                        const std::string& suite);

// Who git says that the user is, else their login name; it may be empty.
[[nodiscard]] std::string current_author(git::Repository* repository);

}  // namespace regraft::flow
