#include "dashboard/assets.hpp"

#include "base/digest.hpp"
#include "base/embedded.hpp"

namespace regraft::dashboard {
namespace {

std::string joined_folder(std::string_view folder) {
  std::string content;
  for (const EmbeddedFile& file : embedded_web()) {
    if (file.name.starts_with(folder)) content += file.content;
  }
  return content;
}

}  // namespace

std::optional<std::string_view> find_web_file(std::string_view name) {
  for (const EmbeddedFile& file : embedded_web()) {
    if (file.name == name) return file.content;
  }
  return std::nullopt;
}

const std::string& assets_version() {
  static const std::string kVersion =
      sha256_hex(joined_folder("styles/") + joined_folder("static/")).substr(0, 10);
  return kVersion;
}

std::optional<Response> static_file(const Url& url) {
  const std::string& path = url.path();
  Response response;
  if (path == "/static/style.css") {
    response.content_type = "text/css; charset=utf-8";
    response.body = joined_folder("styles/");
  } else if (const auto file = find_web_file(std::string_view(path).substr(1))) {
    response.content_type =
        path.ends_with(".js") ? "text/javascript; charset=utf-8" : "image/svg+xml";
    response.body = *file;
  } else {
    return std::nullopt;
  }
  const bool current = url.get("v") == assets_version();
  response.headers.emplace_back("Cache-Control",
                                current ? "max-age=31536000, immutable" : "no-cache");
  return response;
}

}  // namespace regraft::dashboard
