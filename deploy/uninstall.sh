#!/usr/bin/env bash
# Removes Paraph. Its writers, audit trail and settings stay, for a later install, unless they are to be erased.
#
#   sudo /opt/paraph/current/deploy/uninstall.sh [--erase]
#   sudo /opt/paraph-server/current/deploy/uninstall.sh [--erase]
#
# From a checkout, --server chooses the server.
set -euo pipefail
# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

role=paraph erase=
if [[ $TOP == /opt/paraph-server/* ]]; then role=paraph-server; fi
for option; do
    case $option in
    --erase) erase=yes ;;
    --server) role=paraph-server ;;
    -h | --help) usage && exit ;;
    *) wrong_usage "there is no option $option." ;;
    esac
done
need_root
need_writable_root

units=("$role")
if [ "$role" = paraph ]; then units=(paraph-kiosk paraph-pair paraph-boot-read-only paraph); fi
for unit in "${units[@]}"; do
    [ -f "$UNITS/$unit.service" ] || continue
    live systemctl stop "$unit.service"
    systemctl --quiet disable "$unit.service"
    rm "$UNITS/$unit.service"
done
live systemctl daemon-reload

if [ "$role" = paraph ]; then
    (cd "$TOP/firmware_config" && find etc -type f -exec rm -f /{} \;)
    if id paraph-kiosk &>/dev/null; then userdel --force paraph-kiosk; fi
    if is_pi; then
        config_without_paraph | write_boot config.txt
        rm -f "$BOOT"/paraph-{board.txt,camera.txt,pair.txt,pair.log}
    fi
fi
rm -rf "/opt/${role:?}"
[ -e /opt/paraph ] || [ -e /opt/paraph-server ] || rm -f /usr/local/bin/paraph

if [ "$erase" ]; then
    if [ -d "/var/lib/$role" ]; then find "/var/lib/$role" -mindepth 1 -delete; fi
    mountpoint -q "/var/lib/$role" || rm -rf "/var/lib/${role:?}"
    if id "$role" &>/dev/null; then userdel "$role"; fi
    say "Paraph is removed, and its state erased."
else
    say "Paraph is removed. Its state is still in /var/lib/$role."
fi
