"""The specimens found in some files, with what is wrong with any, and the scans that they came from."""

import io
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import PurePath
from typing import NamedTuple

from sqlalchemy import select

from paraph.errors import EnrolmentError
from paraph.imaging.forms import Form
from paraph.imaging.loader import NamedFile, load_pages
from paraph.imaging.picture import Zone
from paraph.imaging.reading import Search
from paraph.imaging.signature import Signature
from paraph.protocol.wire import packed, unpacked
from paraph.reasons import Reason
from paraph.server.core import Server, plain
from paraph.server.tables import forms
from paraph.writers.enrolment import Finding, examine, negatives_in

GENUINE, FORGED = "genuine", "forged"


class Upload(NamedTuple):
    file: NamedFile
    kind: str = GENUINE
    page: int | None = None
    zone: Zone | None = None


class Scan(NamedTuple):
    name: str
    zoned: bool
    data: bytes


class _Found(NamedTuple):
    name: str
    kind: str
    png: bytes | None
    problem: str | None = None
    scan: int | None = None


class Found(_Found):
    @cached_property
    def signature(self) -> Signature:
        return Signature.from_png(self.png or b"", self.name)


class Batch(NamedTuple):
    found: Sequence[Found]
    scans: Sequence[Scan] = ()

    def to_bytes(self) -> bytes:
        return packed(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Batch":
        return unpacked(cls, data)

    def only(self, chosen: Collection[int]) -> "Batch":
        return self._replace(found=[found for index, found in enumerate(self.found) if index in chosen])

    def usable(self, kind: str) -> list[Signature]:
        if problems := [found.problem for found in self.found if found.problem]:
            raise EnrolmentError(" ".join(problems))
        return [found.signature for found in self.found if found.kind == kind]


_form_in = lru_cache(64)(Form.from_bytes)  # a form's landmarks are worth keeping


def registered_forms(server: Server) -> list[Form]:
    with server.reading() as db:
        return [_form_in(form) for form in db.scalars(select(forms.c.form))]


def _findings(image: NamedFile | Signature, kind: str, search: Search, genuine: list[Signature]) -> list[Finding]:
    """Adds what is usable to `genuine`, against which the next are checked for copies."""
    if kind == GENUINE:
        findings = examine([image], search, enrolled=genuine)
        genuine += [finding.signature for finding in findings if finding.signature and not finding.problem]
        return findings
    try:
        return [Finding(negative.name, negative) for negative in negatives_in([image], search, genuine)]
    except EnrolmentError as error:
        return [Finding(image.name, None, Reason("unusable", str(error)))]


def gathered(uploads: Iterable[Upload], enrolled: Sequence[Signature], known_forms: Sequence[Form]) -> Batch:
    found, scans, genuine = [], list[Scan](), [*enrolled]
    for upload in sorted(uploads, key=lambda upload: upload.kind != GENUINE):
        file = NamedFile(plain(PurePath(upload.file.name).name, 200) or "The picture", upload.file.data)
        findings = _findings(file, upload.kind, Search(upload.zone, upload.page, known_forms), genuine)
        scan = len(scans) if any(finding.signature for finding in findings) else None
        if scan is not None:
            scans.append(_own_part(upload._replace(file=file)))
        for name, signature, problem in findings:
            png = signature.to_png() if signature else None
            found.append(Found(name, upload.kind, png, problem.message if problem else None, scan))
            vars(found[-1])["signature"] = signature  # which has been thinned already
    return Batch(found, scans)


def rechecked(batch: Batch, enrolled: Sequence[Signature]) -> Batch:
    """Against the specimens enrolled now, which may be more than when the batch was made."""
    genuine, found = [*enrolled], []
    for each in batch.found:
        problem = None if each.problem else _findings(each.signature, each.kind, Search(), genuine)[0].problem
        found.append(each._replace(problem=problem.message) if problem else each)
    return batch._replace(found=found)


def _own_part(upload: Upload) -> Scan:
    """The file as it came; but only the page or zone given, since the rest may be other people's cards."""
    if upload.page is None and upload.zone is None:
        return Scan(upload.file.name, False, upload.file.data)
    first, *rest = (
        picture.image.crop(picture.bounds_of(upload.zone)) if upload.zone else picture.image
        for _, picture in load_pages(upload.file, upload.page, upload.file.name)
    )
    file = io.BytesIO()
    first.save(file, "TIFF", compression="tiff_adobe_deflate", save_all=True, append_images=rest)
    return Scan(f"{PurePath(upload.file.name).stem}.tif", bool(upload.zone), file.getvalue())
