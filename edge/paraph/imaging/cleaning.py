"""From a picture of one signature to its clean ink."""

from functools import cached_property

import cv2
import numpy as np

from paraph import reasons
from paraph.imaging.ink import darkness_of, ink_floor, paper_of
from paraph.imaging.paper import is_light_on_dark, table_in, without_grain
from paraph.imaging.picture import Bounds, Picture
from paraph.imaging.quality import fault_of
from paraph.imaging.rules import Rule, erase, rules_across
from paraph.imaging.signature import Signature
from paraph.imaging.stamps import without_stamp
from paraph.imaging.writing import Writing, writing_in
from paraph.reasons import Reason


class Page:
    """A picture's darkness, with the light evened out and the table, rules and any stamp taken away.

    With a `core`, the picture is of a box that is known to be there.
    """

    def __init__(self, picture: Picture, core: Bounds | None = None) -> None:
        self._core = core
        inverted = is_light_on_dark(picture.grey)
        self._colour = None if inverted or picture.image.mode == "L" else picture
        self._grey = without_grain(~picture.grey if inverted else picture.grey)
        self._paper = paper_of(self._grey)
        darkness = darkness_of(self._grey, self._paper)
        if core is None and (table := table_in(self._paper, darkness)) is not None:
            darkness[table > 0] = 0
        self._floor = ink_floor(darkness)
        self.across = rules_across(darkness, self._floor, core and (core.top, core.bottom))
        self.down: list[Rule] = []
        if self.across or core:
            self.down = rules_across(cv2.transpose(darkness), self._floor, core and (core.left, core.right))
            for view, rules in ((darkness, self.across), (darkness.T, self.down)):
                for rule in rules:
                    erase(view, rule)
            self._floor = min(self._floor, ink_floor(darkness))  # the print may be far darker than the pen
        self._darkness = darkness

    @cached_property
    def writing(self) -> Writing | Reason:
        if self._colour:
            self._darkness = without_stamp(self._colour.pixels(), self._darkness, self._floor)
        found = writing_in(self._darkness, self._floor, self._core)
        boxed = self._core or (self.across and self.down)
        return reasons.EMPTY_BOX if found is reasons.NO_SIGNATURE and boxed else found

    def signature(self) -> Signature | Reason:
        if isinstance(self.writing, Reason):
            return self.writing
        bounds, mask = self.writing
        signature = Signature(np.multiply(bounds.cut(self._darkness), mask))
        return fault_of(signature, self._paper, self._darkness, self._floor, bounds) or signature
