#!/usr/bin/env bash
# install.sh GROUP...: installs what those groups lack, saying so first.
# Debian 12 and Ubuntu 24.04 are known; on another system it lists what is missing.
set -euo pipefail
source tools/common.sh

# shellcheck disable=SC1091
system=$(. /etc/os-release 2>/dev/null && echo "${ID:-}-${VERSION_ID:-}") || system=unknown

packages_of() {
  case $1 in
    build)
      echo g++ cmake ninja-build ccache pkgconf git python3 libgit2-dev libcurl4-openssl-dev \
        nlohmann-json3-dev libsqlite3-dev libcli11-dev libtomlplusplus-dev libpugixml-dev \
        libre2-dev libfmt-dev libspdlog-dev libssl-dev libzstd-dev libkainjow-mustache-dev \
        libarchive-dev libgtest-dev
      # Debian 12's default Boost is older than we need.
      if [[ $system == debian-12 ]]; then
        echo libboost1.81-dev libboost-context1.81-dev
      else
        echo libboost-dev libboost-context-dev
      fi
      ;;
    test)
      echo python3-pytest python3-pytest-xdist python3-pytest-rerunfailures python3-setuptools \
        python3-venv python3-dev python3-pip python3-mesonpy meson bubblewrap git-lfs \
        make patch procps openssl openssh-client dpkg-dev file curl
      ;;
    lint)
      echo clang-format-19 mypy shellcheck
      # Version 22 is twice as fast, since it does not search the libraries' headers. Ubuntu lacks it.
      if [[ $system == debian-12 ]]; then
        echo clang-22 clang-tidy-22
      else
        echo clang-19 clang-tidy-19
      fi
      ;;
    servers)
      echo slurmctld slurmd slurm-client munge openssh-server iproute2 chromium python3-jsonschema \
        nginx systemd
      ;;
    hip) echo hipcc libamdhip64-dev rocm-device-libs clang-19 lld-19 clang-tools-19 llvm-19 ;;
    bench) echo wiggle ;;
    release) echo debootstrap clang-19 libclang-rt-19-dev ;;
    *) fail "no such group of packages: $1" ;;
  esac
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    have sudo || fail "this needs root, and there is no sudo: $*"
    sudo "$@"
  fi
}

install_with_apt() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -q
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
  stop_daemons_of "${missing[@]}"
}

# Debian starts a server when it is installed, and at each boot. The tests start their own.
stop_daemons_of() {
  [[ -d /run/systemd/system ]] || return 0
  local package
  for package in "$@"; do
    case $package in
      munge | nginx | slurmctld | slurmd) as_root systemctl disable --now "$package" ;;
      openssh-server) as_root systemctl disable --now ssh.socket ssh ;;
    esac
  done
}

# Elsewhere packages have other names, so look for what they provide.
list_what_is_missing() {
  local name missing=()
  for name in c++ cmake ninja pkg-config git python3; do have "$name" || missing+=("$name"); done
  if [[ " $* " == *" test "* ]]; then
    for name in pytest xdist; do
      "$PYTHON" -c "import $name" 2>/dev/null || missing+=("Python's $name")
    done
  fi
  for name in git2.h curl/curl.h nlohmann/json.hpp sqlite3.h CLI/CLI.hpp toml++/toml.h \
    pugixml.hpp re2/re2.h fmt/core.h spdlog/spdlog.h openssl/evp.h zstd.h kainjow/mustache.hpp \
    archive.h gtest/gtest.h boost/beast/version.hpp boost/context/fiber.hpp; do
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$name" | c++ -xc++ -E - &>/dev/null ||
      missing+=("the library with the header <$name>")
  done
  ((${#missing[@]})) || return 0
  printf '  %s\n' "${missing[@]}" >&2
  fail "install the above with this system's package manager, then run this again"
}

# from_conda_forge PATH SPEC: PATH, under $REGRAFT_TOOLS, shows that the package is there.
from_conda_forge() {
  [[ ! -e $REGRAFT_TOOLS/$1 ]] || return 0
  have micromamba || fail "$2 comes from conda-forge: install micromamba, then run this again"
  say "Installing from conda-forge, into $REGRAFT_TOOLS: $2"
  local verb=create
  [[ ! -d $REGRAFT_TOOLS/conda-meta ]] || verb=install
  as_root "$(command -v micromamba)" "$verb" -qy -p "$REGRAFT_TOOLS" -c conda-forge --no-deps "$2"
}

# in_own_prefix FOLDER PROGRAM SPEC...: for a program that needs a runtime of its own.
in_own_prefix() {
  local folder=$REGRAFT_TOOLS/$1
  [[ ! -e $folder/bin/$2 ]] || return 0
  have micromamba || fail "$2 comes from conda-forge: install micromamba, then run this again"
  say "Installing from conda-forge, into $folder: ${*:3}"
  as_root "$(command -v micromamba)" create -qy -p "$folder" -c conda-forge "${@:3}"
}

from_npm() {
  [[ $1/package-lock.json -nt $1/node_modules/.package-lock.json ]] || return 0
  have npm || install_with_apt npm
  say "Installing with npm, into $1/node_modules"
  npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund
}

groups=("$@")
[[ $* != all ]] || groups=(build test lint servers hip)
((${#groups[@]})) || fail "name a group: build, test, lint, servers, hip, bench or all"

packages=()
for group in "${groups[@]}"; do
  names=$(packages_of "$group")
  read -rd '' -a more <<<"$names" || true
  packages+=("${more[@]}")
done
case $system in
  debian-12 | ubuntu-24.04) install_with_apt "${packages[@]}" ;;
  *) list_what_is_missing "${groups[@]}" ;;
esac

for group in "${groups[@]}"; do
  case $group in
    lint)
      from_conda_forge bin/ruff "ruff=0.16"
      from_conda_forge bin/actionlint actionlint=1.7
      from_npm .
      ;;
    servers)
      from_conda_forge bin/gitea gitea=1.25
      # The plug-in must also work with a pytest newer than the system's.
      in_own_prefix pytest9 pytest python=3.12 pytest=9
      in_own_prefix bazel bazel bazel=7.7
      from_npm .
      from_npm tests/github_api
      ;;
    hip) from_conda_forge lib/amdgcn/bitcode rocm-device-libs=6.4.3 ;;
    # The benchmarks need a newer git than Debian's. It stays off PATH, so the tests keep the oldest.
    bench) in_own_prefix git git git=2.56 ;;
  esac
done
