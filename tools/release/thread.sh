#!/usr/bin/env bash
# The tests of the service, and of parallel verification, under ThreadSanitizer.
set -euo pipefail
source tools/common.sh
source tools/release/sanitized.sh

configure_sanitized build/thread thread -DREGRAFT_BUILD_KERNELS=OFF
cmake --build build/thread --parallel "$JOBS" --target regraft
REGRAFT=build/thread/bin/regraft without_findings \
  end_to_end -m "not unsanitized" -k "service or verify or shards"
