#include "comparison/matrix_code.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string_view>
#include <vector>

#include "comparison/toolkit.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::comparison {
namespace {

constexpr std::uint32_t kMaxLdsBytes = 64 << 10;
constexpr std::array kPasses{"tiled_forward_kernel", "tiled_backward_kernel",
                             "query_gradient_kernel"};

struct MatrixTarget {
  std::string_view name;
  std::string_view step;  // Its namespace, as mangled.
  std::string_view instruction;
};

constexpr std::array<MatrixTarget, 3> kMatrixTargets{
    {{"gfx90a", "4Mfma", "v_mfma"}, {"gfx942", "4Mfma", "v_mfma"}, {"gfx1100", "4Wmma", "v_wmma"}}};

Status code_error(const std::string& cause) { return {StatusCode::kInvalidArgument, cause}; }

// An instruction's mnemonic and first operand, or a label's name and no operand.
struct Line {
  std::string word;
  std::string operand;
};

// The lines from a kernel's symbol up to the next symbol. Labels read "<L7>:".
std::vector<Line> lines_of(const std::string& listing, const std::string& kernel) {
  const std::size_t start = listing.find("<" + kernel + ">:\n");
  if (start == std::string::npos) return {};
  std::vector<Line> lines;
  std::istringstream text(listing.substr(start + kernel.size() + 4));
  for (std::string whole; std::getline(text, whole);) {
    Line line;
    std::istringstream(whole) >> line.word >> line.operand;
    if (line.word.starts_with("<") && !line.word.starts_with("<L")) break;
    lines.push_back(line);
  }
  return lines;
}

using Edges = std::multimap<std::size_t, std::size_t>;

// What can be reached from `pending` in one step or more.
std::set<std::size_t> reached(const Edges& edges, std::vector<std::size_t> pending) {
  std::set<std::size_t> seen;
  while (!pending.empty()) {
    const auto [first, end] = edges.equal_range(pending.back());
    pending.pop_back();
    for (auto edge = first; edge != end; ++edge) {
      if (seen.insert(edge->second).second) pending.push_back(edge->second);
    }
  }
  return seen;
}

// The lines that can run between two executions of the first matrix instruction.
std::vector<Line> main_loop(const std::vector<Line>& lines, std::string_view instruction) {
  std::map<std::string, std::size_t> labels;
  std::vector<std::size_t> products;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].word.starts_with("<")) labels[lines[i].word] = i;
    if (lines[i].word.starts_with(instruction) && products.empty()) products.push_back(i);
  }
  Edges forward;
  Edges backward;
  const auto connect = [&](std::size_t from, std::size_t to) {
    forward.emplace(from, to);
    backward.emplace(to, from);
  };
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto& [word, operand] = lines[i];
    if (const auto label = labels.find("<" + operand + ">:"); label != labels.end()) {
      connect(i, label->second);
    }
    if (word != "s_branch" && word != "s_endpgm" && i + 1 < lines.size()) connect(i, i + 1);
  }
  const std::set<std::size_t> before = reached(backward, products);
  std::vector<Line> loop;
  for (const std::size_t i : reached(forward, products)) {
    if (before.contains(i)) loop.push_back(lines[i]);
  }
  return loop;
}

// Vector registers spill to scratch memory, and scalar ones to the lanes of a vector register.
Status check_kernel(const KernelResources& kernel, const std::string& listing,
                    std::string_view instruction) {
  if (kernel.scratch_bytes != 0) {
    return code_error("uses " + std::to_string(kernel.scratch_bytes) + " bytes of scratch memory");
  }
  if (kernel.lds_bytes == 0 || kernel.lds_bytes > kMaxLdsBytes) {
    return code_error("states " + std::to_string(kernel.lds_bytes) + " bytes of LDS");
  }
  const std::vector<Line> loop = main_loop(lines_of(listing, kernel.name), instruction);
  if (loop.empty()) return code_error("has no " + std::string(instruction) + " in a loop");
  const auto spills = std::ranges::count_if(loop, [](const Line& line) {
    return line.word.starts_with("v_readlane") || line.word.starts_with("v_writelane");
  });
  if (spills == 0) return {};
  return code_error("has " + std::to_string(spills) + " scalar spills or reloads in its main loop");
}

Result<std::string> check_target(std::span<const CodeObject> objects, const MatrixTarget& target,
                                 const Disassembler& disassembler) {
  std::map<std::string_view, int> counts;
  int total = 0;
  std::uint32_t most_lds = 0;
  for (const CodeObject& object : objects) {
    if (object.target != target.name) continue;
    std::string listing;
    for (const KernelResources& kernel : object.kernels) {
      const auto names = [&](std::string_view part) {
        return kernel.name.find(part) != std::string::npos;
      };
      const auto* const pass = std::ranges::find_if(kPasses, names);
      if (pass == kPasses.end() || !names(target.step)) continue;
      if (listing.empty()) {
        Result<std::string> made = disassembler(object);
        if (!made.ok()) return made.status();
        listing = *std::move(made);
      }
      REGRAFT_RETURN_IF_FAILED(
          in_operation(kernel.name.c_str(), check_kernel(kernel, listing, target.instruction)));
      ++counts[*pass];
      ++total;
      most_lds = std::max(most_lds, kernel.lds_bytes);
    }
  }
  for (const char* pass : kPasses) {
    if (counts[pass] == 0) return code_error(std::string("there is no ") + pass);
  }
  return std::to_string(total) + " kernels loop over " + std::string(target.instruction) +
         " without spills, in at most " + std::to_string(most_lds) + " bytes of LDS";
}

}  // namespace

Result<std::string> disassemble(const std::filesystem::path& objdump, const CodeObject& object) {
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "regraft-amd-XXXXXX";
  if (error || mkdtemp(folder.data()) == nullptr) return code_error("cannot make " + folder);
  const std::string elf = folder + "/code";
  const std::string listing = folder + "/listing";
  const Status status =
      std::ofstream(elf, std::ios::binary) << object.elf << std::flush
          ? run_program(objdump, {"-d", "--symbolize-operands", "--no-leading-addr", elf}, listing)
          : code_error("cannot write in " + folder);
  Result<std::string> text = status.ok() ? read_file(listing) : status;
  std::filesystem::remove_all(folder, error);
  return text;
}

Result<std::string> check_matrix_code(std::span<const CodeObject> objects,
                                      std::span<const std::string> targets,
                                      const Disassembler& disassembler) {
  std::string report;
  for (const std::string& with_features : targets) {
    const std::string name = with_features.substr(0, with_features.find(':'));
    const auto* const target = std::ranges::find(kMatrixTargets, name, &MatrixTarget::name);
    if (target == kMatrixTargets.end()) continue;
    const Result<std::string> line = check_target(objects, *target, disassembler);
    if (!line.ok()) return in_operation(name.c_str(), line.status());
    report += "  " + name + ": " + *line + "\n";
  }
  return report;
}

}  // namespace regraft::kernels::comparison
