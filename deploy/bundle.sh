#!/usr/bin/env bash
# Makes a folder from which a box with no network is installed. Run it in a checkout, on any Linux with pip.
#
#   deploy/bundle.sh [--server] FOLDER bookworm|trixie [aarch64|x86_64]
#
# --server adds the server's libraries to the counter's.
# Then, on the box: sudo bash FOLDER/deploy/install.sh
set -euo pipefail
# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

server=
if [ "${1:-}" = --server ]; then server=yes && shift; fi
folder=${1:-} machine=${3:-aarch64}
case ${2:-} in
bookworm) python=3.11 ;;
trixie) python=3.13 ;;
*) wrong_usage "name a folder, and bookworm or trixie." ;;
esac
[ ! -e "$folder" ] || fail "$folder exists already."

pip=("${PYTHON:-python3}" -m pip --quiet)
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
"${pip[@]}" wheel --no-deps --wheel-dir "$work/wheels" "$TOP"
wheel=("$work"/wheels/paraph-*.whl)
platforms=()
for platform in manylinux2014 manylinux_2_{24,26,27,28,34}; do platforms+=(--platform "${platform}_$machine"); done
download=("${pip[@]}" download --dest "$work/wheels" --only-binary=:all: --python-version "$python" "${platforms[@]}")
"${download[@]}" --constraint <(constraints_for "$2") "${wheel[0]}[heic]"
if [ "$server" ]; then "${download[@]}" --constraint "$TOP/constraints.txt" "${wheel[0]}[server]"; fi
cp -r "$TOP"/{constraints.txt,deploy,firmware_config} "$work"
chmod 755 "$work"
mv "$work" "$folder"
say "The bundle is in $folder."
