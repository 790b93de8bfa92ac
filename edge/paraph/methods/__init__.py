"""The three verifiers, behind the one interface in `base`."""

from collections.abc import Mapping
from typing import Any

from paraph.choices import METHODS
from paraph.errors import InvalidValueError
from paraph.methods.base import Method
from paraph.methods.fcb2 import Fcb2
from paraph.methods.fuzzy import Fuzzy
from paraph.methods.strokes import Strokes

_KINDS: dict[str, type[Method]] = {kind.name: kind for kind in (Strokes, Fuzzy, Fcb2)}


def method_named(name: str, options: Mapping[str, Any] | None = None) -> Method:
    if name not in METHODS:
        raise InvalidValueError(f"There is no method {name!r}: choose from {', '.join(METHODS)}.")
    try:
        return _KINDS[name](**(options or {}))
    except TypeError:
        raise InvalidValueError(f"The {name} method has no option {' or '.join(options or {})}.") from None
