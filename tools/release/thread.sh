#!/usr/bin/env bash
# The tests of the service, and of parallel verification, under ThreadSanitizer.
set -euo pipefail
source tools/common.sh
source tools/release/sanitized.sh

build_sanitized build/thread thread regraft
REGRAFT=build/thread/bin/regraft without_findings \
  "$PYTHON" -B -m pytest --numprocesses "$JOBS" -m "not unsanitized" -k "service or verify"
