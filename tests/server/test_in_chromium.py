"""The server's pages as staff use them. Set PARAPH_SCREENSHOTS to a folder to keep a picture of each, at both sizes."""

import os

import pytest
from PIL import Image
from playwright.sync_api import expect

from paraph.device.clerks import Clerks
from paraph.device.counter.enrolling import Enrolling
from paraph.device.counter.reviews import Reviews
from paraph.device.sync.client import pair, sync
from paraph.errors import SuspendedWriterError
from paraph.evaluation.photographs import blank_slip
from paraph.handwriting import Writer
from paraph.kiosk.demonstration import sheet_of
from paraph.server import accounts, enrolment, fleet, sites, staff
from paraph.writers.enrolment import examine, usable
from tests.browser import DESKTOP, TOUCH_SCREEN, barriers
from tests.fleet import add_copies
from tests.server.support import PASSWORD, checked


def look(page, name):
    page.wait_for_load_state()
    for size in (DESKTOP, TOUCH_SCREEN):
        page.set_viewport_size(size)
        if folder := os.environ.get("PARAPH_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/server-{name}-{size['width']}.png", full_page=True)
        assert barriers(page) == []


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def fill(page, values):
    for label, value in values.items():
        page.get_by_label(label).first.fill(value)


@pytest.fixture
def visit(page, server, serving):
    def signed_in_as(role):
        staff.add_user(server, f"{role}1", role, password=PASSWORD)
        page.goto(server.url)
        fill(page, {"Name": f"{role}1", "Password": PASSWORD})
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Writers")).to_be_visible()

    return signed_in_as


def test_an_administrator_sets_up_a_branch(page, server, serving, box, tmp_path):
    first = staff.set_password(server, "admin")
    page.goto(server.url)
    fill(page, {"Name": "admin", "Password": "a guess"})
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    look(page, "sign-in")
    fill(page, {"Password": first})
    press(page, "Sign in")
    fill(page, {"Present password": first, "New password": PASSWORD, "Repeat it": PASSWORD})
    look(page, "account")
    press(page, "Change password")

    press(page, "Settings", "link")
    fill(page, {"New group": "north"})
    press(page, "Add group")
    page.get_by_label("Risk level of the fleet").select_option("strict")
    press(page, "Save")
    Image.fromarray(blank_slip()[0]).save(tmp_path / "blank.png")
    fill(page, {"Form's name": "slip", "Signature zone": "0.1,0.2,0.8,0.6"})
    page.get_by_label("A scan of it").set_input_files(tmp_path / "blank.png")
    press(page, "Register form")
    expect(page.get_by_text("slip", exact=True)).to_be_visible()
    look(page, "settings")

    press(page, "Staff", "link")
    fill(page, {"User's name": "clerk1", "From 4 to 12": "482915"})
    press(page, "Add user")
    press(page, "Done", "link")
    fill(page, {"Program's name": "core banking"})
    press(page, "Make token")
    press(page, "Done", "link")
    page.get_by_label("Manage clerk1").click()
    look(page, "staff")

    press(page, "Fleet", "link")
    fill(page, {"Name of the box": "counter-1"})
    press(page, "Make a pairing token")
    pair(box.database, page.locator(".secret").inner_text().removeprefix("paraph pair "))
    look(page, "token")
    sync(box.database, lambda: ["The camera is unplugged. Check its cable."])
    assert (box.risk, len(box.store.forms())) == ("strict", 1) and Clerks(box.database).sign_in("clerk1", "482915")
    fleet.add_device(server, "counter-2", ["north"])
    press(page, "Done", "link")
    expect(page.get_by_text("The camera is unplugged")).to_be_visible()
    look(page, "fleet")
    page.get_by_label("Manage counter-1").click()
    press(page, "Revoke")
    expect(page.get_by_text("revoked", exact=True)).to_be_visible()


def test_an_officer_enrols_from_a_sheet_suspends_and_erases(page, visit, server, counter, model, files, tmp_path):
    add_copies(server, model, ["00101", "00102", "20-44/17"])
    accounts.suspend(server, "00102")
    sites.add_group(server, "north")
    Image.fromarray(sheet_of(Writer(4))).save(tmp_path / "sheet.png")
    visit("officer")
    look(page, "writers")
    press(page, "Enrol", "link")
    fill(page, {"Account": "00417"})
    page.get_by_label("Specimens").set_input_files([tmp_path / "sheet.png", files.blank])
    page.get_by_text("Method, known forgeries").click()
    look(page, "enrol")
    press(page, "Find the signatures")
    expect(page.get_by_text("blank.png cannot be enrolled")).to_be_visible()
    look(page, "confirm")
    found = page.get_by_role("checkbox")
    count = found.count()
    found.first.uncheck()
    press(page, "Confirm")
    expect(page.get_by_text(f"00417 is enrolled from {count - 1} specimens")).to_be_visible()
    look(page, "writer")
    sync(counter.database)
    assert checked(counter, files.genuine).decision == "accept"

    press(page, "Add specimens", "link")
    page.get_by_label("Specimens").set_input_files(files.genuine)
    press(page, "Find the signatures")
    press(page, "Confirm")
    expect(page.locator(".specimens img")).to_have_count(count)
    with page.expect_download() as download:
        press(page, "genuine.png", "link")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")

    press(page, "Suspend account")
    expect(page.get_by_text("This account is suspended")).to_be_visible()
    sync(counter.database)
    with pytest.raises(SuspendedWriterError):
        checked(counter, files.genuine)
    fill(page, {"Type the account": "0417"})
    press(page, "Erase")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was erased")
    look(page, "refusal")
    page.go_back()
    fill(page, {"Type the account": "00417"})
    press(page, "Erase")
    expect(page.get_by_role("status")).to_contain_text("Erased")
    assert sync(counter.database).dropped == 1


def test_an_officer_approves_singly_and_in_a_batch(page, visit, server, counter, files):
    enrolment.enrol(server, "00417", files.specimens)
    sync(counter.database)
    for seed in (5, 6):
        Enrolling(counter).enrol(f"0050{seed}", usable(examine(map(Writer(seed).sign, range(4)))), "clerk1")
    Enrolling(counter).offer(checked(counter, files.genuine), "clerk1")
    sync(counter.database)
    visit("officer")
    press(page, "Approvals 3", "link")
    look(page, "approvals")
    press(page, "Look closer", "link")
    look(page, "proposal")
    press(page, "Approve")
    page.wait_for_load_state()
    press(page, "Tick all")
    press(page, "Approve those ticked")
    expect(page.get_by_text("Approved 2 of 2")).to_be_visible()
    sync(counter.database)
    assert [(it.id, it.specimens) for it in counter.store.writers()] == [("00417", 9), ("00505", 4), ("00506", 4)]


def test_an_auditor_finds_a_disputed_transaction(page, visit, server, counter, files):
    enrolment.enrol(server, "00417", files.specimens)
    sync(counter.database)
    for number, file in enumerate([files.genuine, files.stranger, files.blank, files.copy]):
        disputed = checked(counter, file, reference=f"T-{number}", clerk="clerk1")
    Reviews(counter).resolve(disputed, approve=True, clerk="clerk1", note="Saw the passport", via="page")
    sync(counter.database)
    visit("auditor")
    press(page, "History", "link")
    expect(page.locator("tbody tr")).to_have_count(5)
    look(page, "history")
    page.get_by_label("Decision").select_option("review")
    with page.expect_download() as download:
        press(page, "Export CSV")
    assert len(download.value.path().read_text().splitlines()) == 2
    press(page, "Search")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody a").click()
    expect(page.get_by_text("Saw the passport")).to_be_visible()
    look(page, "record")
    with page.expect_download() as download:
        press(page, "Export the evidence", "link")
    assert download.value.suggested_filename.endswith(".zip")

    press(page, "History", "link")
    press(page, "Legal holds", "link")
    fill(page, {"Account": "00417", "Reason": "case 12"})
    press(page, "Place a hold")
    expect(page.get_by_role("cell", name="case 12")).to_be_visible()
    look(page, "holds")
    press(page, "Change log", "link")
    expect(page.get_by_role("cell", name="exported evidence")).to_be_visible()
    look(page, "changes")
