#include "comparison/toolkit.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>
#include <utility>

#include "runtime/status_macros.hpp"

#ifdef REGRAFT_HAS_NVJITLINK
#include <nvJitLink.h>
#endif

namespace regraft::kernels::comparison {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{1} << 30;

Status tool_failure(const std::string& cause) { return {StatusCode::kUnsupported, cause}; }

#ifdef REGRAFT_HAS_NVJITLINK

Result<std::string> jit_link(const std::string& architecture, const std::string& input,
                             bool is_ptx) {
  const std::string target = "-arch=" + architecture;
  std::array options{target.c_str(), "-no-cache"};
  nvJitLinkHandle handle = nullptr;
  nvJitLinkResult result = nvJitLinkCreate(&handle, options.size(), options.data());
  const auto failure = [&] {
    return tool_failure("nvJitLink failed with code " + std::to_string(result));
  };
  if (result != NVJITLINK_SUCCESS) return failure();
  const std::unique_ptr<nvJitLinkHandle, decltype(&nvJitLinkDestroy)> owner(&handle,
                                                                            nvJitLinkDestroy);
  std::size_t size = 0;
  result = nvJitLinkAddData(handle, is_ptx ? NVJITLINK_INPUT_PTX : NVJITLINK_INPUT_CUBIN,
                            input.c_str(), input.size(), "module");
  if (result == NVJITLINK_SUCCESS) result = nvJitLinkComplete(handle);
  if (result == NVJITLINK_SUCCESS) result = nvJitLinkGetLinkedCubinSize(handle, &size);
  std::string cubin(size, '\0');
  if (result == NVJITLINK_SUCCESS) result = nvJitLinkGetLinkedCubin(handle, cubin.data());
  if (result != NVJITLINK_SUCCESS) return failure();
  return cubin;
}

#else

Result<std::string> jit_link(const std::string& /*architecture*/, const std::string& /*input*/,
                             bool /*is_ptx*/) {
  return tool_failure("this build does not link nvJitLink");
}

#endif

}  // namespace

Result<std::string> read_file(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (!error && size > kMaxFileBytes) error = std::make_error_code(std::errc::file_too_large);
  std::string bytes(error ? 0 : size, '\0');
  if (!error && std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return bytes;
  }
  return Status(StatusCode::kInvalidArgument, "cannot read " + path.string() + ": " +
                                                  (error ? error.message() : std::strerror(errno)));
}

Status run_program(const std::string& program, std::vector<std::string> arguments,
                   const std::string& output) {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error == 0) {
    if (!output.empty()) {
      error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                               O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    if (error == 0) error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  if (error != 0) return tool_failure("cannot run " + program + ": " + std::strerror(error));
  int outcome = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &outcome, 0)) == child && outcome == 0) return {};
  return tool_failure(program + " failed");
}

std::optional<fs::path> find_toolkit() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path != nullptr ? path : "") + ":/usr/local/cuda/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto has = [&](const char* tool) { return access((folder + tool).c_str(), X_OK) == 0; };
    if (std::ranges::all_of(std::array{"/nvcc", "/ptxas", "/nvlink"}, has)) return folder;
  }
  return std::nullopt;
}

std::vector<Route> routes_to_compare() {
  return {
      {Compiler::kNvcc, Linker::kNone},
      {Compiler::kNvcc, Linker::kNvlink},
#ifdef REGRAFT_HAS_NVJITLINK
      {Compiler::kPtxas, Linker::kNvJitLink},
      {Compiler::kNvJitLink, Linker::kNvJitLink},
#endif
  };
}

ModuleBuilder::ModuleBuilder(fs::path toolkit, std::string architecture, std::string ptx)
    : toolkit_(std::move(toolkit)), architecture_(std::move(architecture)), ptx_(std::move(ptx)) {}

ModuleBuilder::~ModuleBuilder() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

Result<Build> ModuleBuilder::build(Route route) {
  if (!cubins_.contains(route)) {
    Result<std::string> cubin = make_cubin(route);
    if (!cubin.ok()) return in_operation(describe(route).c_str(), cubin.status());
    cubins_[route] = *std::move(cubin);
  }
  return Build{route, cubins_[route]};
}

Result<std::string> ModuleBuilder::compare_with_reference(Route route) {
  const Result<Build> built = build(route);
  if (!built.ok()) return built.status();
  const Result<Build> reference = build(reference_for(route));
  if (!reference.ok()) return reference.status();
  return compare_builds(*built, *reference);
}

Status ModuleBuilder::prepare_folder() {
  if (!folder_.empty()) return {};
  std::error_code error;
  std::string name = fs::absolute(fs::temp_directory_path(error) / "regraft-ptx-XXXXXX", error);
  if (error || mkdtemp(name.data()) == nullptr) return tool_failure("cannot make " + name);
  folder_ = name;
  if (std::ofstream(folder_ / "module.ptx") << ptx_ << std::flush) return {};
  return tool_failure("cannot write in " + name);
}

Result<fs::path> ModuleBuilder::compile(Compiler compiler, bool relocatable) {
  REGRAFT_RETURN_IF_FAILED(prepare_folder());
  const bool is_nvcc = compiler == Compiler::kNvcc;
  const char* tool = is_nvcc ? "nvcc" : "ptxas";
  const fs::path cubin = folder_ / (std::string(tool) + (relocatable ? "-c.cubin" : ".cubin"));
  if (fs::exists(cubin)) return cubin;
  std::vector<std::string> arguments{folder_ / "module.ptx", "-o", cubin};
  if (is_nvcc) arguments.emplace_back("-cubin");
  if (relocatable) arguments.emplace_back(is_nvcc ? "-rdc=true" : "-c");
  REGRAFT_RETURN_IF_FAILED(run_tool(tool, std::move(arguments)));
  return cubin;
}

Result<std::string> ModuleBuilder::make_cubin(Route route) {
  if (route.compiler == Compiler::kNvJitLink) {
    if (route.linker == Linker::kNvJitLink) return jit_link(architecture_, ptx_, true);
    return tool_failure("nvJitLink always links what it compiles");
  }
  const Result<fs::path> compiled = compile(route.compiler, route.linker != Linker::kNone);
  if (!compiled.ok()) return compiled.status();
  if (route.linker == Linker::kNvlink) {
    const fs::path linked = folder_ / "linked.cubin";
    REGRAFT_RETURN_IF_FAILED(run_tool("nvlink", {*compiled, "-o", linked}));
    return read_file(linked);
  }
  Result<std::string> cubin = read_file(*compiled);
  if (!cubin.ok() || route.linker == Linker::kNone) return cubin;
  return jit_link(architecture_, *cubin, false);
}

// The tool's own messages go to standard error.
Status ModuleBuilder::run_tool(const char* tool, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), "-arch=" + architecture_);
  return run_program(toolkit_ / tool, std::move(arguments));
}

}  // namespace regraft::kernels::comparison
