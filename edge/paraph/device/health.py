"""How the box stands, with a remedy for each fault. Nothing here names a customer."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from paraph.device.box import Box
from paraph.device.proposals import Proposals
from paraph.device.sync.state import Fault, SyncState, sync_state

_THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")
_HOT = 80  # degrees Celsius, at which a Raspberry Pi slows down
_LOW_DISK = 200 * 2**20
_RECONNECT = "Check the network and the server, then run paraph sync."


class Health(NamedTuple):
    writers: int
    sync: SyncState | None
    hours_unsynced: float
    backlog: int  # records and proposals that the server lacks; 0 where there is none
    disk_free: int
    disk_total: int
    temperature: float | None
    clock_trusted: bool
    faults: list[Fault]


def hours_unsynced(box: Box) -> float:
    """0 on a box with no server. Until its first whole sync, a paired box counts from its pairing."""
    state = sync_state(box.database)
    return 0 if state is None else box.clock.age(state.synced_at or state.paired_at) / 3600


def in_words(hours: float) -> str:
    count, unit = (hours * 60, "minute") if hours < 2 else (hours, "hour") if hours < 48 else (hours / 24, "day")
    return f"{int(count)} {unit}{'s' * (int(count) != 1)}"


def staleness(box: Box) -> Fault | None:
    hours, limits = hours_unsynced(box), box.settings.sync
    message = f"This box has not synced for {in_words(hours)}"
    if hours > limits.review_hours:
        return Fault("box_stale", f"{message}, so every check goes to review.", _RECONNECT)
    if hours > limits.warn_hours:
        return Fault("sync_late", f"{message}, and may not know of new customers or suspensions.", _RECONNECT)
    return None


def health_of(box: Box) -> Health:
    with box.database.reading() as connection:
        writers = connection.execute("SELECT count(DISTINCT id) FROM writers").fetchone()[0]
    state, disk = sync_state(box.database), shutil.disk_usage(box.home)
    health = Health(
        writers=writers,
        sync=state,
        hours_unsynced=hours_unsynced(box),
        backlog=box.audit.backlog() + Proposals(box.database).backlog() if state else 0,
        disk_free=disk.free,
        disk_total=disk.total,
        temperature=_temperature(),
        clock_trusted=box.clock.trusted(),
        faults=[fault for fault in (staleness(box), state and state.fault) if fault],
    )
    health.faults.extend(_faults_in(health))
    return health


def _faults_in(health: Health) -> Iterator[Fault]:
    if health.disk_free < _LOW_DISK:
        message = f"Only {health.disk_free >> 20} MB of disk is free. When it is full, nothing can be checked."
        yield Fault("disk_low", message, "Free some space, or lower picture_days under [audit] in settings.toml.")
    if health.temperature is not None and health.temperature >= _HOT:
        message = f"The processor is at {health.temperature:.0f} °C, and slows down."
        yield Fault("hot", message, "Clear the vents, or fit a fan or a heat sink.")
    # A box with no network has nothing to check its clock against, which is no fault.
    if health.sync and health.sync.synced_at and not health.sync.fault and not health.clock_trusted:
        message = "The clock has not been seen to agree with the server's. Records are marked so."
        yield Fault("clock", message, "Let the box reach a time server, or set the time with timedatectl.")


def _temperature() -> float | None:
    try:
        return int(_THERMOMETER.read_text()) / 1000
    except (OSError, ValueError):
        return None
