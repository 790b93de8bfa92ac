"""Named tuples to msgpack and back, checked against their annotations.

A field that the reader does not know is ignored, and one with a default may be absent, so that either side can
gain fields without the other being upgraded.
"""

import math
from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import msgpack

from paraph.protocol.errors import RefusedError

MEDIA_TYPE = "application/msgpack"
_MOST_ITEMS = 10_000

Message = TypeVar("Message")


def packed(message: object) -> bytes:
    # With strict types, a named tuple is not taken for a list.
    return bytes(msgpack.packb(message, strict_types=True, default=_fields_of))


def unpacked(kind: type[Message], data: bytes) -> Message:
    try:
        message: Message = _reader(kind)(msgpack.unpackb(data, max_array_len=_MOST_ITEMS, max_map_len=100))  # type: ignore[arg-type]
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise RefusedError("malformed", f"A message ({kind.__name__}) makes no sense: {str(error)[:100]}.") from error
    return message


def _fields_of(message: Any) -> dict[str, Any]:
    defaults = message._field_defaults
    return {name: value for name, value in message._asdict().items() if name not in defaults or value != defaults[name]}


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    if get_origin(kind) is UnionType:
        (present,) = (_reader(choice) for choice in get_args(kind) if choice is not NoneType)
        return lambda value: None if value is None else present(value)
    if get_origin(kind) is not None:
        item = _reader(get_args(kind)[0])
        return lambda value: [item(each) for each in _exactly(list, value)]
    if issubclass(kind, tuple):
        fields = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda value: kind(
            **{name: fields[name](each) for name, each in _exactly(dict, value).items() if name in fields}
        )
    return lambda value: _exactly(kind, value)


def _exactly(kind: Any, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError(f"a {type(value).__name__} stands where a {kind.__name__} belongs")
    if (kind is int and not 0 <= value < 2**63) or (kind is float and not math.isfinite(value)):
        raise ValueError(f"the number {value} is out of range")
    return value
