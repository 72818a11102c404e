#!/bin/sh
# build.sh BACKEND: builds the softmax regressions.
set -eu
launcher=$(command -v ccache || true)
export CCACHE_BASEDIR="$PWD" # Head and base are built in different folders.
capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -n 1 | tr -d .)

cmake -S regressions -B build -G Ninja --no-warn-unused-cli -DREGRAFT_BACKEND="$1" \
  -DREGRAFT_CUDA_ARCHS="${capability:-80}" \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher"
cmake --build build --target softmax_regressions
