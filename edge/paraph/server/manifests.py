"""Which files belong to which signer, from a folder of writers or from a CSV file as a spreadsheet saves it."""

import csv
import difflib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from paraph.errors import InvalidValueError, ParaphError
from paraph.imaging.loader import pictures_in
from paraph.imaging.picture import Zone
from paraph.server.accounts import signer_name
from paraph.server.batches import FORGED, GENUINE
from paraph.writers.identity import normalised_id

MOST_BYTES = 256 * 2**20
_COLUMNS = ("account", "signer", "file", "page", "zone", "group")
_ALSO_CALLED = {"writer": "account", "filename": "file", "groups": "group", "branch": "group"}
_TITLE_LINES = 20


class Card(NamedTuple):
    path: Path
    kind: str = GENUINE
    page: int | None = None
    zone: Zone | None = None


@dataclass
class Entry:
    writer: str
    signer: str = ""
    cards: list[Card] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    problem: str | None = None


def entries_in(source: Path, encoding: str = "utf-8-sig") -> list[Entry]:
    try:
        return list(_in_folder(source)) if source.is_dir() else _in_manifest(source, encoding)
    except OSError as error:
        raise InvalidValueError(f"{error.filename} cannot be read: {error.strerror}.") from error


def _in_folder(root: Path) -> Iterator[Entry]:
    """ACCOUNT/ holds specimens, or a folder for each signer. Either may sort them into genuine/ and forged/."""
    for account in _folders(root):
        named = [folder for folder in _folders(account) if folder.name.lower() not in (GENUINE, FORGED)]
        for folder in (account, *named):
            kinds = {folder: GENUINE} | {
                it: it.name.lower() for it in _folders(folder) if it.name.lower() in (GENUINE, FORGED)
            }
            cards = [Card(path, kind) for inner, kind in kinds.items() for path in pictures_in(inner)]
            if cards or folder != account or not named:
                problem = None if cards else f"{folder} holds no pictures."
                yield Entry(account.name, "" if folder == account else folder.name, cards, problem=problem)
    for loose in pictures_in(root):
        yield Entry(loose.name, problem="It is in no writer's folder: move it, or list it in a manifest.")


def _folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith((".", "__MACOSX")))


def _text_of(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise InvalidValueError(f"{path} is over {MOST_BYTES >> 20} MiB: split it.")
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except LookupError:
        raise InvalidValueError(f"There is no encoding {encoding!r}.") from None
    except UnicodeError:
        advice = 'save it as "CSV UTF-8", or say --encoding cp1252, utf-16 or whichever it is'
        raise InvalidValueError(f"{path} is not {encoding.removesuffix('-sig')} text: {advice}.") from None


def _heading(cell: str) -> str:
    word = re.sub(r"[\W_]", "", cell.lower())
    return _ALSO_CALLED.get(word, word)


def _rows(path: Path, text: str) -> Iterator[tuple[int, dict[str, str], list[str]]]:
    """Line number, cells by heading, and cells under none. The line of headings shows the separator."""
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:_TITLE_LINES]):
        for separator in ",;\t|":
            headings = [_heading(cell) for cell in line.split(separator)]
            if not {"account", "file"} <= set(headings):
                continue
            for heading in set(headings) - {""}:
                if heading in _COLUMNS and headings.count(heading) > 1:
                    raise InvalidValueError(f"{path} has two columns for {heading}.")
                # Ignoring a misspelt "signer" would enrol two people as one.
                if heading not in _COLUMNS and (
                    near := difflib.get_close_matches(heading, set(_COLUMNS) - set(headings), 1, 0.7)
                ):
                    raise InvalidValueError(
                        f"{path} has a column {heading!r}: call it {near[0]!r}, or something unlike that."
                    )
            reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
            try:
                for row in reader:
                    cells = [cell.strip() for cell in row]
                    if any(cells) and list(map(_heading, cells)) != headings:
                        yield (
                            start + 1 + reader.line_num,
                            dict(zip(headings, cells, strict=False)),
                            cells[len(headings) :],
                        )
            except csv.Error as error:
                raise InvalidValueError(f"{path}, line {start + 1 + reader.line_num}, is not CSV: {error}.") from error
            return
    raise InvalidValueError(
        f"{path} needs a line of headings, with account and file, and perhaps signer, page, zone and group."
    )


def _in_manifest(path: Path, encoding: str) -> list[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    for line, cells, spare in _rows(path, _text_of(path, encoding)):
        entry = Entry(cells.get("account", ""), cells.get("signer", ""))
        try:
            key = _account(entry.writer), signer_name(entry.signer)
            entry = entries.setdefault(key, Entry(*key))
            if any(spare):
                raise InvalidValueError("It has more cells than there are headings. A zone with commas needs quotes.")
            entry.cards.append(_card(path.parent, cells))
            entry.groups.update(filter(None, map(str.strip, re.split("[;,]", cells.get("group", "")))))
        except ParaphError as error:
            entry = entries.setdefault((entry.writer, entry.signer), entry)
            entry.problem = entry.problem or f"Line {line}: {error}"
    return list(entries.values())


def _account(cell: str) -> str:
    """A spreadsheet keeps leading zeros as '00417 or ="00417", and ruins a long number as 1.23E+15."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
        raise InvalidValueError(f"The spreadsheet has rounded the account to {cell}: format the column as text.")
    quoted = re.fullmatch(r"""'(.*)|="(.*)\"""", cell)
    return normalised_id(quoted[quoted.lastindex or 0] if quoted else cell, "The account")


def _card(folder: Path, cells: dict[str, str]) -> Card:
    file, page, zone = (cells.get(name, "") for name in ("file", "page", "zone"))
    if not file or "\0" in file:
        raise InvalidValueError("It names no file.")
    number = re.fullmatch(r"0*([1-9]\d{0,5})([.,]0{1,2})?", page)
    if page and not number:
        raise InvalidValueError(f"A page is a whole number from 1, not {page!r}.")
    if re.fullmatch(r"\d+(,\d+)?([;\s]+\d+(,\d+)?){3}", zone):  # four numbers, with decimal commas
        zone = zone.replace(",", ".")
    return Card(
        folder / file.replace("\\", "/"), GENUINE, int(number[1]) if number else None, Zone.of(zone) if zone else None
    )
