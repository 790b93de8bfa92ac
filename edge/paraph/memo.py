"""Results kept on the object that they were computed from, and freed with it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(compute: Function) -> Function:
    """Computes once for each first argument and each set of the hashable arguments after it."""

    @wraps(compute)
    def recall(subject: object, *arguments: object) -> object:
        kept, key = vars(subject).setdefault("_remembered", {}), (compute.__name__, *arguments)
        if key not in kept:
            kept[key] = compute(subject, *arguments)
        return kept[key]

    return cast(Function, recall)
