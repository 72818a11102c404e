#!/usr/bin/env bash
# Builds from a git URL with plain CMake, installs, deletes the source, and uses what is left.
set -euo pipefail
source tools/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone -q "file://$PWD" "$scratch/source"
cmake -S "$scratch/source" -B "$scratch/source/build" -DREGRAFT_BUILD_TESTS=OFF
cmake --build "$scratch/source/build" --parallel "$JOBS"
cmake --install "$scratch/source/build" --prefix "$scratch/prefix"
rm -rf "$scratch/source"
tools/first_use.sh "$scratch/prefix/bin/regraft"
