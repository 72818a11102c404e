#!/usr/bin/env bash
# Formats all code, and writes docs/cli.md from the commands' help.
set -euo pipefail
source tools/common.sh
tools/install.sh build lint

sources '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-19 -i
ruff check --select I --fix --quiet
ruff format --quiet
npm run --silent format
build regraft-reference
build/bin/regraft-reference markdown docs/cli.md
