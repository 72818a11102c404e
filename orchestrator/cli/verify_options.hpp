// The options of every command that verifies.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "flow/verify/verify.hpp"

namespace regraft::cli {

class VerifyOptions {
 public:
  void declare(Arguments& arguments);
  void apply(flow::VerifyRequest& request) const;

 private:
  std::vector<std::string> tests_;
  std::vector<std::string> platforms_;
  bool all_ = false;
  bool prove_ = false;
  std::optional<std::int64_t> max_reruns_;
  std::optional<Duration> rerun_time_;
};

}  // namespace regraft::cli
