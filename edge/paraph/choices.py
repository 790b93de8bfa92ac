"""The names that users choose between. Kept apart so that the command's help needs no numpy."""

from typing import Literal, TypeAlias, get_args

Decision: TypeAlias = Literal["accept", "review", "reject", "recapture"]

DECISIONS: tuple[Decision, ...] = get_args(Decision)
METHODS = ("strokes", "fuzzy", "fcb2")
DEFAULT_METHOD = "strokes"
RISK_LEVELS = ("strict", "standard", "lenient")  # strictest first
DEFAULT_RISK = "standard"
