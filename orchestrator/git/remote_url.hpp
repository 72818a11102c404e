// What the URL of a remote says.
#pragma once

#include <string>
#include <string_view>

namespace regraft::git {

// OWNER/NAME of a hosted repository's URL (https, ssh, git or scp-like). Empty for a local path.
[[nodiscard]] std::string hosted_name(std::string_view url);
// The text with the user and password of each URL in it removed.
[[nodiscard]] std::string without_credentials(std::string text);

}  // namespace regraft::git
