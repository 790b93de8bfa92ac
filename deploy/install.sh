#!/usr/bin/env bash
# Installs or upgrades Paraph on 64-bit Raspberry Pi OS or Debian, Bookworm or Trixie. Safe to run again.
#
#   sudo deploy/install.sh [OPTION...]
#
#   --source KIND    picamera (a Pi's default), usb, scanner, folder or none
#   --device NAME    which camera, the scanner's name, or the folder
#   --module SENSOR  a Pi camera that is not found by itself: imx708, imx219, imx477, imx296, ov5647, or auto
#   --cam0           that module is on a Pi 5's connector 0
#   --token TOKEN    pair with a server
#   --kiosk          show the counter page on this box's screen (the default on a Pi with no desktop)
#   --no-kiosk       do not
#   --heic           also read HEIC pictures, with a library under the GPL
#   --server         install the enrolment server, not a counter
#
# An upgrade keeps the earlier choices. In a bundle made by bundle.sh, pip uses no network.
set -euo pipefail
umask 022
# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=lib/releases.sh
. "$(dirname "$0")/lib/releases.sh"
# shellcheck source=lib/system.sh
. "$(dirname "$0")/lib/system.sh"

role=paraph source='' device='' module='' connector='' token='' kiosk='' heic=''
while [ $# != 0 ]; do
    if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
    case $1 in
    --source | --device | --module | --token)
        [ "${2:-}" ] || wrong_usage "$1 needs a value."
        printf -v "${1#--}" %s "$2"
        shift
        ;;
    --cam0) connector=,cam0 ;;
    --kiosk) kiosk=yes ;;
    --no-kiosk) kiosk=no ;;
    --heic) heic=heic ;;
    --server) role=paraph-server ;;
    -h | --help) usage && exit ;;
    *) wrong_usage "there is no option $1." ;;
    esac
    shift
done
[[ $source =~ ^(picamera|usb|scanner|folder|none|)$ ]] || wrong_usage "there is no source $source."
[[ $device || ! $source =~ scanner|folder ]] || wrong_usage "--source $source needs --device."
[[ $source || ! $device ]] || wrong_usage "--device needs --source."
[[ ! $module || -f $TOP/firmware_config/boot/cameras/$module.txt ]] || wrong_usage "there is no module $module."
[[ ${module#auto} || ! $connector ]] || wrong_usage "--cam0 needs --module with a sensor."
[[ $role = paraph || ! $source$module$token$kiosk ]] || wrong_usage "a server has no camera, screen or token."

need_root
need_writable_root
# shellcheck source=/dev/null
suite=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
[ -f "$TOP/deploy/constraints/$suite.txt" ] || fail "this system is neither Bookworm nor Trixie."
[[ $(dpkg --print-architecture) == *64 ]] || fail "this is a 32-bit system, and Paraph's libraries need the 64-bit one."
[ -d "$TOP/wheels" ] || [ -f "$TOP/pyproject.toml" ] || fail "run install.sh from a checkout or a bundle."

prefix=/opt/$role state=/var/lib/$role
kept=$state/before-upgrade
wheels=$([ ! -d "$TOP/wheels" ] || echo "$TOP/wheels")
! findmnt --fstab --mountpoint "$state" >/dev/null || mountpoint -q "$state" || fail "$state is not mounted."
mkdir -p "$prefix/releases"
exec 9>"$prefix/install.lock"
flock --nonblock 9 || fail "the installer is already running."

earlier=$(readlink -e "$prefix/current" || true)
if [ "$earlier" ] && grep -q heic "$earlier/complete"; then heic=heic; fi
if [ "$role" = paraph ]; then extras=${heic:+[heic]}; else extras="[server${heic:+,heic}]"; fi
if [ "$role" = paraph ] && [ ! "$earlier" ] && is_pi; then
    [ -f "$state/settings.toml" ] || source=${source:-picamera}
    [ -e "$UNITS/display-manager.service" ] || kiosk=${kiosk:-yes}
fi

packages=(passwd python3-venv)
if [ "$source" = picamera ]; then packages+=(python3-picamera2); fi
if [ "$source" = scanner ]; then packages+=(sane-utils); fi
if [ "$kiosk" = yes ]; then packages+=(cage chromium fonts-dejavu-core libpam-systemd); fi
need_packages "${packages[@]}"
add_users

as_service() { (cd / && setpriv --reuid "$role" --regid "$role" --init-groups --reset-env env PARAPH_HOME="$state" "$@"); }

# A server has nothing to start until `paraph server init` has run.
can_start() { [ "$role" = paraph ] || [ -e "$state/server/server.json" ]; }

start() { if can_start; then live systemctl restart "$role.service" 9>&-; fi; }

passes_its_check() {
    if [ "$role" = paraph ]; then
        as_service "$prefix/current/bin/paraph" doctor --software
    else
        as_service "$prefix/current/bin/paraph" demo >/dev/null
    fi
}

# However the installer ends, the box is left on a release that works.
fall_back() {
    trap - EXIT
    if [ "$switched" ]; then
        live systemctl stop "$role.service" || true
        put_store_back
        if [ "$earlier" ]; then point current "$earlier" && install_system_files; else rm "$prefix/current"; fi
    fi
    rm -rf "$kept"
    remove_other_releases
    [ "$earlier" ] || fail "Paraph was not installed, for the reason above."
    live systemctl start "$role.service" || true
    fail "the new release was not put in place, for the reason above. The earlier one is still in use."
}

release=$prefix/releases/$(release_name)
if [ "$release" != "$earlier" ]; then
    switched=
    trap fall_back EXIT
    say "Building the release"
    [ -f "$release/complete" ] || build_release "$release"
    if [ "$earlier" ]; then live systemctl stop "$role.service"; fi
    keep_store
    switched=yes
    point current "$release"
    install_system_files
    say "Checking it"
    passes_its_check
    start
    trap - EXIT
    if [ "$earlier" ]; then point previous "$earlier"; fi
else
    say "This release is in place already"
    install_system_files
fi
rm -rf "$kept" # it would outlive a writer's erasure
remove_other_releases
systemctl --quiet enable "$role.service"

if [ "$role" != paraph ]; then
    if can_start; then live systemctl start paraph-server.service; else
        say "Next: sudo paraph server init --url https://HOST:PORT, then sudo systemctl start paraph-server"
    fi
    say "The server is installed."
    exit
fi

if [ "$source" ]; then
    as_service "$prefix/current/bin/python" "$prefix/current/deploy/lib/choose_source.py" "$source" "$device"
    start
fi
live systemctl start paraph.service
if is_pi; then install_boot_files; fi
systemctl --quiet enable paraph-pair.service
if [ "$kiosk" = yes ]; then systemctl --quiet enable paraph-kiosk.service; fi
if [ "$kiosk" = no ]; then systemctl --quiet disable paraph-kiosk.service && live systemctl stop paraph-kiosk.service; fi
if [ "$release" != "$earlier" ]; then live systemctl try-restart paraph-kiosk.service; fi
if [ "$token" ]; then
    paired=$(as_service "$prefix/current/bin/paraph" pair - <<<"$token" 2>&1) ||
        [[ $paired == *"already paired"* ]] || fail "Paraph is installed, but not paired. ${paired#Error: }"
    say "${paired#Error: }"
fi
say "Paraph is installed. Reboot, lay a printed slip under the camera, and run: sudo paraph doctor"
