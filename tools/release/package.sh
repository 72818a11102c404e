#!/usr/bin/env bash
# Installs the package into a bare Debian 12, which shows whether it names all that it needs.
set -euo pipefail
source tools/common.sh
./dev package
source tools/release/bare_debian.sh

cp build/packages/*.deb tools/first_use.sh "$system/tmp/"
as_newcomer '
  sudo apt-get install -qy --no-install-recommends /tmp/*.deb >/dev/null
  /tmp/first_use.sh regraft'
