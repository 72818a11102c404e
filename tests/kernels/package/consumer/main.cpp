// Calls the installed kernels. Its argument is the backend that the package should have.
#include <array>
#include <cstdio>
#include <regraft/softmax.hpp>
#include <string_view>

namespace kernels = regraft::kernels;

int main(int argc, char** argv) {
  const std::string_view backend = PACKAGE_BACKEND;
  if (argc != 2 || backend != argv[1]) return 1;

  std::array<float, 4> row{3, 3, 3, 3};
  const kernels::OutputTensor<2> view(row.data(), kernels::DType::kFloat32, {1, 4});
  const kernels::OutputTensor<2> shorter(row.data(), kernels::DType::kFloat32, {1, 3});
  const kernels::Status refusal = kernels::softmax_forward(view, shorter);
  std::puts(refusal.message().c_str());
  if (refusal.code() != kernels::StatusCode::kInvalidArgument) return 1;

  // Only the emulator computes on host memory.
  if (backend != "emulated") return 0;
  return kernels::softmax_forward(view, view).ok() && row[3] == 0.25F ? 0 : 1;
}
