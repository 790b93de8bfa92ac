import os
import time

import numpy as np
import pytest

from paraph.capture.faults import CaptureError
from tests.capture.support import fault_of, grey, only, page
from tests.support import encoded

pytestmark = only("folder")
OLD, NEW = encoded(page(1), "BMP"), encoded(page(2), "BMP")


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_nothing_is_read_twice_and_nothing_is_removed(rig):
    rig.capture()
    assert fault_of(rig.another(timeout=0.4).capture) == "no_scan"
    assert len(list(rig.folder.iterdir())) == 1


def test_a_half_written_file_is_waited_for(rig):
    def slowly():
        append(rig.folder / "scan.bmp", NEW[:9000])
        time.sleep(0.3)
        append(rig.folder / "scan.bmp", NEW[9000:])

    assert np.array_equal(grey(rig.capture(slowly)), page(2))


def test_a_file_that_stays_damaged_is_named(rig):
    with pytest.raises(CaptureError, match=r"scan\.bmp cannot be read"):
        rig.capture(lambda: append(rig.folder / "scan.bmp", NEW[:9000]))


@pytest.mark.parametrize(
    "begun", [b"", OLD[:9000], OLD[:9000].ljust(len(OLD), b"\0"), OLD], ids=["empty", "part", "sized", "whole"]
)
def test_a_scan_begun_for_the_last_customer_is_not_taken(rig, begun):
    rig.source = rig.another(timeout=0.5)
    append(rig.folder / "scan.part", begun)

    def finish():
        with (rig.folder / "scan.part").open("r+b") as file:
            file.write(OLD)
        os.utime(rig.folder / "scan.part", (2, 2))
        (rig.folder / "scan.part").rename(rig.folder / "scan.bmp")

    assert fault_of(lambda: rig.capture(finish)) == "no_scan"


def test_a_machine_may_write_each_scan_over_the_last_and_have_a_wrong_clock(rig):
    append(rig.folder / "SCAN.BMP", OLD)

    def overwrite():
        (rig.folder / "SCAN.BMP").write_bytes(NEW)
        os.utime(rig.folder / "SCAN.BMP", (1, 1))

    assert np.array_equal(grey(rig.capture(overwrite)), page(2))


def test_a_machines_other_files_are_passed_over(rig):
    def scan():
        for name in ("scan.xml", "._scan.bmp", "Thumbs.db"):
            append(rig.folder / name, b"not a picture")
        append(rig.folder / "scan.bmp", NEW)

    assert rig.capture(scan).name.endswith("/scan.bmp")


def test_two_scans_at_once_are_not_chosen_between(rig):
    def both():
        append(rig.folder / "1.bmp", OLD[:10])
        append(rig.folder / "2.bmp", NEW)
        append(rig.folder / "1.bmp", OLD[10:])

    assert fault_of(lambda: rig.capture(both)) == "several_scans"
