# shellcheck shell=bash
# What ./dev and its scripts share. Sourced, with the checkout's root as the current folder.

JOBS=${JOBS:-$(nproc)}
# Programs and libraries that come from conda-forge, not from the system's packages.
export REGRAFT_TOOLS=${REGRAFT_TOOLS:-/opt/regraft-tools}
export PATH=$PATH:/usr/sbin:/sbin:/usr/local/cuda/bin:$REGRAFT_TOOLS/bin
# The system's packages install pytest for the system's Python, which may not be first on PATH.
export PYTHON=${PYTHON:-$(command -v /usr/bin/python3 || echo python3)}

say() { printf '==> %s\n' "$*" >&2; }
fail() {
  printf 'dev: %s\n' "$*" >&2
  exit 1
}
have() { command -v "$1" >/dev/null; }

# configure SOURCE FOLDER [CMAKE_OPTION...], unless that folder is configured already.
configure() {
  [[ ! -f $2/build.ninja ]] || return 0
  local options=()
  if have ccache; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS_RELEASE=-O2 "${options[@]}" "${@:3}"
}

# build TARGET...
build() {
  configure . build -DCMAKE_COMPILE_WARNING_AS_ERROR="${CI:-OFF}"
  cmake --build build --parallel "$JOBS" --target "$@"
}

# end_to_end [PYTEST_OPTION...]: one process more than there are cores, since these tests also wait.
end_to_end() {
  "$PYTHON" -B -m pytest --numprocesses "$((JOBS + 1))" --dist loadfile --durations 10 "$@"
}

# sources PATTERN...: the project's files that match, committed or not, one a line.
sources() {
  git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    [[ ! -f $file ]] || echo "$file"
  done
}
