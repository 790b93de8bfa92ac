import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from paraph.choices import METHODS
from paraph.cli import main
from paraph.evaluation.photographs import photographed, signed
from paraph.imaging.loader import load
from tests.imaging.pages import FORM_ZONE, cheque


def test_enrol_verify_list_and_remove(run, files):
    assert run("enrol", "00417", *files.specimens).stdout == "Enrolled 00417 from 8 specimens, with strokes.\n"
    pictures = files.genuine, files.copy, files.stranger, files.blank, "missing.png"
    assert [run("verify", "00417", picture).exit_code for picture in pictures] == [0, 3, 4, 5, 1]
    listed = json.loads(run("writers", "--json").stdout)
    assert (listed["writer"], listed["method"], listed["specimens"]) == ("00417", "strokes", 8)
    assert run("remove", "00417").exit_code == 0
    assert run("writers").stdout == ""
    assert run("remove", "00417").stderr == "Error: No writer is enrolled as '00417'.\n"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_enrols_from_folders(run, files, customer, tmp_path, method):
    for kind in ("genuine", "forged"):
        (tmp_path / kind).mkdir()
    for number, file in enumerate(files.specimens):
        shutil.copy(file, tmp_path / "genuine")
        Image.fromarray(customer.forged(number)).save(tmp_path / "forged" / f"{number}.PNG")
    (tmp_path / "genuine" / "._junk.png").write_bytes(b"\0")
    result = run("enrol", "1", tmp_path / "genuine", "--method", method, "--forgeries", tmp_path / "forged", "--json")
    assert json.loads(result.stdout) == {"writer": "1", "method": method, "specimens": 8, "warnings": []}
    assert run("verify", "1", files.stranger).exit_code in (3, 4)


def test_a_refused_enrolment_says_why_in_one_line_and_stores_nothing(run, files):
    for bad in ([files.blank], ["missing.png"], [files.specimens[0]]):
        result = run("enrol", "1", *files.specimens, *bad)
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
        assert bad[0] in result.stderr
    assert run("writers").stdout == ""


def test_home_may_come_before_or_after_the_command(run, files, tmp_path):
    run("--home", tmp_path / "other", "enrol", "1", files.genuine)
    assert run("writers").stdout == ""
    assert run("writers", "--home", tmp_path / "other").stdout.startswith("1 ")


def test_a_form_is_added_used_and_removed(run, files, customer, tmp_path):
    random = np.random.default_rng(0)
    Image.fromarray(cheque()).save(tmp_path / "blank.png")
    Image.fromarray(photographed(signed(cheque(), FORM_ZONE, customer.sign(9), random), random)).save(
        tmp_path / "in.jpg"
    )
    run("enrol", "1", *files.specimens)
    assert run("verify", "1", tmp_path / "in.jpg").exit_code == 5
    assert run("form", "add", "cheque", tmp_path / "blank.png", "--zone", "900,430,620,230").exit_code == 0
    assert run("form", "add", "cheque", tmp_path / "blank.png", "--zone", "900,430,620,230").exit_code == 1
    assert run("form", "list").stdout == "cheque\n"
    assert run("verify", "1", tmp_path / "in.jpg").exit_code == 0
    run("form", "remove", "cheque")
    assert run("form", "list").stdout == ""


def test_slip_writes_a_pdf_of_the_paper_asked_for(run, tmp_path):
    run("slip", tmp_path / "out.pdf", "--paper", "letter")
    height, width = load(tmp_path / "out.pdf").shape
    assert height / width == pytest.approx(11 / 8.5, abs=0.001)


def test_the_demo_says_that_it_is_generated_and_accepts_the_customer_alone(run, home):
    output = run("demo").stdout
    assert "generated" in output
    assert [line.split("  ")[0] for line in output.splitlines() if "ACCEPT" in line] == ["The customer signs"]
    assert not home.exists()


def test_every_commands_help_shows_examples(run):
    for name in main.list_commands(None):
        if not hasattr(main.get_command(None, name), "commands"):
            assert f"paraph {name}" in run(name, "--help").stdout.split("Example", 1)[1]


def test_help_imports_no_heavy_library():
    script = "import sys; from paraph.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "cv2", "flask", "onnxruntime", "sqlalchemy", "PIL"} & set(imported)
