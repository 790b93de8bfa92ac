"""The writer model and its msgpack form, which docs/formats.md describes."""

import dataclasses
import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import msgpack

from paraph.choices import METHODS
from paraph.errors import DamagedModelError, ModelError, NewerModelError, OutdatedModelError
from paraph.imaging.drawing import Drawing
from paraph.methods import method_named
from paraph.methods.base import Method, Parameters, Scorer
from paraph.reasons import Reason

FORMAT = 1
MOST_SPECIMENS = 48
MOST_BYTES = 4 * 2**20

Field = TypeVar("Field")


@dataclass(frozen=True, eq=False)
class Style:
    """One way in which a writer signs, such as in full or with initials."""

    method: Method
    drawings: tuple[Drawing, ...]
    parameters: Parameters
    weak: bool = False  # too simple or unsteady to protect well, and so held to a higher score

    @cached_property
    def scorer(self) -> Scorer:
        return self.method.scorer(self.parameters, self.drawings)


@dataclass(frozen=True, eq=False, repr=False)
class WriterModel:
    styles: tuple[Style, ...]
    set_aside: tuple[Drawing, ...] = ()  # specimens unlike the rest, kept only to notice copies of them
    warnings: tuple[Reason, ...] = ()

    @property
    def method(self) -> str:
        return self.styles[0].method.name

    @property
    def options(self) -> dict[str, Any]:
        return dataclasses.asdict(self.styles[0].method)  # type: ignore[call-overload,no-any-return]

    @cached_property
    def drawings(self) -> tuple[Drawing, ...]:
        return (*(drawing for style in self.styles for drawing in style.drawings), *self.set_aside)

    @property
    def version(self) -> str:
        """Names this very model, as an audit record does."""
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    def __repr__(self) -> str:
        return f"<WriterModel: {self.method}, {len(self.drawings)} specimens>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WriterModel) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def to_bytes(self) -> bytes:
        return self._packed

    @cached_property
    def _packed(self) -> bytes:
        styles = [
            {
                "drawings": [it.to_bytes() for it in style.drawings],
                "parameters": style.parameters,
                "weak": style.weak,
            }
            for style in self.styles
        ]
        fields = {
            "format": FORMAT,
            "method": self.method,
            "options": self.options,
            "features": self.styles[0].method.features_version,
            "styles": styles,
            "set_aside": [drawing.to_bytes() for drawing in self.set_aside],
            "warnings": [[warning.code, warning.message] for warning in self.warnings],
        }
        return bytes(msgpack.packb(fields | {"checksum": _checksum(fields)}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "WriterModel":
        try:
            if len(data) > MOST_BYTES:
                raise ValueError(f"it is over {MOST_BYTES >> 20} MiB")
            model = _model_of(_typed(msgpack.unpackb(data, max_array_len=1024, max_map_len=1024), dict))
        except ModelError:
            raise
        except KeyError as error:
            raise DamagedModelError(f"The writer model is damaged: it lacks {error}.") from error
        except (ValueError, TypeError, IndexError, OverflowError, msgpack.UnpackException) as error:
            raise DamagedModelError(f"The writer model is damaged: {str(error).rstrip('.')}.") from error
        vars(model)["_packed"] = bytes(data)  # another zlib would pack the drawings otherwise
        return model


def _checksum(fields: dict[str, Any]) -> bytes:
    return hashlib.sha256(msgpack.packb(fields)).digest()[:16]


def _typed(value: object, kind: type[Field]) -> Field:
    if not isinstance(value, kind):
        raise TypeError(f"a {type(value).__name__} stands where a {kind.__name__} belongs")
    return value


def _method_of(fields: dict[str, Any]) -> Method:
    newer = "The writer model comes from a newer release of Paraph ({}): upgrade this one."
    if (format_version := _typed(fields["format"], int)) > FORMAT:
        raise NewerModelError(newer.format(f"format {format_version}"))
    if fields.pop("checksum") != _checksum(fields) or format_version < 1:
        raise ValueError("its checksum does not match")
    if _typed(fields["method"], str) not in METHODS:
        raise NewerModelError(newer.format(f"method {fields['method'][:40]!r}"))
    method = method_named(fields["method"], _typed(fields["options"], dict))
    if (features := _typed(fields["features"], int)) > method.features_version:
        raise NewerModelError(newer.format(f"{method.name} features {features}"))
    if features < method.features_version:
        raise OutdatedModelError(f"The writer model has older {method.name} features: rebuild it from its specimens.")
    return method


def _model_of(fields: dict[str, Any]) -> WriterModel:
    method = _method_of(fields)
    packed = [_typed(style, dict) for style in _typed(fields["styles"], list)]
    groups = [_typed(group, list) for group in [*(style["drawings"] for style in packed), fields["set_aside"]]]
    if not packed or not all(groups[:-1]) or sum(map(len, groups)) > MOST_SPECIMENS:
        raise ValueError(f"it must hold from 1 to {MOST_SPECIMENS} specimens")
    *drawings, set_aside = [tuple(Drawing.from_bytes(_typed(it, bytes)) for it in group) for group in groups]
    styles = tuple(
        Style(method, own, _typed(style["parameters"], dict), _typed(style["weak"], bool))
        for style, own in zip(packed, drawings, strict=True)
    )
    for style in styles:
        _ = style.scorer  # the method checks its own parameters
    warnings = tuple(Reason(_typed(code, str), _typed(message, str)) for code, message in fields["warnings"])
    return WriterModel(styles, set_aside, warnings)
