#!/usr/bin/env bash
# The survival tests in their long form: 70 kills in each that kills at random.
set -euo pipefail
source tools/common.sh

build regraft
REGRAFT_KILLS=70 end_to_end --dist load -k survival
