# shellcheck shell=bash disable=SC2154
# What a release puts outside its own folder.

add_user() {
    id "$1" &>/dev/null || useradd --system --user-group --shell /usr/sbin/nologin --home-dir "$2" "$1"
}

add_users() {
    add_user "$role" "$state"
    install -d -o "$role" -g "$role" -m 700 "$state"
    [ "$role" = paraph ] || return 0
    groupadd --system --force scanner
    usermod --append --groups video,scanner paraph
    if [ "$kiosk" = yes ]; then add_user paraph-kiosk /run/paraph-kiosk; fi
}

install_system_files() {
    local from=$prefix/current
    install -D -m 755 "$from/deploy/paraph.sh" /usr/local/bin/paraph
    install -m 644 "$from/deploy/systemd/$role.service" "$UNITS"
    if [ "$role" = paraph ]; then
        install -m 644 "$from"/deploy/systemd/paraph-{kiosk,pair}.service "$UNITS"
        (cd "$from/firmware_config" && find etc -type f -exec install -D -m 644 {} /{} \;)
        live udevadm control --reload || true
        live udevadm trigger --subsystem-match={dma_heap,video4linux,usb} || true
    fi
    live systemctl daemon-reload
}

install_boot_files() {
    local from=$prefix/current/firmware_config/boot
    write_boot paraph-board.txt <"$from/paraph-board.txt"
    if [ "$module" ] || [ ! -f "$BOOT/paraph-camera.txt" ]; then
        sed "/^dtoverlay/s/\$/$connector/" "$from/cameras/${module:-auto}.txt" | write_boot paraph-camera.txt
    fi
    [ -f "$BOOT/paraph-pair.txt" ] || write_boot paraph-pair.txt <"$from/paraph-pair.txt"
    grep -q '^# Paraph begins' "$BOOT/config.txt" ||
        printf '%s\n' "$(config_without_paraph)" '# Paraph begins' '[all]' 'include paraph-board.txt' \
            'include paraph-camera.txt' '# Paraph ends' | write_boot config.txt
}
