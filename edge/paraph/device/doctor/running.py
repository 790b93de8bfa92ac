"""Whether the box is fit for a day's work: its records, server, clock and camera."""

import time
from collections.abc import Iterator
from pathlib import Path

from paraph.capture import faults
from paraph.capture.faults import CaptureError
from paraph.capture.source import open_source, picture_of
from paraph.device.box import Box
from paraph.device.doctor.findings import Finding, failed, ok, warning
from paraph.device.doctor.optics import slip_findings
from paraph.device.health import health_of
from paraph.device.home import sole_use
from paraph.device.sync.client import sync
from paraph.device.sync.state import sync_state
from paraph.errors import StoreError
from paraph.protocol.errors import SyncError

_KERNEL_LINE, _MOUNTS = Path("/proc/cmdline"), Path("/proc/mounts")
_REMEDIES = {
    faults.UNPLUGGED: "Check device under [capture] in settings.toml. Seat a Pi camera's ribbon with the power off.",
    faults.STALLED: "Seat the cable again. For a slow scanner, raise timeout under [capture] in settings.toml.",
    faults.DENIED: "The user needs the groups video and scanner, and the right to read a scan folder.",
    faults.BUSY: "Close any other program that uses it.",
}


def _records(box: Box) -> Iterator[Finding]:
    end, broken = box.audit.check()
    if broken:
        yield failed(broken[0], "Keep a copy with paraph backup; paraph audit check lists every fault.")
    else:
        yield ok(f"The audit trail is unbroken, up to record {end.sequence}.")


def _service(box: Box) -> Iterator[Finding]:
    try:
        with sole_use(box.home):
            found = warning("It is not running.", "Start it: sudo systemctl start paraph, or else paraph serve.")
    except StoreError:
        found = ok("It is running.")
    yield found


def _server(box: Box) -> Iterator[Finding]:
    if not (state := sync_state(box.database)):
        yield ok("This box is not paired, and works alone.")
        return
    try:
        sync(box.database)
    except SyncError as error:
        yield failed(error.message, error.remedy)
    else:
        yield ok(f"Synced with {state.server}, as {state.name}.")


def _clock(box: Box) -> Iterator[Finding]:
    now = time.strftime("%Y-%m-%d %H:%M %Z")
    if box.clock.trusted():
        yield ok(f"It is {now}.")
    else:
        remedy = "Checks go on, and their records are marked. Let the box reach a time server, or use timedatectl."
        yield warning(f"It says {now}, which no time server and no Paraph server has confirmed.", remedy)


def _board(box: Box) -> Iterator[Finding]:
    health = health_of(box)
    # The server's check and the clock's have spoken of their own faults.
    found = [fault for fault in health.faults if fault.code != "clock" and fault != (health.sync and health.sync.fault)]
    yield from (warning(fault.message, fault.remedy) for fault in found)
    overlaid = _KERNEL_LINE.exists() and "overlayroot=tmpfs" in _KERNEL_LINE.read_text()
    if overlaid and _is_in_memory(box.home):
        yield failed(f"{box.home} is on the read-only root: each reboot erases it.", "Give it a data partition.")
    elif overlaid and not _is_in_memory(Path("/")):
        yield warning("The root was to be read-only, and is not.", "Run sudo update-initramfs -u, and reboot.")
    elif not found:
        heat = "" if health.temperature is None else f" The processor is at {health.temperature:.0f} °C."
        yield ok(f"{health.disk_free / 1e9:.1f} GB of disk is free.{heat}")


def _is_in_memory(folder: Path) -> bool:
    kinds = {place: kind for _, place, kind, *_ in map(str.split, _MOUNTS.read_text().splitlines())}
    folder = folder.resolve()
    return next(kinds[str(place)] for place in (folder, *folder.parents) if str(place) in kinds) == "overlay"


def _capture(box: Box) -> Iterator[Finding]:
    if not (source := open_source(box.settings.capture, box.home)):
        yield warning(
            "No camera or scanner is set up.", "Files can be checked. For paper, see [capture] in settings.toml."
        )
        return
    try:
        with source:
            picture = picture_of(source.capture(), page=1)
    except CaptureError as error:
        yield failed(str(error), _REMEDIES.get(error.reason, ""))
        return
    yield ok(f"The {source.name} gave {picture.image.width} x {picture.image.height} pixels.")
    yield from slip_findings(picture, scanned=not source.has_preview)


CHECKS = {
    "records": _records,
    "service": _service,
    "server": _server,
    "clock": _clock,
    "board": _board,
    "capture": _capture,
}
