// Files compiled into the program by `regraft_embed` in cmake/Embed.cmake.
#pragma once

#include <span>
#include <string_view>

namespace regraft {

struct EmbeddedFile {
  std::string_view name;  // Relative to the embedded folder.
  std::string_view content;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;  // Sorted by name.

[[nodiscard]] EmbeddedFiles embedded_db();       // db/
[[nodiscard]] EmbeddedFiles embedded_web();      // web/
[[nodiscard]] EmbeddedFiles embedded_plugins();  // orchestrator/worker/plugins/

}  // namespace regraft
