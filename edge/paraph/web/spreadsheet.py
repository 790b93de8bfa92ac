"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

# What a spreadsheet would run as a formula, or turn into another number: 00417, 12E3, or many digits.
_MISREAD = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]|[\t\r\n']|(0\d+|\d{12,}|\d+[eE]\d+)$")


def as_text(cell: object) -> object:
    """An apostrophe goes before text that would be misread, or that starts with one, so it can always be taken off."""
    return f"'{cell}" if isinstance(cell, str) and _MISREAD.match(cell) else cell


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """To be written as UTF-8. Starts with the byte-order mark without which Excel garbles accents."""
    line = io.StringIO()
    line.write("\ufeff")
    # All text is quoted, so that a spreadsheet that splits at semicolons finds no formula after one.
    writers = itertools.chain([csv.writer(line)], itertools.repeat(csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)))
    for writer, row in zip(writers, itertools.chain([header], rows), strict=False):
        writer.writerow(map(as_text, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()
