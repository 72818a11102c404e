// The values that fill a template of web/. Templates escape every one, so text stays text.
#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace regraft::dashboard {

class Url;

// Keeps the template library, which is slow to compile, in one source file.
class View {
 public:
  View();
  View(View&& other) noexcept;
  View& operator=(View&& other) noexcept;
  ~View();

  // A text, a number, a flag, a link or another view. An empty text is false to a section.
  template <class T>
  View& set(const char* name, T&& value) & {
    put(name, std::forward<T>(value));
    return *this;
  }
  template <class T>
  View&& set(const char* name, T&& value) && {
    return std::move(set(name, std::forward<T>(value)));
  }

  // Appends to the list `name`, and sets the flag `has_NAME`.
  void add(const char* name, View item);

  // Fills web/templates/NAME.html.
  [[nodiscard]] std::string render(std::string_view name) const;

 private:
  void put(const char* name, std::string_view text);
  void put(const char* name, const Url& link);
  void put(const char* name, View part);
  template <std::integral T>
  void put(const char* name, T value) {
    if constexpr (std::same_as<T, bool>) {
      put_flag(name, value);
    } else {
      put(name, std::to_string(value));
    }
  }
  void put_flag(const char* name, bool value);

  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace regraft::dashboard
