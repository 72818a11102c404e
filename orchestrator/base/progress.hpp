// How long work tells whoever is watching what it is doing.
#pragma once

#include <string_view>

namespace regraft {

// Implementations may be called from any thread. This one says nothing.
class Progress {
 public:
  virtual ~Progress() = default;

  // What is happening now; the next step replaces it.
  virtual void step(std::string_view /*text*/) {}
  // Something that the user should still see afterwards.
  virtual void warn(std::string_view /*text*/) {}
};

}  // namespace regraft
