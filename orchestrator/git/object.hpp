// A git object's type and content.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace regraft::git {

// Cheap to copy: copies share the bytes.
struct Object {
  std::string type;  // "blob", "tree", "commit" or "tag".
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // Keeps `bytes` alive.
};

[[nodiscard]] inline Object make_object(std::string type, std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {std::move(type), *owner, owner};
}

}  // namespace regraft::git
