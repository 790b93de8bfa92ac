"""The notices that systemd expects of a Type=notify service. Without systemd, they go nowhere."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)


def watchdog_seconds() -> float | None:
    """How long systemd waits for a ping, where it waits for this process's."""
    microseconds, own = os.environ.get("WATCHDOG_USEC"), str(os.getpid())
    return int(microseconds) / 1e6 if microseconds and os.environ.get("WATCHDOG_PID", own) == own else None
