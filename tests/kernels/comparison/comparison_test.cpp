// That the checks of compiled code fail when they should, on small files made here.
#include <elf.h>

#include "comparison/elf.hpp"
#include "comparison/matrix_code.hpp"
#include "comparison/toolkit.hpp"
#include "comparison/wavefronts.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::comparison {
namespace {

using testing::require;
using NamedBytes = std::vector<std::pair<std::string, std::string>>;

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string elf_of(NamedBytes sections) {
  sections.emplace_back(".shstrtab", "");
  std::string body;
  std::string table;
  std::string names;
  for (auto& [name, contents] : sections) {
    Elf64_Shdr section{};
    section.sh_name = names.size();
    names += name + '\0';
    if (name == ".shstrtab") contents = names;
    section.sh_offset = sizeof(Elf64_Ehdr) + body.size();
    section.sh_size = contents.size();
    body += contents;
    table += bytes_of(section);
  }
  Elf64_Ehdr header{};
  header.e_shoff = sizeof header + body.size();
  header.e_shnum = sections.size();
  header.e_shstrndx = sections.size() - 1;
  return bytes_of(header).replace(0, 6, ELFMAG "\2\1") + body + table;
}

// One kernel for each target, of the wavefront size beside it.
std::string bundle_of(const std::vector<std::pair<std::string, char>>& kernels) {
  constexpr std::uint64_t kSlot = 512;
  std::string head = "__CLANG_OFFLOAD_BUNDLE__" + bytes_of(std::uint64_t{kernels.size()});
  std::string body;
  for (const auto& [target, size] : kernels) {
    const std::string triple = "hipv4-amdgcn-amd-amdhsa--" + target;
    const std::string elf = elf_of({{".note", std::string("\xaf.wavefront_size") + size}});
    head += bytes_of(std::array<std::uint64_t, 3>{kSlot + body.size(), elf.size(), triple.size()});
    head += triple;
    body += elf;
  }
  head.resize(kSlot);
  return head + body;
}

std::string outcome_of(const Result<std::string>& result) {
  return result.ok() ? *result : "FAILED " + result.status().message();
}

std::string compared(Linker linker, const NamedBytes& built, const NamedBytes& reference) {
  const std::string text =
      outcome_of(compare_builds({{Compiler::kNvcc, linker}, elf_of(built)},
                                {{Compiler::kPtxas, Linker::kNvlink}, elf_of(reference)}));
  return text.substr(text.find(": ") + 2) + (text.starts_with("FAILED") ? "!" : "");
}

TEST(CompareBuilds, TheSameLinkerMustGiveTheSameCodeAndAnotherTheSameSizes) {
  const NamedBytes reference{{".text.a", "1234"}, {".nv.info", "x"}};
  EXPECT_EQ(compared(Linker::kNvlink, {{".text.a", "1234"}}, reference),
            "1 sections of 4 bytes agree in content");
  EXPECT_EQ(compared(Linker::kNvlink, {{".text.a", "1243"}}, reference),
            ".text.a differs in content!");
  EXPECT_EQ(compared(Linker::kNvJitLink, {{".text.a", "1243"}}, reference),
            "1 sections of 4 bytes agree in name and size");
  EXPECT_EQ(compared(Linker::kNvJitLink, {{".text.a", "123"}}, reference),
            ".text.a has 3 bytes, and in the reference 4!");
}

TEST(CompareBuilds, MissingExtraOrNoCodeNeverAgrees) {
  const NamedBytes one{{".text.a", "1"}};
  const NamedBytes two{{".text.a", "1"}, {".text.b", "2"}};
  EXPECT_EQ(compared(Linker::kNvlink, one, two), ".text.b is only in the reference!");
  EXPECT_EQ(compared(Linker::kNvlink, two, one), ".text.b is not in the reference!");
  EXPECT_EQ(compared(Linker::kNvlink, {}, {}), "the reference has no code!");
}

TEST(CompareBuilds, AMissingToolIsAFailureThatNamesIt) {
  ModuleBuilder builder("/nonexistent", "sm_90", "");
  EXPECT_TRUE(outcome_of(builder.compare_with_reference({Compiler::kPtxas, Linker::kNone}))
                  .starts_with("FAILED ptxas, one step: cannot run /nonexistent/ptxas"));
}

TEST(Wavefronts, AreHeldAgainstEachTarget) {
  const std::vector<std::string> targets{"gfx90a", "gfx1100"};
  const auto checked = [&](const std::string& file) {
    return outcome_of(check_wavefronts(require(read_code_objects(file)), targets));
  };
  const std::string right = bundle_of({{"gfx90a:xnack-", 64}, {"gfx1100", 32}});
  EXPECT_EQ(checked("an archive" + right + right),
            "  gfx90a: 2 kernels, wavefronts of 64\n  gfx1100: 2 kernels, wavefronts of 32\n");
  EXPECT_EQ(checked(right + bundle_of({{"gfx1100", 64}})),
            "FAILED a kernel for gfx1100 has wavefronts of 64, not 32");
  EXPECT_EQ(checked(bundle_of({{"gfx90a", 64}})), "FAILED there is no kernel for gfx1100");
  EXPECT_EQ(checked("no bundle"), "FAILED there is no kernel for gfx90a");
  EXPECT_FALSE(wavefront_size_of("gfx9-generic").ok());
}

TEST(MatrixCode, ResourcesAreReadFromTheMetadata) {
  using namespace std::string_literals;
  const std::string elf =
      elf_of({{".note",
               "\xb9.group_segment_fixed_size\xce\x00\x01\x00\x10"
               "\xbb.private_segment_fixed_size\xcc\x8c\xa7.symbol\xd9\x04x.kd"s}});
  const std::string triple = "hipv4-amdgcn-amd-amdhsa--gfx942";
  const std::array<std::uint64_t, 4> entry{1, 56 + triple.size(), elf.size(), triple.size()};
  const auto objects =
      require(read_code_objects("__CLANG_OFFLOAD_BUNDLE__" + bytes_of(entry) + triple + elf));
  const KernelResources kernel = objects.at(0).kernels.at(0);
  EXPECT_EQ(kernel.name, "x");
  EXPECT_EQ(kernel.lds_bytes, 65552U);
  EXPECT_EQ(kernel.scratch_bytes, 140U);
}

// Three kernels for gfx942, the last of which has this code and these resources.
std::string matrix_report(const std::string& code, std::uint32_t lds = 65536,
                          std::uint32_t scratch = 0, const char* target = "gfx942:xnack-") {
  const std::vector<CodeObject> objects{{"gfx942",
                                         {},
                                         {{"4Mfma_tiled_forward_kernel", 16, 0},
                                          {"4Mfma_tiled_backward_kernel", 16, 0},
                                          {"4Wmma_tiled_backward_kernel", 0, 0},
                                          {"4Mfma_query_gradient_kernel", lds, scratch}}}};
  std::string listing =
      "<4Mfma_tiled_forward_kernel>:\n<L0>:\n v_mfma\n s_branch L0\n"
      "<4Mfma_query_gradient_kernel>:\n" +
      code + "<4Mfma_tiled_backward_kernel>:\n<L9>:\n v_mfma\n s_branch L9\n";
  const std::string text = outcome_of(check_matrix_code(
      objects, std::vector<std::string>{target, "gfx1030"}, [&](const auto&) { return listing; }));
  return text.substr(text.rfind(": ") + 2);
}

TEST(MatrixCode, MustLoopOverItsInstructionWithoutSpillsInItsLds) {
  const std::string loop = "<L1>:\n v_mfma_f32 a\n s_cbranch_scc1 L1\n";
  EXPECT_EQ(matrix_report(" v_writelane_b32\n" + loop + " v_readlane_b32\n s_endpgm\n"),
            "3 kernels loop over v_mfma without spills, in at most 65536 bytes of LDS\n");
  EXPECT_EQ(matrix_report(loop, 65540), "states 65540 bytes of LDS");
  EXPECT_EQ(matrix_report(loop, 0), "states 0 bytes of LDS");
  EXPECT_EQ(matrix_report(loop, 16, 8), "uses 8 bytes of scratch memory");
  EXPECT_EQ(matrix_report(loop, 16, 0, "gfx1100"), "there is no tiled_forward_kernel");
  EXPECT_EQ(matrix_report(" s_trap 2\n"), "has no v_mfma in a loop");
  EXPECT_EQ(matrix_report(" v_mfma_f32 a\n s_endpgm\n"), "has no v_mfma in a loop");
  // A part of the loop that the compiler placed after the kernel's end.
  EXPECT_EQ(matrix_report("<L1>:\n v_mfma_f32 a\n s_cbranch_scc1 L2\n s_endpgm\n"
                          "<L2>:\n v_readlane_b32\n s_branch L1\n"),
            "has 1 scalar spills or reloads in its main loop");
}

TEST(DamagedFiles, AreRefusedWhereverTheyAreCut) {
  const std::string elf = elf_of({{".text.a", "1234"}});
  for (std::size_t size = 0; size < elf.size(); ++size) {
    EXPECT_FALSE(read_sections(elf.substr(0, size), ".text").ok()) << size;
  }
  const std::string bundle = bundle_of({{"gfx90a", 64}});
  for (std::size_t size = 24; size < bundle.size(); ++size) {
    EXPECT_FALSE(read_code_objects(bundle.substr(0, size)).ok()) << size;
  }
}

}  // namespace
}  // namespace regraft::kernels::comparison
