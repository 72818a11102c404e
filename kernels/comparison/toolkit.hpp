// Drives the CUDA Toolkit's compilers and linkers.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "comparison/builds.hpp"

namespace regraft::kernels::comparison {

Result<std::string> read_file(const std::filesystem::path& path);

// Fails unless the program exits with 0. Its standard output goes to the file `output`, if given.
Status run_program(const std::string& program, std::vector<std::string> arguments,
                   const std::string& output = {});

// The first folder that has nvcc, ptxas and nvlink: on PATH, else /usr/local/cuda/bin.
[[nodiscard]] std::optional<std::filesystem::path> find_toolkit();

// The routes to hold against their references. nvJitLink's are there if this build links it.
[[nodiscard]] std::vector<Route> routes_to_compare();

// Builds one PTX module by any route, once each, in a temporary folder that it removes.
class ModuleBuilder {
 public:
  // `architecture` is such as "sm_90".
  ModuleBuilder(std::filesystem::path toolkit, std::string architecture, std::string ptx);
  ~ModuleBuilder();
  ModuleBuilder(const ModuleBuilder&) = delete;
  ModuleBuilder& operator=(const ModuleBuilder&) = delete;

  // The cubin lasts as long as the builder.
  Result<Build> build(Route route);
  // compare_builds() of `route` and its reference.
  Result<std::string> compare_with_reference(Route route);

 private:
  Status prepare_folder();
  Result<std::filesystem::path> compile(Compiler compiler, bool relocatable);
  Result<std::string> make_cubin(Route route);
  Status run_tool(const char* tool, std::vector<std::string> arguments) const;

  std::filesystem::path toolkit_;
  std::string architecture_;
  std::string ptx_;
  std::filesystem::path folder_;
  std::map<Route, std::string> cubins_;
};

}  // namespace regraft::kernels::comparison
