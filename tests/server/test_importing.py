import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

from paraph.errors import InvalidValueError
from paraph.handwriting import Writer
from paraph.imaging.picture import Zone
from paraph.server import accounts, sites, tables
from paraph.server.manifests import Card, Entry, entries_in

CLEAN = 'account,signer,file,page,zone,group\n00417,Zoë,cards/a.pdf,2,"0.1,0.2,0.5,0.3",north\n00417,Zoë,b.png,,,\n'


def outcomes(result):
    return [(it["writer"], it["signer"], it["outcome"]) for it in map(json.loads, result.stdout.splitlines())]


@pytest.fixture
def cards(tmp_path, files):
    for folder, pictures in {
        "00417": files.specimens[:2],
        "00418/first/Genuine": files.specimens[2:4],
        "00418/first/forged": [files.stranger],
        "00418/second": [files.stranger],
        "bad": [files.blank],
        "empty": [],
        "__MACOSX": [files.blank],
    }.items():
        (tmp_path / "cards" / folder).mkdir(parents=True)
        for picture in pictures:
            shutil.copy(picture, tmp_path / "cards" / folder)
    return tmp_path / "cards"


def test_a_dry_run_says_what_would_happen_and_enrols_nobody(server, command, cards):
    assert outcomes(command("import", cards, "--dry-run", "--json")) == [
        ("00417", "", "would enrol"),
        ("00418", "first", "would enrol"),
        ("00418", "second", "would enrol"),
        ("bad", "", "refused"),
        ("empty", "", "refused"),
    ]
    assert accounts.list_accounts(server) == []


def test_an_import_ends_with_those_refused_and_goes_on_where_it_stopped(on_both, server, command, cards, files):
    result = command("import", cards)
    *_, summary, bad, empty = result.stdout.splitlines()
    assert (result.exit_code, summary) == (1, "Enrolled: 3, refused: 2.")
    assert "'bad': blank.png cannot be enrolled" in bad and "holds no pictures" in empty

    shutil.copy(files.genuine, cards / "empty")
    shutil.copy(files.genuine, cards / "00418/second")
    accounts.erase(server, "00417")
    again = command("import", cards, "--json")
    assert [outcome for *_, outcome in outcomes(again)] == ["refused", "done before", "refused", "refused", "enrolled"]
    assert "was erased" in again.stdout and "already enrolled" in again.stdout


def test_a_manifest_takes_each_card_from_its_page_and_zone_and_keeps_only_that(server, command, tmp_path):
    pages = []
    for occasion in (1, 2):
        page = np.full((900, 1300), 255, np.uint8)
        for top, seed in ((40, 4), (490, 5)):
            signature = Writer(seed).sign(occasion)
            page[top : top + signature.shape[0], 50 : 50 + signature.shape[1]] = signature
        pages.append(Image.fromarray(page))
    pages[0].save(tmp_path / "cards.tif", save_all=True, append_images=pages[1:])
    rows = [f"{n};cards.tif;{page};0 {top} 1 0,5;north" for n, top in ((1, 0), (2, "0,5")) for page in (1, 2)]
    (tmp_path / "cards.csv").write_text("\n".join(["Account;File;Page;Zone;Group", *rows]))
    sites.add_group(server, "north")

    assert command("import", tmp_path / "cards.csv").exit_code == 0
    assert [(it.writer, it.groups, it.signers[0].specimens) for it in accounts.list_accounts(server)] == [
        ("1", ["north"], 2),
        ("2", ["north"], 2),
    ]
    with server.reading() as db:
        kept = [Image.open(io.BytesIO(data)) for data in db.scalars(select(tables.scans.c.data))]
    assert [(scan.size, scan.n_frames) for scan in kept] == [((1300, 450), 1)] * 4


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nAccount;Signer;File;Page;Zone;Group\n"
        "00417;Zoë;cards\\a.pdf;2,0;0,1 0,2 0,5 0,3;north\n00417;Zoë;b.png\n",
        "Old cards,,,\n,,,\n" + CLEAN + ",,,,,\n\n",
        CLEAN.replace("00417", "'00417").replace("ë", "e\u0308"),
        CLEAN.replace("00417", '="00417"').replace("account,signer", '"account" , "signer"'),
        "file\tnotes\twriter\tsigner\tpage\tzone\tbranch\n"
        "cards/a.pdf\tx\t00417\tZoë\t2\t0.1,0.2,0.5,0.3\tnorth\nb.png\t\t00417\tZoë",
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "m.csv").write_bytes(saved.encode())
    cards = [Card(tmp_path / "cards/a.pdf", page=2, zone=Zone(0.1, 0.2, 0.5, 0.3)), Card(tmp_path / "b.png")]
    assert entries_in(tmp_path / "m.csv") == [Entry("00417", "Zoë", cards, {"north"})]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("1.23457E+15,a.png", "rounded the account"),
        (",a.png", "account cannot be empty"),
        ("1,", "names no file"),
        ("1,a.png,two", "A page is a whole number"),
        ("1,a.png,1,10,20,30,40", "needs quotes"),
    ],
)
def test_a_bad_row_is_refused_by_its_line_and_the_rest_go_on(tmp_path, row, problem):
    (tmp_path / "m.csv").write_text(f"account,file,page,zone\n{row}\n2,b.png\n")
    bad, good = entries_in(tmp_path / "m.csv")
    assert bad.problem.startswith("Line 2") and problem in bad.problem and good.problem is None


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CLEAN.encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (b"00417,a.png\n", "line of headings"),
        (b"account,singer,file\n", "call it 'signer'"),
        (b"account,file,file\n", "two columns"),
        (b'account,file\n1,"a.png\n2,b.png\n', "not CSV"),
    ],
)
def test_a_manifest_that_cannot_be_followed_says_why(tmp_path, saved, cause):
    (tmp_path / "m.csv").write_bytes(saved)
    with pytest.raises(InvalidValueError, match=cause):
        entries_in(tmp_path / "m.csv")
