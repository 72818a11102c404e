#include "store/columns.hpp"

#include <fmt/format.h>

namespace regraft::store {

std::vector<std::int64_t> all_ids(Query query) {
  std::vector<std::int64_t> ids;
  while (query.next()) ids.push_back(query.integer(0));
  return ids;
}

std::vector<std::string> all_texts(Query query) {
  std::vector<std::string> texts;
  while (query.next()) texts.push_back(query.text(0));
  return texts;
}

std::vector<CommitId> all_commits(Query query) {
  std::vector<CommitId> commits;
  while (query.next()) commits.push_back(query.commit(0));
  return commits;
}

std::string json_array_of(const std::vector<std::int64_t>& ids) {
  return fmt::format("[{}]", fmt::join(ids, ","));
}

}  // namespace regraft::store
