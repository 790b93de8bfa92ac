"""The named sets of experiments: the two papers' own, and Paraph's."""

from paraph.evaluation.disturbances import PAPERS_NOISE, PEN_AND_PAPER
from paraph.evaluation.trials import Protocol
from paraph.methods.base import Method
from paraph.methods.fcb2 import Fcb2
from paraph.methods.fuzzy import Fuzzy


def protocols_named(name: str, method: Method, references: int) -> list[Protocol]:
    return {
        "alaei": [Protocol(Fuzzy(), count) for count in (4, 5, 6, 8, 10, 12)],
        "alaei-blocks": [Protocol(Fuzzy(block, reach), 12) for block in (2, 3, 4) for reach in (2, 4, 6)],
        "alaei-noise": [Protocol(Fuzzy(), 12, disturbance=noise) for noise in (None, *PAPERS_NOISE)],
        "barkoula": [Protocol(method if isinstance(method, Fcb2) else Fcb2(), count, count) for count in (5, 12)],
        "robustness": [Protocol(method, references, disturbance=change) for change in (None, *PEN_AND_PAPER)],
        "slips": [Protocol(method, references, disturbance=change) for change in (None, "slip-photograph")],
    }[name]
