"""How a dataclass declares a line of the settings file. Kept apart so that any package can own a section."""

from collections.abc import Collection
from dataclasses import field
from typing import TypeVar

Value = TypeVar("Value", bool, int, float, str)


def setting(
    default: Value, about: str, *, choices: Collection[str] = (), within: tuple[float, float] | None = None
) -> Value:
    return field(default=default, metadata={"about": about, "choices": choices, "within": within})
