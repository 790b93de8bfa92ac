"""What the counter adds to a verdict, and who is told what. No I/O, and no rule leads to an accept."""

from collections.abc import Sequence

from paraph import reasons
from paraph.choices import RISK_LEVELS, Decision
from paraph.errors import InvalidValueError
from paraph.reasons import Reason
from paraph.writers.bands import check_risk

PRESENTED_AGAIN = Reason(
    "presented_again", "This very signature has been accepted before. Ask the customer to sign in front of you."
)
REPEATED_FAILURES = Reason(
    "repeated_failures", "Several checks for this customer have failed, so for now a clerk must decide."
)
STALE = Reason("box_stale", "This box has been out of touch with its server, and may have missed a suspension.")

_HOLDS = (PRESENTED_AGAIN, REPEATED_FAILURES, STALE)
_BY_CODE = {
    reason.code: reason
    for reason in (*vars(reasons).values(), *reasons.DEPARTURES, *_HOLDS)
    if isinstance(reason, Reason)
}


def ruled(decision: Decision, *, again: bool, failing: bool, stale: bool) -> tuple[Decision, list[Reason]]:
    """The decision to give, and the rules that held it for review."""
    if decision == "recapture" or (decision == "reject" and not stale):
        return decision, []
    holds = [reason for reason, applies in zip(_HOLDS, (again, failing, stale), strict=True) if applies]
    return "review" if holds else decision, holds


def reasons_of(codes: Sequence[str]) -> list[Reason]:
    """Records hold only the codes."""
    return [_BY_CODE.get(code) or Reason(code, f"{code.replace('_', ' ').capitalize()}.") for code in codes]


def for_anyone(given: Sequence[Reason]) -> list[Reason]:
    """Without where the signature went wrong, or how a held one fared: either would teach a forger."""
    return [reason for reason in given if reason in (*_HOLDS, reasons.COPY)] or list(given[:1])


def check_not_laxer(risk: str, own: str) -> None:
    check_risk(risk)
    if RISK_LEVELS.index(risk) > RISK_LEVELS.index(own):
        raise InvalidValueError(f"The risk level can only be stricter than the box's own, which is {own}.")
