"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

# What a spreadsheet would run as a formula, or turn into another number: 00417, 12E3, or many digits.
_FORMULA = r"\s{0,99}[-=+@\uff0d\uff1d\uff0b\uff20]"
_MISREAD = re.compile(
    rf"^(?={_FORMULA}|[\s']|(0\d+|\d{{12,}}|\d+[eE]\d+)$)"
    rf'|(?<=[;\t\r\n])(?="{{0,99}}{_FORMULA})'  # where the separator is a semicolon, a cell starts here too
)


def as_text(cell: object) -> object:
    """An apostrophe goes before text that would be misread, or that starts with one."""
    return _MISREAD.sub("'", cell) if isinstance(cell, str) else cell


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """To be written as UTF-8. Starts with the byte-order mark without which Excel garbles accents."""
    line = io.StringIO()
    line.write("\ufeff")
    writer = csv.writer(line)
    for row in itertools.chain([header], rows):
        writer.writerow(map(as_text, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()
