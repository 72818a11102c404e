#include <gtest/gtest.h>

#include "base/text.hpp"
#include "runner/gpu_listings.hpp"
#include "runner/labels.hpp"
#include "runner/launch.hpp"
#include "runner/shell_list.hpp"
#include "runner/suite_command.hpp"

namespace regraft::runner {
namespace {

constexpr std::string_view kTwoNvidiaCards =
    "0, GPU-aaa-1, 9.0, 580.65.06, 0, NVIDIA H100 80GB HBM3\n"
    "1, GPU-bbb-2, 8.6, 580.65.06, [N/A], GeForce, of a kind\n";

constexpr std::string_view kRocminfo = R"(ROCk module version 6.7.0 is loaded
==========
HSA Agents
*******
Agent 1
*******
  Name:                    AMD EPYC 7763 64-Core Processor
  Uuid:                    CPU-XX
  Device Type:             CPU
*******
Agent 2
*******
  Name:                    gfx90a
  Uuid:                    GPU-0123456789abcdef
  Marketing Name:          AMD Instinct MI210
  Device Type:             GPU
  Wavefront Size:          64(0x40)
  ISA Info:
    ISA 1
      Name:                    amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-
*******
Agent 3
*******
  Name:                    gfx1030
  Uuid:                    GPU-XX
  Marketing Name:
  Device Type:             GPU
  Wavefront Size:          32(0x20)
)";

Inventory nvidia_machine(const Environment& environment = {}) {
  Inventory inventory{.host = "node"};
  read_nvidia_smi({std::string(kTwoNvidiaCards)}, environment, inventory);
  return inventory;
}

std::string ids_in(const Inventory& inventory) {
  std::vector<std::string> ids;
  for (const Device& device : inventory.devices) ids.push_back(device.id);
  return join(ids, " ");
}

TEST(GpuListings, ReadNvidiaSmi) {
  EXPECT_EQ(describe(nvidia_machine().devices),
            "NVIDIA H100 80GB HBM3 (sm90, warp 32, driver 580.65.06), "
            "GeForce, of a kind (sm86, warp 32, driver 580.65.06)");
  EXPECT_TRUE(nvidia_machine().ailments.empty());
  Inventory ailing;
  read_nvidia_smi({"Unable to determine the device handle\n1, GPU-c, 8.0, 535, 2, A100\n"}, {},
                  ailing);
  EXPECT_EQ(ailing.ailments,
            Labels{"GPU-c has had 2 uncorrectable ECC errors since its last reset"});
}

TEST(GpuListings, TakeACardWithNoName) {
  Inventory inventory;
  read_nvidia_smi({"0, GPU-a, 9.0, 580, 0, \n"}, {}, inventory);
  EXPECT_EQ(ids_in(inventory), "GPU-a");
}

TEST(GpuListings, ObeyVisibleDevices) {
  const auto seen = [](const char* value) {
    return ids_in(
        nvidia_machine({{"CUDA_VISIBLE_DEVICES", value}, {"CUDA_DEVICE_ORDER", "PCI_BUS_ID"}}));
  };
  EXPECT_EQ(seen("1,0"), "GPU-bbb-2 GPU-aaa-1");
  EXPECT_EQ(seen("GPU-bbb"), "GPU-bbb-2");
  EXPECT_EQ(seen("0,7,1"), "GPU-aaa-1");
  EXPECT_EQ(seen("MIG-x"), "");
  EXPECT_EQ(seen("GPU-"), "");
  EXPECT_EQ(seen(""), "");
  EXPECT_EQ(seen("-1"), "");
}

TEST(GpuListings, NumberUnlikeCardsAsNvidiaSmiAndSaySo) {
  const Inventory unsure = nvidia_machine({{"CUDA_VISIBLE_DEVICES", "1"}});
  EXPECT_EQ(ids_in(unsure), "GPU-bbb-2");
  EXPECT_EQ(contradiction({"cuda"}, unsure), "");
  EXPECT_TRUE(contains(join(unsure.failures, ""), "CUDA_DEVICE_ORDER=PCI_BUS_ID"));
  for (const Environment& plain :
       {Environment{{"CUDA_VISIBLE_DEVICES", "1"}, {"SLURM_JOB_ID", "7"}},
        Environment{{"CUDA_VISIBLE_DEVICES", "1"}, {"CUDA_DEVICE_ORDER", "PCI_BUS_ID"}},
        Environment{{"CUDA_VISIBLE_DEVICES", "GPU-b"}}}) {
    EXPECT_EQ(ids_in(nvidia_machine(plain)), "GPU-bbb-2");
    EXPECT_EQ(nvidia_machine(plain).failures, Labels{});
  }
  EXPECT_EQ(nvidia_machine({{"CUDA_VISIBLE_DEVICES", "1,0"}}).failures, Labels{});
  Inventory alike;
  read_nvidia_smi({"0, GPU-a, 9.0, 580, 0, H100\n1, GPU-b, 9.0, 580, 0, H100\n"},
                  {{"CUDA_VISIBLE_DEVICES", "1"}}, alike);
  EXPECT_EQ(ids_in(alike), "GPU-b");
  EXPECT_EQ(alike.failures, Labels{});
}

Inventory mig_machine(const Environment& environment) {
  const NvidiaAnswers answers{
      .cards =
          "0, GPU-a, 7.5, 535, 0, T4\n1, GPU-b, 8.0, 535, [N/A], A100\n2, GPU-c, 9.0, 535, 3, "
          "H100\n",
      .names =
          "GPU 0: T4 (UUID: GPU-a)\nGPU 1: A100 (UUID: GPU-b)\n"
          "  MIG 3g.40gb     Device  0: (UUID: MIG-x)\n  MIG 1g.10gb     Device  1: (UUID: MIG-y)\n"
          "GPU 2: H100 (UUID: GPU-c)\n  MIG 7g.80gb     Device  0: (UUID: MIG-z)\n",
      .details =
          "<nvidia_smi_log><gpu><mig_devices><mig_device><index>0</index></mig_device><mig_device>"
          "<index>1</index><ecc_error_count><volatile_count><sram_uncorrectable>1"
          "</sram_uncorrectable></volatile_count></ecc_error_count></mig_device></mig_devices>"
          "<uuid>GPU-b</uuid></gpu></nvidia_smi_log>"};
  Inventory inventory;
  read_nvidia_smi(answers, environment, inventory);
  return inventory;
}

TEST(GpuListings, TakeEachMigInstanceForADeviceOfItsOwnCard) {
  const auto only = [](const char* id) { return mig_machine({{"CUDA_VISIBLE_DEVICES", id}}); };
  EXPECT_EQ(ids_in(mig_machine({})), "GPU-a MIG-x MIG-y MIG-z");
  EXPECT_EQ(ids_in(only("GPU-b")), "MIG-x MIG-y");
  EXPECT_EQ(describe(only("MIG-x").devices), "A100 MIG 3g.40gb (sm80, warp 32, driver 535)");
  EXPECT_EQ(only("MIG-x").ailments, Labels{});
  EXPECT_EQ(only("MIG-y").ailments,
            Labels{"MIG-y has had 1 uncorrectable ECC error since its last reset"});
  for (const char* id : {"MIG-z", "MIG-GPU-c/1/0"}) {
    EXPECT_EQ(ids_in(only(id)), id);
    EXPECT_EQ(only(id).devices.at(0).architecture, "sm90");
    EXPECT_TRUE(contains(only(id).ailments.at(0), "3 uncorrectable"));
  }
}

std::string amd_ids(std::string_view text, const Environment& environment,
                    bool uuids_select = true) {
  Inventory inventory;
  read_rocminfo(text, environment, inventory, uuids_select);
  return ids_in(inventory);
}

TEST(GpuListings, NamePartitionsThatShareAUuidByIndex) {
  const std::string shared = replace_all(kRocminfo, "GPU-XX", "GPU-0123456789abcdef");
  EXPECT_EQ(amd_ids(shared, {}), "0 1");
  EXPECT_EQ(amd_ids(shared, {{"ROCR_VISIBLE_DEVICES", "5,2"}}), "5 2");
  EXPECT_EQ(amd_ids(kRocminfo, {{"ROCR_VISIBLE_DEVICES", "5"}}, false), "5");
}

TEST(GpuListings, ObeyCudasVariableWhereHipsIsEmpty) {
  EXPECT_EQ(amd_ids(kRocminfo, {{"CUDA_VISIBLE_DEVICES", "1"}}), "1");
  EXPECT_EQ(amd_ids(kRocminfo, {{"CUDA_VISIBLE_DEVICES", "1"}, {"HIP_VISIBLE_DEVICES", ""}}), "1");
  EXPECT_EQ(amd_ids(kRocminfo, {{"CUDA_VISIBLE_DEVICES", "0"}, {"HIP_VISIBLE_DEVICES", "1"}}), "1");
  EXPECT_EQ(amd_ids(kRocminfo, {{"CUDA_VISIBLE_DEVICES", "-1"}}), "");
  EXPECT_EQ(amd_ids(kRocminfo, {{"HIP_VISIBLE_DEVICES", ""}}), "GPU-0123456789abcdef 1");
}

TEST(GpuListings, FindAToolsOwnError) {
  const std::string banner = "\x1b[37mROCk module version 6.7.0 is loaded\x1b[0m\n";
  EXPECT_EQ(complaint_in(banner + "\x1b[31mUnable to open /dev/kfd read-write: Permission denied"
                                  "\x1b[0m\nFailed to get user name\n"),
            "Unable to open /dev/kfd read-write: Permission denied; add this user to the group "
            "that owns /dev/kfd, usually `render`");
  EXPECT_EQ(complaint_in(banner + "hsa api call failure at: a.cc:1\nHSA_STATUS_ERROR: no luck\n"),
            "hsa api call failure at: a.cc:1; HSA_STATUS_ERROR: no luck");
  EXPECT_EQ(complaint_in("0, GPU-a, 9.0, 580, 0, H100\nUnable to determine the device handle\n"),
            "Unable to determine the device handle");
  EXPECT_EQ(complaint_in(banner + "Aborted\n"), "Aborted");
}

TEST(GpuListings, ReadRocminfo) {
  Inventory inventory;
  read_rocminfo(kRocminfo, {}, inventory);
  EXPECT_EQ(describe(inventory.devices),
            "AMD Instinct MI210 (gfx90a, warp 64, driver 6.7.0), gfx1030 (gfx1030, warp 32, driver "
            "6.7.0)");
  EXPECT_EQ(ids_in(inventory), "GPU-0123456789abcdef 1");
  Inventory narrowed;
  read_rocminfo(kRocminfo, {{"ROCR_VISIBLE_DEVICES", "4,6"}, {"HIP_VISIBLE_DEVICES", "1"}},
                narrowed);
  EXPECT_EQ(ids_in(narrowed), "6");
}

TEST(GpuListings, ReadToolkitVersions) {
  EXPECT_EQ(read_toolkit_version("Cuda compilation tools, release 13.0, V13.0.88\n"), "CUDA 13.0");
  EXPECT_EQ(read_toolkit_version("HIP version: 5.2.21153-0\nclang version 15"), "HIP 5.2.21153");
  EXPECT_EQ(read_toolkit_version("command not found"), "");
}

TEST(Labels, SatisfyNeeds) {
  const Labels labels = detected_labels(nvidia_machine());
  EXPECT_EQ(labels, (Labels{"cuda", "sm90", "wave32", "sm86", "gpus:2"}));
  EXPECT_TRUE(satisfies(labels, {"cuda", "sm_90a", "gpus:1", "gpus:2"}));
  EXPECT_FALSE(satisfies(labels, {"gpus:3"}));
  EXPECT_FALSE(satisfies(labels, {"cuda", "nvlink"}));
  EXPECT_TRUE(satisfies({}, {}));
}

TEST(Labels, AreContradictedOnlyByWhatCanBeSeen) {
  for (const char* label : {"rocm", "wave64", "sm80", "gfx942", "gpus:4"}) {
    EXPECT_TRUE(contains(contradiction({"cuda", label}, nvidia_machine()), label)) << label;
  }
  EXPECT_EQ(contradiction({"cuda", "sm_90", "small", "gfx", "gpus:2"}, nvidia_machine()), "");
  EXPECT_EQ(contradiction({"wave64"}, {}), "");
  EXPECT_EQ(contradiction({"cuda"}, {.host = "h", .failures = {"nvidia-smi hangs"}}),
            "it is labelled cuda, but h has no GPU (nvidia-smi hangs)");
}

TEST(Launch, GivesSlurmOnlyTheAllowList) {
  const Environment ours = {{"PATH", "/bin"},       {"API_TOKEN", "x"},
                            {"SLURM_LABELIO", "1"}, {"CUDA_VISIBLE_DEVICES", "3"},
                            {"SLURM_CONF", "c"},    {"CCACHE_DIR", "d"}};
  const config::SiteRunner runner{
      .name = "r", .slurm = Labels{"--time=5"}, .pass_env = {"CCACHE_*"}};
  const ProcessSpec spec = plan_launch(runner, {"/bin/regraft", ours, false, "job"}).attempts.at(0);
  EXPECT_EQ(join(spec.argv, " "),
            "srun --time=8:00:00 --chdir=/ --time=5 --unbuffered --ntasks=1 --job-name=job "
            "/bin/regraft worker");
  EXPECT_EQ(spec.environment,
            (Environment{{"PATH", "/bin"}, {"SLURM_CONF", "c"}, {"CCACHE_DIR", "d"}}));
}

TEST(Launch, QuotesForTheShellAtTheFarEndOfSsh) {
  const Launch launch =
      plan_launch({.name = "r", .ssh = "host"}, {.own_program = "/my tools/regraft"});
  EXPECT_EQ(launch.attempts.at(0).argv.back(), "'/my tools/regraft' worker");
  EXPECT_EQ(launch.attempts.at(1).argv.back(), "regraft worker");
}

TEST(SuiteCommand, PutsAShellUnderAWrapperOnlyWhereNeeded) {
  const auto wrapped = [](const char* run) {
    return suite_command({.name = "s", .run = run, .wrapper = "w -q"}, {"a b"});
  };
  EXPECT_EQ(wrapped("./t 'x;y'\n"), "w -q ./t 'x;y' 'a b'");
  EXPECT_TRUE(wrapped("cd b && ./t").starts_with("w -q sh -c 'cd b && ./t "));
  EXPECT_TRUE(wrapped("A=1 ./t").starts_with("w -q sh -c "));
}

TEST(ShellList, ReadsOnlyWhatItCanWriteBack) {
  EXPECT_EQ(script_of(steps_of("cd b&&\n ./t 'a && b' \\\n -j$(x; y) 2>&1 | tee l\n(u && v);")),
            "cd b && ./t 'a && b' -j$(x; y) 2>&1 | tee l; (u && v)");
  for (const char* script : {"a || b", "a & b", "for t in *; do $t; done", "a # b && c",
                             "a <<E\nb\nE", "a; exit $?", "a 'b", "a |\nb", "f() { a; }; f"}) {
    EXPECT_TRUE(steps_of(script).empty()) << script;
  }
}

TEST(ShellList, TellsSyntaxFromWhatIsQuoted) {
  for (const char* script : {R"(./t 'a;b' "c|\"d" e\&f)", "./t \\\n -v", "./t a#'b;c'",
                             R"sh(./t -j"$(echo "1;")" `nproc`)sh"}) {
    EXPECT_TRUE(is_simple_command(script)) << script;
    EXPECT_EQ(last_command_of(script), 0) << script;
    EXPECT_EQ(steps_of(script).size(), 1) << script;
  }
  for (const char* script :
       {"./t 'a\\'; b", "./t 2>&1", "A=1 ./t", "exec ./t", "./t $(ls)", "test `./t && echo a` = a",
        "echo # it's slow\n./t # don't skip", R"sh(echo "$(echo "it's")" && ./t "it's")sh"}) {
    EXPECT_FALSE(is_simple_command(script)) << script;
  }
  EXPECT_EQ(steps_of("./t `a; b` c").size(), 1);
  EXPECT_EQ(last_command_of("a '>'& b 2>&1"), 6);
}

TEST(SuiteCommand, PutsANodeIdInPlaceOfPytestsPaths) {
  EXPECT_EQ(with_pytest_node("pytest a && cd x && python -m pytest --cov b 'b' && c", 1, {"b"},
                             "b/t.py::t[1]"),
            "cd x && python -m pytest 'b/t.py::t[1]' --cov b");
  EXPECT_EQ(with_pytest_node("pytest t*", 0, {"tests"}, "tests/t.py::t"), "");
  for (const char* run :
       {"make check && pytest", "make pytest", "tox -e pytest", "./ci.sh pytest"}) {
    EXPECT_EQ(with_pytest_node(run, 0, {}, "t.py::t"), "") << run;
  }
}

TEST(SuiteCommand, KnowsWhereFlagsWouldGoAstray) {
  for (const char* run : {"./t", "./t 2>&1", "cd build && ./t", "a; ./t --gtest_filter=A.*"}) {
    EXPECT_TRUE(takes_gtest_flags(run)) << run;
  }
  for (const char* run :
       {"./t | tee log", "./a && ./b", "for t in *; do $t; done", "(./t)", "./t;"}) {
    EXPECT_FALSE(takes_gtest_flags(run)) << run;
  }
}

}  // namespace
}  // namespace regraft::runner
