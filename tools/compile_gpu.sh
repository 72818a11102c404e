#!/usr/bin/env bash
# compile_gpu.sh [cuda] [hip]: builds the kernels, regressions and kernel tests with the real GPU
# compilers, and runs them. Without a device only the inspections of the compiled code run.
set -euo pipefail
source tools/common.sh

(($#)) || set -- cuda hip
for backend in "$@"; do
  # Device code is optimised whatever the host's flags, and nothing here is timed.
  options=(-DREGRAFT_BACKEND="$backend" -DREGRAFT_BUILD_ORCHESTRATOR=OFF -DREGRAFT_WERROR=ON -DCMAKE_CXX_FLAGS_RELEASE=-O0)
  case $backend in
    cuda)
      have nvcc || fail "nvcc is not on PATH: install the CUDA Toolkit, 12 or later"
      tools/install.sh build
      ;;
    hip)
      tools/install.sh build hip
      options+=(-DREGRAFT_HIP_DEVICE_LIBS="$REGRAFT_TOOLS")
      ;;
    *) fail "no such backend: $backend" ;;
  esac
  say "Compiling for $backend"
  configure . "build/$backend" "${options[@]}"
  cmake --build "build/$backend" --parallel "$JOBS" --target all inspect_kernels
  ctest --test-dir "build/$backend" --parallel "$JOBS" --output-on-failure --no-tests=error
done
