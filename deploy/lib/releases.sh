# shellcheck shell=bash disable=SC2154
# Each release is a virtual environment of its own in $prefix/releases, and `current` points at one.

# The same files and choices give the same name, so a second run builds nothing.
release_name() {
    local parts=(constraints.txt deploy firmware_config)
    if [ "$wheels" ]; then parts+=(wheels); else parts+=(pyproject.toml edge models); fi
    {
        echo "$extras $(/usr/bin/python3 -V)"
        (cd "$TOP" && find "${parts[@]}" -type f ! -name '*.pyc' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum)
    } | sha256sum | cut -c1-12
}

build_release() {
    local release=$1 from
    rm -rf "$release"
    if [ "$role" = paraph ]; then
        /usr/bin/python3 -m venv --system-site-packages "$release" # for apt's picamera2
        constraints_for "$suite" >"$release/constraints.txt"
    else
        /usr/bin/python3 -m venv "$release"
        cp "$TOP/constraints.txt" "$release"
    fi
    from=("$TOP$extras")
    if [ "$wheels" ]; then from=(--no-index --find-links "$wheels" "paraph$extras"); fi
    "$release/bin/pip" install --quiet --no-cache-dir --no-warn-conflicts --only-binary=:all: \
        --constraint "$release/constraints.txt" "${from[@]}"
    cp -r "$TOP/deploy" "$TOP/firmware_config" "$release"
    chmod -R u=rwX,go=rX "$release" # a bundle may have come by a FAT stick
    chmod 755 "$release"/deploy/*.sh
    sync --file-system "$release"
    echo "$extras" >"$release/complete"
}

point() {
    ln -sfn "$2" "$prefix/$1.new"
    mv -T "$prefix/$1.new" "$prefix/$1"
    sync "$prefix"
}

stores() { find . -type f \( -path './store.sqlite3*' -o -path './server/server.sqlite3*' \) "$@"; }

# A new release may rewrite the store in a form that the old one cannot read.
keep_store() {
    rm -rf "$kept"
    mkdir -m 700 "$kept"
    (cd "$state" && stores -exec cp -a --parents -t "$kept" {} +)
}

put_store_back() {
    (cd "$state" && stores -exec rm {} +)
    (cd "$kept" && stores -exec mv {} "$state/{}" \;)
}

remove_other_releases() {
    local release
    for release in "$prefix"/releases/*; do
        [ "$release" -ef "$prefix/current" ] || [ "$release" -ef "$prefix/previous" ] || rm -rf "$release"
    done
}
