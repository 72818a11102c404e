// inspect-builds: what the inspect_kernels target runs. Exits 1 if a check fails, 2 on bad usage.
#include <cstdio>
#include <sstream>
#include <string>
#include <vector>

#include "comparison/matrix_code.hpp"
#include "comparison/toolkit.hpp"
#include "comparison/wavefronts.hpp"
#include "emulator/matrix_layouts.hpp"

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

// Checks the matrix kernels if there is an `objdump`, and else the wavefronts.
Result<std::string> inspect_amd(const std::string& objdump, const std::string& target_list,
                                const std::string& file) {
  std::vector<std::string> targets;
  std::istringstream list(target_list);
  for (std::string target; std::getline(list, target, ',');) targets.push_back(target);
  const Result<std::vector<CodeObject>> objects = read_code_objects(file);
  if (!objects.ok()) return objects.status();
  if (objdump.empty()) return check_wavefronts(*objects, targets);
  return check_matrix_code(*objects, targets,
                           [&](const CodeObject& object) { return disassemble(objdump, object); });
}

// A line for each instruction, matrix and lane, with the elements that the lane holds.
void print_layouts() {
  for (const emulator::InstructionLayout& layout : emulator::kInstructionLayouts) {
    for (const auto& [name, matrix] :
         {std::pair{'A', layout.a}, {'B', layout.b}, {'D', layout.d}}) {
      for (int lane = 0; lane < layout.lanes; ++lane) {
        std::printf("%s,%c,%d", layout.name, name, lane);
        for (int item = 0; item < matrix.items; ++item) {
          const emulator::Cell cell = matrix.cell(lane, item);
          std::printf(",%c[%d][%d]", name, cell.row, cell.column);
        }
        std::printf("\n");
      }
    }
  }
}

int inspect(const std::vector<std::string>& words) {
  if (words.size() == 1 && words[0] == "layouts") {
    print_layouts();
    return 0;
  }
  const bool ptx = words.size() > 3 && words[0] == "ptx";
  const bool matrix = words.size() > 3 && words[0] == "matrix" && !words[1].empty();
  if (!ptx && !matrix && (words.size() < 3 || words[0] != "wavefronts" || words[1].empty())) {
    std::fputs(
        "Usage: inspect-builds ptx TOOLKIT_BIN ARCHITECTURE FILE.ptx...\n"
        "       inspect-builds wavefronts TARGET,... FILE...\n"
        "       inspect-builds matrix LLVM_OBJDUMP TARGET,... FILE...\n"
        "       inspect-builds layouts\n",
        stderr);
    return 2;
  }
  int status = 0;
  for (auto path = words.begin() + (ptx || matrix ? 3 : 2); path != words.end(); ++path) {
    Result<std::string> report = read_file(*path);
    if (report.ok()) {
      report = ptx ? inspect_ptx(words[1], words[2], *report)
                   : inspect_amd(matrix ? words[1] : "", words[matrix ? 2 : 1], *report);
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
