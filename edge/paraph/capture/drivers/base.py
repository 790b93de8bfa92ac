"""What a camera's driver provides."""

from typing import Protocol

from paraph.arrays import Pixels

SETTLING_SECONDS = 1.0  # for a camera's automatic exposure, and its lens


class Driver(Protocol):
    def frame(self, *, to_judge: bool) -> Pixels:
        """Grey, or colour in OpenCV's order, exposed after the call began."""

    def close(self) -> None: ...
