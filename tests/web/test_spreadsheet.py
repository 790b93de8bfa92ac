import csv
import io

import pytest

from paraph.web.spreadsheet import csv_lines


def cells(row, delimiter=","):
    text = "".join(csv_lines(["first", "second"], [row])).removeprefix("\ufeff")
    return [cell for line in list(csv.reader(io.StringIO(text), delimiter=delimiter))[1:] for cell in line]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "00417", "4111111111111111", "1E5"])
def test_what_a_spreadsheet_would_run_or_round_is_marked_as_text(text):
    assert cells([text])[0].startswith("'")


def test_ordinary_text_and_numbers_are_left_alone():
    assert cells(['Zoë, "Z"', "417", "a-b", -1.5, None]) == ['Zoë, "Z"', "417", "a-b", "-1.5", ""]


def test_no_formula_appears_where_the_separator_is_a_semicolon():
    assert not any(cell.startswith("=") for cell in cells(["a", "b;=1+1;", 'c;"=2', "d\n=3"], ";"))
