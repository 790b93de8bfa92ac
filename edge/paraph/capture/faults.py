"""What can go wrong with a camera or scanner, in words for the clerk."""

from paraph.errors import ParaphError
from paraph.reasons import Reason

NOT_SET_UP = Reason("no_source", "No camera or scanner is set up. Choose one under [capture] in settings.toml.")
UNPLUGGED = Reason("unplugged", "The camera or scanner cannot be found. Check its cable and its power.")
BUSY = Reason("busy", "The camera or scanner is busy. Wait a moment and try again.")
JAMMED = Reason("jammed", "The paper is jammed. Clear the scanner and try again.")
NO_PAPER = Reason("no_paper", "There is no paper. Put the signed paper in the scanner and try again.")
COVER_OPEN = Reason("cover_open", "The scanner's cover is open. Close it and try again.")
STALLED = Reason("stalled", "The camera or scanner did not answer in time. Check its cable and try again.")
NO_SCAN = Reason("no_scan", "No scan arrived. Start the check first, and then scan the paper.")
SEVERAL_SCANS = Reason("several_scans", "Several scans arrived at once. Start again and scan one paper.")
DENIED = Reason("denied", "This user may not use the camera or scanner. Run paraph doctor.")
FAILED = Reason("capture_failed", "The camera or scanner gave no whole picture. Try again.")


class CaptureError(ParaphError):
    """No picture was taken. `reason` is one of the faults above, and `detail` is what the driver said."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(f"{reason} ({detail})" if detail else str(reason))
        self.reason, self.detail = reason, detail
