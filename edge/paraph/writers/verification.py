"""One signature against one writer, or against the signers of one account."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from paraph import reasons
from paraph.choices import DEFAULT_RISK, Decision
from paraph.errors import DamagedModelError, InvalidValueError
from paraph.imaging.forms import Form
from paraph.imaging.reading import Image, Search, ZoneLike, signature_in
from paraph.imaging.signature import Signature
from paraph.reasons import Reason
from paraph.writers.bands import Bands, bands_for, check_risk
from paraph.writers.copies import copied_from
from paraph.writers.differences import differences
from paraph.writers.model import Style, WriterModel

ADVISED_SPECIMENS = 6
_WEAK_STYLE_CHANCES = 2


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    score: float | None  # higher is more like the writer; None with "recapture"
    reasons: tuple[Reason, ...]
    risk: str = DEFAULT_RISK
    bands: Bands | None = None
    signer: int | None = None  # which of the models given came nearest
    signature: Signature | None = field(default=None, repr=False, compare=False)
    style: Style | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        listed = [{"code": reason.code, "message": reason.message} for reason in self.reasons]
        return {"decision": self.decision, "score": self.score, "reasons": listed}


def verify(
    model: WriterModel | Sequence[WriterModel],
    image: Image,
    *,
    risk: str = DEFAULT_RISK,
    zone: ZoneLike | None = None,
    page: int | None = None,
    forms: Sequence[Form] = (),
) -> Verdict:
    """Checks the signature in `image`. Given several models, it may be by any of them."""
    models = list(model) if isinstance(model, list | tuple) else [model]
    signers = [signer for signer in models if isinstance(signer, WriterModel)]
    if not models or len(signers) < len(models):
        raise InvalidValueError("verify needs a WriterModel, from paraph.enrol or WriterModel.from_bytes.")
    check_risk(risk)
    found = signature_in(image, Search.of(zone, page, forms))
    if isinstance(found, Reason):
        return Verdict("recapture", None, (found,), risk)
    return Scores(signers, found).verdict(risk)


class Match(NamedTuple):
    signer: int
    style: Style
    score: float
    bands: Bands


class Scores:
    """A signature scored against every style of every signer, from which a verdict at any risk level follows."""

    def __init__(self, signers: Sequence[WriterModel], signature: Signature) -> None:
        self._signature = signature
        self._scored = [
            (signer, style, style.scorer.score(signature))
            for signer, model in enumerate(signers)
            for style in model.styles
        ]
        if not all(math.isfinite(score) for _, _, score in self._scored):
            raise DamagedModelError("The writer model is damaged: it gives a score that is not a number.")
        self._is_copy = any(copied_from(signature.drawing, model.drawings) is not None for model in signers)

    def best(self, risk: str) -> Match:
        matches = []
        for signer, style, score in self._scored:
            chances = len(self._scored) * (_WEAK_STYLE_CHANCES if style.weak else 1)
            bands = bands_for(style.scorer.calibration, len(style.drawings), risk, chances)
            matches.append(Match(signer, style, score, bands))
        return max(matches, key=lambda it: (it.score >= it.bands.reject_below, it.score - it.bands.accept_from))

    def decision(self, risk: str) -> Decision:
        match = self.best(risk)
        return "review" if self._is_copy else match.bands.decision(match.score)

    def verdict(self, risk: str) -> Verdict:
        decision, (signer, style, score, bands) = self.decision(risk), self.best(risk)
        if self._is_copy:
            why = [reasons.COPY]
        elif decision == "accept":
            why = [reasons.MATCHES]
        else:
            why = [reasons.UNCERTAIN if decision == "review" else reasons.DIFFERS, *differences(style, self._signature)]
            if decision == "review" and len(style.drawings) < ADVISED_SPECIMENS:
                why.append(reasons.FEW_SPECIMENS)
        return Verdict(decision, score, tuple(why), risk, bands, signer, self._signature, style)
