"""Enrolling each writer from drawn references and verifying the rest, by the very code that a box runs."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paraph.arrays import Floats, Pixels
from paraph.choices import RISK_LEVELS
from paraph.errors import EnrolmentError, UnreadableImageError
from paraph.evaluation.corpus import WriterFolder
from paraph.evaluation.disturbances import DISTURBANCES, MIXED_PENS
from paraph.imaging.forms import Form
from paraph.imaging.loader import load
from paraph.imaging.reading import Search, signature_in
from paraph.imaging.signature import Signature
from paraph.methods.base import Method, Negatives
from paraph.reasons import Reason
from paraph.writers.enrolment import model_of
from paraph.writers.model import WriterModel
from paraph.writers.verification import Scores

KINDS = ("genuine", "skilled", "random")
UNSCORED = -1e9  # for a picture that was sent back, which counts as refused at every threshold
_STRANGERS_TRIED, _STRANGERS_LEARNT = 12, 24


@dataclass(frozen=True)
class Protocol:
    method: Method
    references: int
    known_forgeries: int = 0  # given at enrolment, and then left out of the test
    others: bool = True  # whether a method that learns from negatives is given other writers
    disturbance: str | None = None

    @property
    def label(self) -> str:
        options = [
            f"{key} {value}" for key, value in vars(self.method).items() if value != getattr(type(self.method), key)
        ]
        counts = f"{self.references}+{self.known_forgeries}" if self.known_forgeries else str(self.references)
        negatives = "other writers" if self.others else "generated negatives"
        learns = self.method.learns_from_negatives and not self.known_forgeries
        return ", ".join(filter(None, [self.method.name, counts, *options, negatives * learns, self.disturbance]))


class Trial(NamedTuple):
    """One writer in one draw. Decisions are by risk level; a picture sent back has "recapture"."""

    writer: str
    repeat: int
    scores: dict[str, Floats]  # by kind
    decisions: dict[str, dict[str, list[str]]]  # by risk level, then kind


def seeded(*parts: object) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(str(part).encode(errors="replace")) for part in parts])


@dataclass
class Reader:
    """Reads each picture once, clean or disturbed; the features then stay on the signature."""

    forms: Sequence[Form] = ()
    disturbances: dict[str, Callable[[Pixels, np.random.Generator], Pixels]] = field(default_factory=DISTURBANCES.copy)
    unreadable: set[str] = field(default_factory=set)
    _read: dict[tuple[Path, str | None], Signature | Reason | None] = field(default_factory=dict)

    def read(self, path: Path, disturbance: str | None = None) -> Signature | Reason | None:
        """None for a file that is no picture."""
        if (path, disturbance) not in self._read:
            found = None
            try:
                random = seeded(*path.parts[-3:], disturbance)
                image = self.disturbances[disturbance](load(path).grey, random) if disturbance else path
                found = signature_in(image, Search(forms=self.forms if disturbance else ()))
            except UnreadableImageError as error:
                self.unreadable.add(str(error))
            self._read[path, disturbance] = found
        return self._read[path, disturbance]

    def usable(self, paths: Sequence[Path], disturbance: str | None = None) -> Iterator[tuple[Path, Signature]]:
        return ((path, found) for path in paths if isinstance(found := self.read(path, disturbance), Signature))

    def forget(self, keep: set[Path]) -> None:
        self._read = {key: found for key, found in self._read.items() if key[0] in keep and key[1] is None}


class Draw(NamedTuple):
    references: list[Signature]
    negatives: Negatives
    questioned: dict[str, list[Signature | Reason]]  # by kind


def drawn(
    protocol: Protocol,
    writer: WriterFolder,
    strangers: Sequence[list[Path]],
    reader: Reader,
    random: np.random.Generator,
) -> Draw | None:
    """None where the writer has too few signatures. `strangers` holds a few files of each other writer."""

    def some(paths: Sequence[Path], count: int, disturbance: str | None = None) -> dict[Path, Signature]:
        shuffled = [paths[index] for index in random.permutation(len(paths))]
        return dict(pair for _, pair in zip(range(count), reader.usable(shuffled, disturbance), strict=False))

    references = some(writer.genuine, protocol.references, MIXED_PENS if protocol.disturbance == MIXED_PENS else None)
    known = some(writer.forged, protocol.known_forgeries)
    if not protocol.references == len(references) < len(writer.genuine) or len(known) < protocol.known_forgeries:
        return None
    # The strangers that a method learns from are never the ones that it is tested on.
    learns = protocol.method.learns_from_negatives and protocol.others and not known
    shuffled = [strangers[index] for index in random.permutation(len(strangers))]
    learnt = len(shuffled) // 2 if learns else 0
    others = some([path for paths in shuffled[:learnt] for path in paths], _STRANGERS_LEARNT)
    tried = some([path for paths in shuffled[learnt:] for path in paths], _STRANGERS_TRIED)

    def questioned(paths: Sequence[Path], disturbance: str | None) -> list[Signature | Reason]:
        found = (reader.read(path, disturbance) for path in paths if path not in references and path not in known)
        return [it for it in found if it is not None]

    own = [questioned(paths, protocol.disturbance) for paths in (writer.genuine, writer.forged)]
    negatives = Negatives(list(known.values()), list(others.values()))
    return Draw(list(references.values()), negatives, dict(zip(KINDS, [*own, [*tried.values()]], strict=True)))


def _judged(model: WriterModel, found: Signature | Reason) -> tuple[float, list[str]]:
    if isinstance(found, Reason):
        return UNSCORED, ["recapture"] * len(RISK_LEVELS)
    scores = Scores([model], found)
    return scores.best("standard").score, [scores.decision(risk) for risk in RISK_LEVELS]


def trials_of(
    protocol: Protocol, writer: WriterFolder, strangers: Sequence[list[Path]], reader: Reader, repeats: int, seed: int
) -> Iterator[Trial]:
    for repeat in range(repeats):
        draw = drawn(protocol, writer, strangers, reader, seeded(seed, writer.corpus, writer.name, repeat))
        if draw is None:
            return
        try:
            model = model_of(protocol.method, draw.references, draw.negatives)
        except EnrolmentError:
            continue
        judged = {kind: [_judged(model, it) for it in found] for kind, found in draw.questioned.items()}
        yield Trial(
            writer.name,
            repeat,
            {kind: np.array([score for score, _ in results]) for kind, results in judged.items()},
            {
                risk: {kind: [decisions[level] for _, decisions in results] for kind, results in judged.items()}
                for level, risk in enumerate(RISK_LEVELS)
            },
        )
