#!/usr/bin/env bash
# The tests under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
source tools/common.sh
source tools/release/sanitized.sh

build_sanitized build/address address,undefined all
status=0
without_findings ctest --test-dir build/address --parallel "$JOBS" --output-on-failure || status=1
REGRAFT=build/address/bin/regraft without_findings \
  "$PYTHON" -B -m pytest --numprocesses "$JOBS" -m "not unsanitized" || status=1
exit "$status"
