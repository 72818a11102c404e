#!/usr/bin/env bash
# first_use.sh PROGRAM: what a newcomer does with an installed Regraft, far from any checkout. It
# verifies one backport and finds it on the dashboard. Needs only bash and git.
set -euo pipefail
regraft=$(command -v "$1")
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME=$scratch GIT_CONFIG_NOSYSTEM=1
git config --global user.name "Test Maintainer"
git config --global user.email test@example.com

git init -q -b main project
cd project
cat >.regraft.toml <<'TOML'
[platform.host]
[suite.answer]
kind = "command"
run = "grep -qx 42 answer"
report = false
TOML
echo 41 >answer
git add .
git commit -qm "Start"
git branch release/1.0
echo 42 >answer
git commit -qam "Correct the answer"

"$regraft" --version
"$regraft" backport main --onto release/1.0

"$regraft" serve --listen 127.0.0.1:0 2>"$scratch/serve.log" &
server=$!
for _ in $(seq 300); do
  port=$(sed -n 's/.*127\.0\.0\.1:\([1-9][0-9]*\).*/\1/p' "$scratch/serve.log" | head -n 1)
  [[ -z $port ]] || break
  sleep 0.1
done
exec 3<>"/dev/tcp/127.0.0.1/$port"
printf 'GET /backports HTTP/1.1\r\nHost: 127.0.0.1:%s\r\nConnection: close\r\n\r\n' "$port" >&3
page=$(cat <&3)
[[ $page == *"Correct the answer"* ]] || {
  echo "the dashboard does not show the backport: $page" >&2
  exit 1
}
echo "The dashboard shows the backport."
