"""What a method must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeAlias

from paraph.imaging.drawing import Drawing
from paraph.imaging.signature import Signature

Parameters: TypeAlias = Mapping[str, Any]  # of values that msgpack carries


@dataclass(frozen=True)
class Negatives:
    """Signatures known not to be the writer's."""

    forgeries: Sequence[Signature] = field(default_factory=tuple)
    others: Sequence[Signature] = field(default_factory=tuple)


class Scorer(Protocol):
    @property
    def calibration(self) -> str:
        """The name of the table that turns this scorer's scores into decisions."""

    def score(self, signature: Signature) -> float:
        """Higher is more like the writer."""


class Method(ABC):
    """Subclasses are frozen dataclasses, whose fields are the options that a model records."""

    name: ClassVar[str]
    fewest_specimens: ClassVar[int]
    learns_from_negatives: ClassVar[bool] = False
    # Raised whenever parameters fitted by an earlier release would be misread.
    features_version: ClassVar[int] = 1

    @abstractmethod
    def fit(self, specimens: Sequence[Signature], negatives: Negatives) -> Parameters: ...

    @abstractmethod
    def scorer(self, parameters: Parameters, drawings: Sequence[Drawing]) -> Scorer:
        """Raises ValueError, TypeError or KeyError for parameters that `fit` could not have made."""
