#!/usr/bin/env bash
# Pairs the box with the token in paraph-pair.txt on the boot partition, if there is one.
set -euo pipefail
# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

# Notepad may have added a byte-order mark, or saved it as UTF-16.
token=$(head -c 65536 "$BOOT/paraph-pair.txt" | LC_ALL=C tr -cd '[:graph:]\n' | sed '/^#/d')
[ "${token//$'\n'/}" ] || exit 0

status=0
outcome=$(paraph pair - <<<"$token" 2>&1) || status=$?
echo "$outcome"
write_boot paraph-pair.log <<<"$outcome"
if [[ $outcome == *"keeps trying"* ]]; then exit 75; fi
if [[ $status = 0 || $outcome == *"already paired"* ]]; then
    write_boot paraph-pair.txt <"$TOP/firmware_config/boot/paraph-pair.txt"
fi
exit $status
