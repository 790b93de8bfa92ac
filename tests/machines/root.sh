#!/usr/bin/env bash
# Makes a scratch Debian system in a folder, or runs a command in one, with no network but its own loopback.
#   root.sh make FOLDER SUITE ARCHITECTURE [PACKAGE,...]
#   root.sh run FOLDER COMMAND...
# It needs root, mmdebstrap and iproute2.
# Emulation is registered, and everything is mounted, in private namespaces: the host is left as it was.
set -euo pipefail

if [ -z "${PARAPH_NAMESPACE:-}" ]; then
    # Packages hand files to their own users, so every ID is mapped, which only a process outside can do.
    PARAPH_NAMESPACE=1 unshare --user --mount \
        bash -c 'until grep -q . /proc/self/uid_map; do sleep 0.02; done; exec bash "$@"' - "$0" "$@" <&0 &
    while [ "$(readlink /proc/$!/ns/user)" = "$(readlink /proc/$$/ns/user)" ]; do sleep 0.02; done
    echo "0 0 65536" >/proc/$!/gid_map
    echo "0 0 65536" >/proc/$!/uid_map
    wait $!
    exit
fi

# shellcheck disable=SC2016
mirror() { apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1; }

# Bookworm's own qemu crashes as onnxruntime is imported.
qemu=${PARAPH_MACHINES:?name a folder to keep systems in}/qemu
[ -d "$qemu" ] || mmdebstrap --quiet --mode=root --variant=extract --include=qemu-user trixie "$qemu" "$(mirror)"
mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc
sed "s|:/usr|:$qemu/usr|" "$qemu/usr/share/qemu/binfmt.d/qemu-aarch64.conf" >/proc/sys/fs/binfmt_misc/register
export QEMU_CPU=cortex-a72 # a Raspberry Pi 4's

action=$1 root=$2
shift 2
case $action in
make)
    unshare --pid --fork --mount-proc mmdebstrap --quiet --mode=root --skip=check/qemu,chroot/mount/sys --variant=apt --arch="$2" ${3:+--include="$3"} \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' "$1" "$root" "$(mirror)"
    ;;
run)
    for folder in dev sys; do mount --rbind /$folder "$root/$folder"; done
    exec unshare --net --pid --fork --kill-child --mount-proc="$root/proc" sh -c 'ip link set lo up && exec "$@"' - chroot "$root" \
        env -i QEMU_CPU=$QEMU_CPU PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 "$@"
    ;;
esac
