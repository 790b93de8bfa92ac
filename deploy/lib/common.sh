# shellcheck shell=bash disable=SC2034
# What the scripts in deploy/ share.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P) # a checkout, a bundle or a release
BOOT=${PARAPH_BOOT:-/boot/firmware}
UNITS=/etc/systemd/system

say() { echo "==> $*"; }

fail() {
    echo "Error: $*" >&2
    exit 1
}

# The comment at the top of the script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }

wrong_usage() {
    usage >&2
    printf '\nError: %s\n' "$*" >&2
    exit 2
}

need_root() { [ "$(id -u)" = 0 ] || fail "run this with sudo."; }

need_writable_root() {
    ! grep -qw overlayroot=tmpfs /proc/cmdline ||
        fail "the root is read-only, and a change would vanish. Run sudo /opt/paraph/current/deploy/read-only.sh off, and reboot."
}

# False while an image is being prepared in a chroot.
systemd_runs() { [ -d /run/systemd/system ]; }

live() { if systemd_runs; then "$@"; fi; }

is_pi() { [ -f "$BOOT/config.txt" ]; }

# Replaces a file on the boot partition with standard input: whole or not at all, and only if it differs.
write_boot() {
    local content read_only=
    content=$(cat)
    if [ -f "$BOOT/$1" ] && cmp -s "$BOOT/$1" - <<<"$content"; then return; fi
    if findmnt --mountpoint "$BOOT" --options ro >/dev/null; then read_only=yes && mount -o remount,rw "$BOOT"; fi
    cat >"$BOOT/$1.new" <<<"$content"
    sync "$BOOT/$1.new"
    mv "$BOOT/$1.new" "$BOOT/$1"
    sync --file-system "$BOOT"
    if [ "$read_only" ]; then mount -o remount,ro "$BOOT"; fi
}

config_without_paraph() { sed '/^# Paraph begins/,/^# Paraph ends/d' "$BOOT/config.txt"; }

need_packages() {
    local package missing=()
    for package; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    say "Installing ${missing[*]}"
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "apt could not install ${missing[*]}. A box with no network needs them in its image."
}

# The project's pinned versions, with those that this release of the OS dictates in their place.
constraints_for() {
    cat "$TOP/deploy/constraints/$1.txt" "$TOP/constraints.txt" | awk -F== '/^[^#]/ && !seen[tolower($1)]++'
}
