#!/usr/bin/env bash
# The README's first screen, as an ordinary user of a bare Debian 12 with no GPU toolchain.
set -euo pipefail
source tools/common.sh
source tools/release/bare_debian.sh

git bundle create -q "$system/tmp/regraft.bundle" HEAD
as_newcomer '
  sudo apt-get install -qy --no-install-recommends git >/dev/null
  git clone -q /tmp/regraft.bundle regraft
  cd regraft
  time ./dev demo
  time ./dev test'
