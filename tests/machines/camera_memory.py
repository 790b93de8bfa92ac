"""Run on an installed box: the peak memory of the service and its camera's process, while previewing and checking."""

import json
import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

ADDRESS = "http://127.0.0.1:8417"


def megabytes(field, file, pid):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())[1]) * 1.024e-3


def preview():
    while not done.wait(0.1):
        urlopen(f"{ADDRESS}/preview.jpg").read()


def watch():
    while not done.wait(0.005):
        together.append(sum(megabytes("Pss", "smaps_rollup", pid) for pid in pids))


# As after a boot. Libraries that were just written lie in the cache in huge pages, which are then mapped whole.
os.sync()
for library in Path("/opt/paraph/current/").resolve().rglob("*.so*"):
    with library.open("rb") as opened:
        os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

service = subprocess.Popen(["/opt/paraph/current/bin/paraph", "serve"], stdout=subprocess.DEVNULL)
try:
    for _ in range(300):
        time.sleep(0.2)
        with suppress(OSError):
            urlopen(f"{ADDRESS}/preview.jpg").read()
            break
    pids = [
        service.pid,
        *" ".join(file.read_text() for file in Path(f"/proc/{service.pid}/task").glob("*/children")).split(),
    ]
    done, together = threading.Event(), []
    threads = [threading.Thread(target=job, daemon=True) for job in (preview, watch)]
    for thread in threads:
        thread.start()
    decisions = [
        json.load(urlopen(f"{ADDRESS}/api/v1/verify", b"writer=00417&capture=true"))["decision"] for _ in range(30)
    ]
    done.set()
    for thread in threads:
        thread.join()
    each = [round(megabytes("VmHWM", "status", pid)) for pid in pids]
    print(json.dumps({"decisions": sorted(set(decisions)), "peak_rss_of_each": each, "peak_pss": round(max(together))}))
finally:
    service.terminate()
    service.wait()
