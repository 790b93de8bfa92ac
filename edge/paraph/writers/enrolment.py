"""From specimens to a writer model, with the checks that keep a bad specimen out."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paraph.choices import DEFAULT_METHOD
from paraph.errors import EnrolmentError, UnreadableImageError
from paraph.imaging.forms import Form
from paraph.imaging.loader import name_of
from paraph.imaging.reading import Image, Search, ZoneLike, signatures_in
from paraph.imaging.signature import Signature
from paraph.methods import method_named
from paraph.methods.base import Method, Negatives
from paraph.methods.strokes.habit import Habit
from paraph.reasons import Reason
from paraph.writers.copies import copied_from
from paraph.writers.model import MOST_SPECIMENS, Style, WriterModel
from paraph.writers.styles import styles_among, weaknesses_of
from paraph.writers.verification import ADVISED_SPECIMENS

MOST_NEGATIVES = 1000


class Finding(NamedTuple):
    """A specimen that was found, or the place where one was expected."""

    name: str
    signature: Signature | None
    problem: Reason | None = None  # its message names the specimen


def examine(
    images: Image | Iterable[Image], search: Search | None = None, *, enrolled: Sequence[Signature] = ()
) -> list[Finding]:
    """Every specimen in the pictures, with what is wrong with any: unreadable, unusable, or given twice."""
    findings, kept = [], list(enrolled)
    for finding in _findings(images, search or Search(), "Specimen", MOST_SPECIMENS - len(enrolled)):
        if finding.signature is not None:
            line = finding.signature.drawing.line
            original = next((other for other in kept if np.array_equal(other.drawing.line, line)), None)
            if original is None:
                kept.append(finding.signature)
            else:
                message = f"{finding.name} is a duplicate of {original.name}: each must be signed afresh."
                finding = finding._replace(problem=Reason("duplicate", message))
        findings.append(finding)
    return findings


def usable(findings: Sequence[Finding]) -> list[Signature]:
    """The signatures, unless any has a problem."""
    problems = [finding.problem.message for finding in findings if finding.problem]
    if problems:
        raise EnrolmentError(" ".join(problems))
    return [finding.signature for finding in findings if finding.signature]


def negatives_in(images: Image | Iterable[Image], search: Search, genuine: Sequence[Signature]) -> list[Signature]:
    """Forgeries, or other people's signatures."""
    negatives = usable(_findings(images, search, "Negative", MOST_NEGATIVES))
    drawings = [signature.drawing for signature in genuine]
    for negative in negatives:
        if (original := copied_from(negative.drawing, drawings)) is not None:
            same = genuine[original].name
            raise EnrolmentError(f"{negative.name} is given as not genuine, but is the same as {same}.")
    return negatives


def _listed(images: Any) -> Iterable[Any]:
    """One picture counts as a list of one."""
    if isinstance(images, np.ndarray):
        return images if images.ndim > 2 and images.shape[-1] > 4 else [images]
    return (
        [images]
        if isinstance(images, str | bytes | bytearray | memoryview | io.IOBase) or not isinstance(images, Iterable)
        else images
    )


def _findings(images: Image | Iterable[Image], search: Search, noun: str, most: int) -> list[Finding]:
    findings = []
    for number, image in enumerate(_listed(images), 1):
        name = name_of(image, f"{noun} {number}")
        try:
            for place, found in signatures_in(image, search, name):
                if isinstance(found, Signature):
                    findings.append(Finding(place, found))
                else:
                    findings.append(
                        Finding(place, None, Reason(found.code, f"{place} cannot be enrolled: {found.clause}"))
                    )
                if len(findings) > most:
                    raise EnrolmentError(f"That is too many {noun.lower()}s: there is room for {max(most, 0)}.")
        except UnreadableImageError as error:
            findings.append(Finding(name, None, Reason("unreadable", str(error))))
    return findings


def enrol(
    specimens: Image | Iterable[Image],
    method: str = DEFAULT_METHOD,
    *,
    forgeries: Iterable[Image] | None = None,
    others: Iterable[Image | Sequence[Image]] | None = None,
    options: Mapping[str, Any] | None = None,
    zone: ZoneLike | None = None,
    page: int | None = None,
    forms: Sequence[Form] = (),
) -> WriterModel:
    """A model of one writer, from genuine specimens: single signatures, or sheets of them.

    `forgeries` of this writer, or else signatures by `others`, are what `fcb2` learns to refuse.
    """
    chosen, search = method_named(method, options), Search.of(zone, page, forms)
    genuine = usable(examine(specimens, search))
    known = negatives_in(() if forgeries is None else forgeries, search, genuine)
    by_writer = () if others is None else others.values() if isinstance(others, Mapping) else _listed(others)
    strangers = [signature for other in by_writer for signature in negatives_in(other, search, genuine)]
    return model_of(chosen, genuine, Negatives(known, strangers))


def _without_rescans(specimens: Sequence[Signature]) -> tuple[list[Signature], list[Reason]]:
    """Old files often hold two scans of one signing. The second would make the writer seem steadier than they are."""
    kept: list[Signature] = []
    refusals = []
    for specimen in specimens:
        original = copied_from(specimen.drawing, [other.drawing for other in kept])
        if original is None:
            kept.append(specimen)
        else:
            message = f"{specimen.name} is a duplicate of {kept[original].name}, and was left out."
            refusals.append(Reason("duplicate", message))
    return kept, refusals


def model_of(method: Method, specimens: Sequence[Signature], negatives: Negatives) -> WriterModel:
    """The model of specimens that have been examined already."""
    fewest, (specimens, warnings) = method.fewest_specimens, _without_rescans(specimens)
    if len(specimens) < fewest:
        needed = f"{fewest} different specimens" if fewest > 1 else "one specimen"
        shortfall = f"The {method.name} method needs at least {needed}, and has {len(specimens)}."
        raise EnrolmentError(" ".join([shortfall, *map(str, warnings)]))
    habit = Habit([specimen.drawing for specimen in specimens])
    groups = [[specimens[index] for index in group] for group in styles_among(habit)]
    if len(groups[0]) < fewest:
        raise EnrolmentError(f"The {method.name} method needs {fewest} specimens that are alike, and these are not.")

    strays = [specimen for specimen in specimens if not any(specimen in group for group in groups)]
    warnings += [
        Reason("unlike_the_rest", f"{stray.name} looks like somebody else's, and was set aside.") for stray in strays
    ]
    if len(groups) > 1:
        firsts = " and ".join(group[0].name for group in groups)
        message = f"The specimens are in {len(groups)} styles, as in {firsts}: make sure that one person signed all."
        warnings.append(Reason("several_styles", message))
    if min(map(len, groups)) < ADVISED_SPECIMENS:
        warnings.append(Reason("few_specimens", "With six or more specimens, fewer checks will go to review."))

    styles = []
    for group in groups:
        drawings = tuple(specimen.drawing for specimen in group)
        weaknesses = weaknesses_of(habit if len(group) == len(specimens) else Habit(drawings))
        warnings += [weakness for weakness in weaknesses if weakness not in warnings]
        styles.append(Style(method, drawings, method.fit(group, negatives), bool(weaknesses)))
    return WriterModel(tuple(styles), tuple(stray.drawing for stray in strays), tuple(warnings))
