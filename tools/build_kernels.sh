#!/bin/sh
# build_kernels.sh BACKEND: the build command of .regraft.toml. Runs in a runner's checkout.
set -eu
export CCACHE_BASEDIR="$PWD" # Head and base are built in different folders.
cmake -S . -B build -G Ninja -DREGRAFT_BUILD_ORCHESTRATOR=OFF -DREGRAFT_BACKEND="$1" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
  -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)"
cmake --build build
