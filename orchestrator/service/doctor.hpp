// `regraft doctor`: whether the service would work with this site. Changes nothing on any forge.
#pragma once

#include <string>
#include <vector>

#include "service/workspace.hpp"

namespace regraft::service {

struct Finding {
  // A mistake is the operator's to mend; an outage may pass.
  enum class Grade { kOk, kWarning, kOutage, kMistake };

  std::string subject;
  std::string check;
  Grade grade = Grade::kOk;
  std::string detail{};
};

[[nodiscard]] std::vector<Finding> examine_site(Workspace& workspace);

}  // namespace regraft::service
