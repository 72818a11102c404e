#!/usr/bin/env bash
# release_check.sh [TRIAL...]: the slow trials, on the committed tree. With none named, all run.
set -euo pipefail
source tools/common.sh

trials=(fresh-system kill fuzz address thread package source)
(($# == 0)) || trials=("$@")
for trial in "${trials[@]}"; do
  [[ -x tools/release/$trial.sh ]] || fail "no such trial: $trial"
done

tools/install.sh build test servers release
failed=()
for trial in "${trials[@]}"; do
  say "Trial: $trial"
  SECONDS=0
  "tools/release/$trial.sh" || failed+=("$trial")
  say "Trial $trial took $SECONDS s"
done
((${#failed[@]} == 0)) || fail "failed: ${failed[*]}"
say "Passed: ${trials[*]}"
