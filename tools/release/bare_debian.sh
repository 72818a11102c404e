# shellcheck shell=bash
# Makes a bare Debian 12 in $system, with the ordinary user `newcomer`, who has sudo. Sourced.

((EUID == 0)) || fail "this trial makes a chroot, so it must run as root"
system=$(mktemp -d /var/tmp/regraft-debian.XXXXXX)
trap 'rm -rf --one-file-system "$system"' EXIT
chmod 755 "$system"
say "Making a bare Debian 12"
debootstrap --variant=minbase --include=sudo bookworm "$system" >/dev/null
cp /etc/hosts "$system/etc/hosts"
printf '#!/bin/sh\nexit 101\n' >"$system/usr/sbin/policy-rc.d" # Packages start no daemons.
chmod +x "$system/usr/sbin/policy-rc.d"
chroot "$system" useradd --create-home newcomer
echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/newcomer"

# as_newcomer SCRIPT. The mounts live in a namespace of their own and end with the script. The root
# is pivoted, since a plain chroot may not make the namespaces that the sandbox needs.
as_newcomer() {
  # shellcheck disable=SC2016
  unshare --mount --propagation private bash -euc '
    mount --bind "$1" "$1" && cd "$1"
    mount -t proc proc proc && mount --rbind /dev dev
    pivot_root . mnt && cd / && umount --lazy mnt
    exec env -i LANG=C.UTF-8 /usr/bin/su --login newcomer --shell /bin/bash --command "set -e; $2"
  ' bash "$system" "$1"
}
