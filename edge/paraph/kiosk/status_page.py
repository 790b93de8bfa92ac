"""How the box is doing: a page for people, /healthz and /metrics for programs."""

import bisect
import platform
import statistics
import time
from collections import Counter
from datetime import datetime
from typing import Any

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from paraph import __version__
from paraph.device import database
from paraph.device.health import in_words
from paraph.errors import StoreError
from paraph.kiosk.metrics import BUCKETS
from paraph.kiosk.service import service

routes = Blueprint("status", __name__)

_CANNOT_WORK = {"store_failed", "stuck"}


def _today() -> dict[str, Any]:
    box = service().box
    midnight = datetime.fromtimestamp(box.clock.now()).replace(hour=0, minute=0, second=0, microsecond=0)
    hours: list[Counter[str]] = [Counter() for _ in range(24)]
    buckets, times = [0] * (len(BUCKETS) + 1), []
    for moment, decision, milliseconds in box.audit.verdicts_since(midnight.timestamp()):
        hours[time.localtime(moment).tm_hour][decision] += 1
        buckets[bisect.bisect_left(BUCKETS, milliseconds)] += 1
        times.append(milliseconds)
    labels = [*(f"≤{edge}" for edge in BUCKETS), "more"]
    return {
        "hours": hours,
        "busiest": max(hour.total() for hour in hours),
        "totals": sum(hours, Counter[str]()),
        "times": dict(zip(labels, buckets, strict=True)),
        "median": statistics.median(times) if times else None,
        "slowest": max(times, default=None),
    }


@routes.get("/status")
def page() -> str:
    health = service().health()
    return render_template(
        "status.html",
        health=health,
        source=service().source,
        risk=service().box.risk,
        unsynced=in_words(health.hours_unsynced),
        now=time.strftime("%-d %b %Y, %H:%M %Z"),
        versions={"Paraph": __version__, "Store": f"format {database.FORMAT}", "Python": platform.python_version()},
        **_today(),
    )


@routes.get("/healthz")
def healthz() -> ResponseReturnValue:
    try:
        faults = [fault.code for fault in service().health().faults]
    except StoreError:
        faults = ["store_failed"]
    if _CANNOT_WORK.intersection(faults):
        return {"status": "failed", "faults": faults}, 503
    return {"status": "degraded" if faults else "ok", "faults": faults}


@routes.get("/metrics")
def metrics() -> Response:
    return Response(service().metrics.text(service().health()), content_type="text/plain; version=0.0.4; charset=utf-8")
