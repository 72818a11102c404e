#!/usr/bin/env bash
# Runs each fuzz target for $FUZZ_SECONDS. An input that breaks one is left in build/fuzz.
set -euo pipefail
source tools/common.sh
source tools/release/sanitized.sh

build_with_address_checks fuzzers

fuzz() {
  local corpus=build/fuzz/corpus/$1 log=build/fuzz/$1.log
  mkdir -p "$corpus"
  "build/address/bin/fuzz_$1" "$corpus" "tests/fuzz/seeds/$1" -max_total_time="${FUZZ_SECONDS:-180}" \
    -timeout=10 -rss_limit_mb=1024 -artifact_prefix="build/fuzz/$1-" &>"$log" || {
    tail -n 40 "$log"
    return 1
  }
  echo "$1: $(tail -n 1 "$log")"
}
export -f fuzz
basename -a tests/fuzz/seeds/* | xargs -P "$JOBS" -I {} bash -c 'fuzz {}'
