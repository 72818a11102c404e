// inspect-builds: what the inspect_kernels target runs. Exits 1 if a check fails, 2 on bad usage.
#include <cstdio>
#include <sstream>
#include <string>
#include <vector>

#include "comparison/toolkit.hpp"
#include "comparison/wavefronts.hpp"

namespace regraft::kernels::comparison {
namespace {

Result<std::string> inspect_ptx(const std::string& toolkit, const std::string& architecture,
                                std::string ptx) {
  ModuleBuilder builder(toolkit, architecture, std::move(ptx));
  std::string report;
  for (const Route route : routes_to_compare()) {
    const Result<std::string> agreement = builder.compare_with_reference(route);
    if (!agreement.ok()) return agreement.status();
    report += "  " + *agreement + "\n";
  }
  return report;
}

Result<std::string> inspect_wavefronts(const std::string& target_list, const std::string& file) {
  std::vector<std::string> targets;
  std::istringstream list(target_list);
  for (std::string target; std::getline(list, target, ',');) targets.push_back(target);
  const Result<std::vector<CodeObject>> objects = read_code_objects(file);
  return objects.ok() ? check_wavefronts(*objects, targets) : objects.status();
}

int inspect(const std::vector<std::string>& words) {
  const bool ptx = words.size() > 3 && words[0] == "ptx";
  if (!ptx && (words.size() < 3 || words[0] != "wavefronts" || words[1].empty())) {
    std::fputs(
        "Usage: inspect-builds ptx TOOLKIT_BIN ARCHITECTURE FILE.ptx...\n"
        "       inspect-builds wavefronts TARGET,... FILE...\n",
        stderr);
    return 2;
  }
  int status = 0;
  for (auto path = words.begin() + (ptx ? 3 : 2); path != words.end(); ++path) {
    Result<std::string> report = read_file(*path);
    if (report.ok()) {
      report =
          ptx ? inspect_ptx(words[1], words[2], *report) : inspect_wavefronts(words[1], *report);
    }
    const std::string text =
        report.ok() ? *report : "  FAILED: " + report.status().message() + "\n";
    std::printf("%s\n%s", std::filesystem::path(*path).filename().c_str(), text.c_str());
    if (!report.ok()) status = 1;
  }
  return status;
}

}  // namespace
}  // namespace regraft::kernels::comparison

int main(int argc, char** argv) {
  return regraft::kernels::comparison::inspect({argv + 1, argv + argc});
}
