"""Figures for Prometheus, in its text format. None is about any one customer."""

import bisect
import itertools
import threading
from collections.abc import Iterator

from paraph import __version__
from paraph.choices import DECISIONS
from paraph.device.health import Health

BUCKETS = (25, 50, 100, 250, 500, 1000, 2500)  # milliseconds; one more bucket holds the rest
OUTCOMES = (*DECISIONS, "error")


class Metrics:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._decisions = dict.fromkeys(OUTCOMES, 0)
        self._times = [0] * (len(BUCKETS) + 1)
        self._seconds = 0.0

    def count(self, decision: str, milliseconds: float | None = None) -> None:
        with self._lock:
            self._decisions[decision] += 1
            if milliseconds is not None:
                self._times[bisect.bisect_left(BUCKETS, milliseconds)] += 1
                self._seconds += milliseconds / 1000

    def text(self, health: Health) -> str:
        with self._lock:
            decisions = {f'{{decision="{name}"}}': count for name, count in self._decisions.items()}
            edges = [*(edge / 1000 for edge in BUCKETS), "+Inf"]
            totals = zip(edges, itertools.accumulate(self._times), strict=True)
            times = {f'_bucket{{le="{edge}"}}': float(total) for edge, total in totals}
            times |= {"_sum": self._seconds, "_count": sum(self._times)}
        gauges = {
            "writers": ("Writers that can be checked.", health.writers),
            "paired": ("1 if the box has a server.", health.sync is not None),
            "sync_age_seconds": ("Since the last whole sync.", health.sync and health.hours_unsynced * 3600),
            "backlog": ("Records and proposals not yet uploaded.", health.backlog),
            "disk_free_bytes": ("Free where the store is.", health.disk_free),
            "temperature_celsius": ("Of the processor.", health.temperature),
            "clock_trusted": ("1 if the clock is known to be right.", health.clock_trusted),
            "faults": ("Faults on the status page.", len(health.faults)),
        }
        families = [
            _family("info", "gauge", "The release.", {f'{{version="{__version__}"}}': 1}),
            _family("verifications_total", "counter", "Checks since the service started.", {**decisions}),
            _family("verification_seconds", "histogram", "From picture to verdict.", times),
            _family("fault", "gauge", "1 for each fault.", {f'{{code="{it.code}"}}': 1 for it in health.faults}),
            *(_family(name, "gauge", about, {"": it}) for name, (about, it) in gauges.items() if it is not None),
        ]
        return "".join(itertools.chain(*families))


def _family(name: str, kind: str, about: str, samples: dict[str, float]) -> Iterator[str]:
    yield f"# HELP paraph_{name} {about}\n# TYPE paraph_{name} {kind}\n"
    for suffix, value in samples.items():
        yield f"paraph_{name}{suffix} {value:.15g}\n"
