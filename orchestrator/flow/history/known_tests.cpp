#include "flow/history/known_tests.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/repository.hpp"
#include "store/names.hpp"

namespace regraft::flow {

store::Database& existing_database(store::LazyDatabase& store) {
  if (store::Database* database = store.find()) return *database;
  throw input_error(
      "there are no results in {} yet: `regraft verify` and `regraft ingest` record some",
      store.file());
}

std::string stored_repository(store::LazyDatabase& store, const std::string& own,
                              const std::string& named) {
  const std::vector<std::string> known = store::repository_names(existing_database(store));
  std::string wanted = named.empty() ? own : named;
  if (known.empty() || std::ranges::find(known, wanted) != known.end()) return wanted;
  if (named.empty() && known.size() == 1) return known.front();
  throw input_error("the database has no repository \"{}\": choose one of {} with --repo", wanted,
                    join(known, ", "));
}

std::vector<store::KnownTest> known_tests(store::Database& database, const std::string& repository,
                                          const std::string& id, const std::string& suite) {
  std::vector<store::KnownTest> tests = store::find_tests(database, repository, id);
  std::erase_if(
      tests, [&](const store::KnownTest& test) { return !suite.empty() && test.suite != suite; });
  if (!tests.empty()) return tests;
  const std::vector<std::string> similar = store::similar_tests(database, repository, id);
  throw input_error("no run has recorded a test \"{}\"{}{}", id,
                    suite.empty() ? "" : " in the suite " + suite,
                    similar.empty() ? "" : "; these are alike: " + join(similar, ", "));
}

std::string current_author(git::Repository* repository) {
  if (repository != nullptr) {
    const std::string name = repository->setting("user.name").value_or("");
    const std::string email = repository->setting("user.email").value_or("");
    if (!name.empty()) return email.empty() ? name : fmt::format("{} <{}>", name, email);
  }
  return environment_variable("USER").value_or("");
}

}  // namespace regraft::flow
