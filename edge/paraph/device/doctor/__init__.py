"""Checks of a box, each of which says how to mend what it finds."""

from collections.abc import Iterator
from functools import partial

from paraph.device.box import Box
from paraph.device.doctor import running, software
from paraph.device.doctor.findings import Finding, examined, failed
from paraph.errors import ParaphError, SettingsError


def examine(home: str | None, *, only_software: bool = False) -> Iterator[Finding]:
    """`only_software` leaves out all that an upgrade cannot be blamed for: devices, network and past records."""
    try:
        box = Box(home)
    except SettingsError as error:
        yield failed(str(error), "Correct the file, or delete it to get the defaults.")._replace(check="settings")
        return
    except ParaphError as error:
        yield failed(str(error), software.RESTORE)._replace(check="store")
        return
    checks = software.CHECKS if only_software else software.CHECKS | running.CHECKS
    with box:
        for name, check in checks.items():
            yield from examined(name, partial(check, box))
