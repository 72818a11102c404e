# shellcheck shell=bash
# What the sanitizer trials share. Sourced.

# build_sanitized FOLDER SANITIZERS TARGET...
build_sanitized() {
  configure . "$1" -DCMAKE_CXX_FLAGS_RELEASE=-g1 \
    -DCMAKE_CXX_FLAGS="-fsanitize=$2 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  cmake --build "$1" --parallel "$JOBS" --target "${@:3}"
}

# without_findings COMMAND...: a finding in a worker or a service may never reach a test's exit
# status, so every process reports to a file, and any file fails the trial.
without_findings() {
  local findings status=0
  findings=$(mktemp -d)
  ASAN_OPTIONS=log_path=$findings/address UBSAN_OPTIONS=log_path=$findings/undefined \
    TSAN_OPTIONS=log_path=$findings/thread "$@" || status=1
  if [[ -n $(ls "$findings") ]]; then
    head -n 60 "$findings"/*
    status=1
  fi
  rm -rf "$findings"
  return "$status"
}
