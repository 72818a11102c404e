#!/bin/sh
# Deliberately flaky: fails half of the time, whatever the commit.
if [ "$(od -An -N1 -tu1 /dev/urandom)" -lt 128 ]; then
  echo "deliberately flaky: lost the coin toss"
  exit 1
fi
