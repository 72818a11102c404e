// Taking a request's target apart, and putting links together.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::dashboard {

// A path and its query. A parameter with an empty value, as a blank form field sends, is absent.
class Url {
 public:
  // `path` is ready for a link: it holds nothing that needs encoding.
  explicit Url(std::string path) : path_(std::move(path)) {}
  // Decodes the query. A bad escape is an input error; of a repeated parameter the last holds.
  [[nodiscard]] static Url parse(std::string_view target);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::map<std::string, std::string>& parameters() const { return parameters_; }
  // Empty when absent.
  [[nodiscard]] std::string get(const std::string& name) const;
  // Anything but a whole number from 0 is an input error.
  [[nodiscard]] std::optional<std::int64_t> number(const std::string& name) const;

  // A copy with one parameter set, or removed if `value` is empty.
  [[nodiscard]] Url with(const std::string& name, std::string_view value) const;
  [[nodiscard]] Url with(const std::string& name, std::int64_t value) const;
  [[nodiscard]] std::string text() const;

 private:
  std::string path_;
  std::map<std::string, std::string> parameters_;
};

}  // namespace regraft::dashboard
