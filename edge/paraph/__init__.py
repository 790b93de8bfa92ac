"""Paraph checks handwritten signatures, offline.

model = paraph.enrol(["1.png", "2.png", "3.png", "4.png", "5.png", "6.png"])
paraph.verify(model, "questioned.png").decision
"""

import importlib
from typing import TYPE_CHECKING

from paraph.errors import (
    DamagedModelError,
    EnrolmentError,
    InvalidValueError,
    MissingExtraError,
    ModelError,
    NewerModelError,
    OutdatedModelError,
    ParaphError,
    UnreadableImageError,
)

if TYPE_CHECKING:
    from paraph.imaging.forms import Form
    from paraph.methods.assets import use_models
    from paraph.reasons import Reason
    from paraph.writers.enrolment import enrol
    from paraph.writers.explanation import explain
    from paraph.writers.model import WriterModel
    from paraph.writers.verification import Verdict, verify

__version__ = "0.1.0"
__all__ = [
    "DamagedModelError",
    "EnrolmentError",
    "Form",
    "InvalidValueError",
    "MissingExtraError",
    "ModelError",
    "NewerModelError",
    "OutdatedModelError",
    "ParaphError",
    "Reason",
    "UnreadableImageError",
    "Verdict",
    "WriterModel",
    "enrol",
    "explain",
    "use_models",
    "verify",
]

# Imported on first use, so that the command starts without numpy and OpenCV.
_MODULE_OF = {
    "Form": "imaging.forms",
    "Reason": "reasons",
    "Verdict": "writers.verification",
    "WriterModel": "writers.model",
    "enrol": "writers.enrolment",
    "explain": "writers.explanation",
    "use_models": "methods.assets",
    "verify": "writers.verification",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'paraph' has no attribute {name!r}")
    return getattr(importlib.import_module(f"paraph.{_MODULE_OF[name]}"), name)
