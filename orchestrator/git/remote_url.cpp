#include "git/remote_url.hpp"

#include <re2/re2.h>

namespace regraft::git {

std::string hosted_name(std::string_view url) {
  static const RE2 kHosted(R"((?:[a-z+]+://[^/]+/|[^/:]+:)(?:[^/]+/)*?([^/]+/[^/]+?)(?:\.git)?/*)",
                           RE2::Latin1);
  std::string name;
  return RE2::FullMatch(url, kHosted, &name) ? name : "";
}

std::string without_credentials(std::string text) {
  static const RE2 kCredentials(R"(://[^/\s]*@)", RE2::Latin1);
  RE2::GlobalReplace(&text, kCredentials, "://");
  return text;
}

}  // namespace regraft::git
