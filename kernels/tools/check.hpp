// `regraft-kernels check`: whether attention is right on this device, and how fast, path by path.
#pragma once

#include <functional>
#include <string>

#include "regraft/status.hpp"

namespace regraft::kernels::tools {

// Gives `print` the report in pieces, each before the work that follows it. Takes every path of the
// device, whatever REGRAFT_ATTENTION_PATH says. False if a result was wrong or a call failed.
Result<bool> check_attention_paths(const std::function<void(const std::string&)>& print);

}  // namespace regraft::kernels::tools
