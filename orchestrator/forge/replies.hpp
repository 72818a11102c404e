// Reading a forge's JSON. A field that is absent, null or of another type reads as empty: forges
// and their versions differ in what they leave out. Paths are written "head.repo.full_name".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "forge/values.hpp"

namespace regraft::forge {

[[nodiscard]] const Json& value_at(const Json& object, std::string_view path);  // Null if absent.
[[nodiscard]] std::string text_at(const Json& object, std::string_view path);
[[nodiscard]] std::int64_t integer_at(const Json& object, std::string_view path);
[[nodiscard]] bool flag_at(const Json& object, std::string_view path);
[[nodiscard]] UnixTime time_at(const Json& object, std::string_view path);
// Ids go on to git's command line and into URLs, so anything but a full id reads as absent.
[[nodiscard]] CommitId commit_at(const Json& object, std::string_view path);

// RFC 3339, with `Z` or an offset.
[[nodiscard]] std::optional<UnixTime> parse_timestamp(const std::string& text);
// The body of an error reply; null if it is not JSON.
[[nodiscard]] Json read_error(std::string_view body);
// The `message` and `errors` of an error reply, on one short line; empty if it is not JSON.
[[nodiscard]] std::string error_message(std::string_view body);

// `repo` is our name for its repository, which the forge may since have renamed.
[[nodiscard]] PullRequest read_pull_request(const Json& object, const std::string& repo);
[[nodiscard]] Comment read_comment(const Json& object);
// Oldest first, whichever way the forge lists them.
[[nodiscard]] std::vector<PullCommit> read_commits(const std::vector<Json>& objects);

}  // namespace regraft::forge
