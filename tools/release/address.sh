#!/usr/bin/env bash
# The tests under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
source tools/common.sh
source tools/release/sanitized.sh

build_with_address_checks all
status=0
unit_tests=(ctest --test-dir build/address --parallel "$JOBS" --output-on-failure)
without_findings "${unit_tests[@]}" --label-exclude kernels || status=1
# The emulator reuses its threads' stacks, and the check of use after return would keep a shadow of
# each use. The fault patches make a build of their own, without sanitizers.
ASAN_OPTIONS=detect_stack_use_after_return=0 without_findings \
  "${unit_tests[@]}" --label-regex kernels --exclude-regex fault_patches || status=1
REGRAFT=build/address/bin/regraft without_findings end_to_end -m "not unsanitized" || status=1
exit "$status"
