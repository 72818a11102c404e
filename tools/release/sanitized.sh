# shellcheck shell=bash
# What the sanitizer trials share. Sourced.

# configure_sanitized FOLDER SANITIZERS [CMAKE_OPTION...]. Clang instruments twice as fast as GCC.
configure_sanitized() {
  configure . "$1" -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS_RELEASE="-O1 -gline-tables-only" \
    -DCMAKE_CXX_FLAGS="-fsanitize=$2 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" "${@:3}"
}

# build_with_address_checks TARGET...: the tests and the fuzzers share build/address.
build_with_address_checks() {
  configure_sanitized build/address address,undefined -DREGRAFT_FUZZ=ON
  cmake --build build/address --parallel "$JOBS" --target "$@"
}

# without_findings COMMAND...: a finding in a worker or a service may never reach a test's exit
# status, so every process reports to a file, and any report fails the trial. A process that is
# killed during its check for leaks leaves none: only an empty file, or a line on its lost threads.
without_findings() {
  local findings file status=0
  findings=$(mktemp -d)
  ASAN_OPTIONS=${ASAN_OPTIONS:-}:log_path=$findings/address \
    UBSAN_OPTIONS=log_path=$findings/undefined TSAN_OPTIONS=log_path=$findings/thread "$@" || status=1
  for file in "$findings"/*; do
    if grep -qsv '^==[0-9]*==Unable to get registers from thread [0-9]*\.$' "$file"; then
      head -v -n 60 "$file"
      status=1
    fi
  done
  rm -rf "$findings"
  return "$status"
}
