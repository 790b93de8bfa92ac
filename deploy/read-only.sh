#!/usr/bin/env bash
# Makes the system read-only from the next boot, so that no power cut can damage it, or writable again.
#
#   sudo read-only.sh on [PARTITION]
#   sudo read-only.sh off
#
# PARTITION is an empty ext4 file system, such as /dev/mmcblk0p3, to move Paraph's state to.
# It is needed the first time only. Nothing is formatted.
set -euo pipefail
# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
state=/var/lib/paraph files=$TOP/firmware_config/read-only

move_state_to() {
    [ "$(blkid -o value -s TYPE "$1")" = ext4 ] || fail "$1 holds no ext4 file system."
    ! findmnt --source "$1" >/dev/null || fail "$1 is in use."
    there=$(mktemp -d)
    mount "$1" "$there"
    trap 'umount "$there"; rmdir "$there"; live systemctl start paraph.service' EXIT
    [ -z "$(ls -A --ignore=lost+found "$there")" ] || fail "$1 is not empty."
    live systemctl stop paraph.service
    cp -a "$state/." "$there"
    sync --file-system "$there"
    diff -r --exclude=lost+found "$state" "$there"
    printf '\n%s\n' "$(sed "s/@UUID@/$(blkid -o value -s UUID "$1")/" "$files/fstab")" >>/etc/fstab
    sync /etc/fstab
    find "$state" -mindepth 1 -delete
    mount "$1" "$state"
    live systemctl daemon-reload
}

kernel_line() { sed -E 's/ ?overlayroot=[^ ]*//g' "$BOOT/cmdline.txt" | tr -d '\r\n'; }

case ${1:-} in on | off) ;; -h | --help) usage && exit ;; *) wrong_usage "say on or off." ;; esac
need_root
is_pi || fail "this is not a Raspberry Pi."
if [ "$1" = off ]; then
    kernel_line | write_boot cmdline.txt
    say "The system is writable after the next reboot."
    exit
fi

need_writable_root
findmnt --fstab --mountpoint "$state" >/dev/null || [ "${2:-}" ] ||
    fail "name a partition for $state, or every record would vanish at each reboot."
need_packages busybox overlayroot # without busybox, the boot goes on with a writable root
findmnt --fstab --mountpoint "$state" >/dev/null || move_state_to "$2"
install -m 644 "$files/paraph-boot-read-only.service" "$UNITS"
systemctl --quiet enable paraph-boot-read-only.service
# Without recurse=0 the overlay would cover the data partition too.
echo "$(kernel_line) $(cat "$files/cmdline.txt")" | write_boot cmdline.txt
say "The system is read-only after the next reboot."
