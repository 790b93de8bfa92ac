#!/usr/bin/env bash
# Installed as /usr/local/bin/paraph. Runs a command as the service's user, on the service's state.
set -euo pipefail

role=paraph
if [ "${1:-}" = server ] || [ ! -e /opt/paraph/current ]; then role=paraph-server; fi
[ -e "/opt/$role/current" ] || role=paraph
program=/opt/$role/current/bin/paraph state=/var/lib/$role

# These need none of the service's state, and so run as whoever typed them.
[[ ! ${PARAPH_HOME:-} && ! ${1:---help} =~ ^(--version|slip|demo|bench|evaluate|train)$ ]] || exec "$program" "$@"
for word in "${@:---help}"; do
    [[ ! $word =~ ^(-h|--help|--home|--home=.*)$ ]] || exec "$program" "$@"
done

[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
if findmnt --fstab --mountpoint "$state" >/dev/null && ! mountpoint -q "$state"; then
    echo "Error: the data partition is not mounted at $state." >&2
    exit 1
fi

as_service=(setpriv --reuid "$role" --regid "$role" --init-groups --no-new-privs)
environment=(env "PARAPH_HOME=$state" "HOME=$state")
if [ "$1" = doctor ]; then # it must meet the same refusals as the service
    cd / && exec "${as_service[@]}" "${environment[@]}" "$program" "$@"
fi

# The command may read and write the operator's own files, and those that it makes become the operator's.
new=()
for word in "${@:2}"; do
    path=${word#--*=}
    [[ $word == - || $path == -* || -e $path || $(realpath -m -- "${path:-/}") == "$state"/* ]] || new+=("$path")
done
status=0
"${as_service[@]}" --inh-caps +dac_override --ambient-caps +dac_override "${environment[@]}" "$program" "$@" || status=$?
for path in "${new[@]}"; do
    if [ -e "$path" ]; then chown -hR --from="$role" "${SUDO_UID:-0}:${SUDO_GID:-0}" -- "$path" || true; fi
done
exit $status
