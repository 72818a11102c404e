// Reading a webhook's body. No I/O.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace regraft::service {

// The few fields that we use, the same for GitHub and Gitea. What is absent is empty or zero.
struct Payload {
  std::string repo{};
  std::string action{};
  std::string sender{};
  std::string ref{};
  std::int64_t number = 0;  // Of the pull request or issue.
  std::int64_t comment_id = 0;
  std::string comment_author{};
  std::string comment_body{};
  std::string check_name{};
  std::string check_commit{};
};

// Takes a JSON object, or a form that holds one as `payload`; anything else is an input error.
// It builds no document, so memory does not grow with the body.
[[nodiscard]] Payload read_payload(std::string_view body);

}  // namespace regraft::service
