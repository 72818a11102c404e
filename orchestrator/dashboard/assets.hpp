// The files of web/, as they are embedded in the program.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dashboard/dashboard.hpp"
#include "dashboard/url.hpp"

namespace regraft::dashboard {

[[nodiscard]] std::optional<std::string_view> find_web_file(std::string_view name);

// Changes with any static file. Links carry it, so browsers may keep the files for good.
[[nodiscard]] const std::string& assets_version();

// A file under /static/. style.css is all of web/styles/, in the order of their names.
[[nodiscard]] std::optional<Response> static_file(const Url& url);

}  // namespace regraft::dashboard
