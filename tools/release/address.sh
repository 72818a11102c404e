#!/usr/bin/env bash
# The tests under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
source tools/common.sh
source tools/release/sanitized.sh

build_with_address_checks all
status=0
# The fault patches make a build of their own, without sanitizers.
without_findings ctest --test-dir build/address --parallel "$JOBS" --output-on-failure \
  --exclude-regex fault_patches || status=1
REGRAFT=build/address/bin/regraft without_findings end_to_end -m "not unsanitized" || status=1
exit "$status"
