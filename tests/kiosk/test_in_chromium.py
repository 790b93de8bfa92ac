"""The box's pages as a clerk uses them. PARAPH_SCREENSHOTS=FOLDER keeps a picture of each state, at both sizes."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from paraph.device.clerks import Clerks
from paraph.device.sync.client import sync
from paraph.handwriting import Writer
from paraph.kiosk.demonstration import demonstration, server_for, sheet_of
from paraph.kiosk.running import running
from paraph.protocol.errors import SyncError
from tests.browser import DESKTOP, TOUCH_SCREEN, barriers
from tests.counter import PIN, change_settings, pretend_paired

expect.set_options(timeout=20_000)


@pytest.fixture
def address(service):
    with running(service, 0) as address:
        yield address


@pytest.fixture
def counter(page, address):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    yield page
    assert all(url.removeprefix("blob:").startswith(address) for url in asked)


def inspect(page, name):
    """No page has a barrier, and on the counter nothing is out of sight."""
    page.wait_for_load_state()
    for size in (DESKTOP, TOUCH_SCREEN):
        page.set_viewport_size(size)
        if folder := os.environ.get("PARAPH_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{size['width']}.png"))
        assert barriers(page) == []
        if page.locator("#counter").count():
            expect(page.locator("#check")).to_be_in_viewport(ratio=1)


def scan(page, number, word):
    """As a keyboard-wedge reader does it."""
    page.keyboard.type(f"{number}\n")
    expect(page.locator(".verdict h2")).to_have_text(word)
    return page.locator(".verdict")


def press(page, name):
    """By keyboard alone."""
    target = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
    expect(target).to_be_visible()
    for _ in range(30):
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    return pytest.fail(f"Tab does not reach {name}")


def eventually(page, address, text):
    for _ in range(120):
        if text in page.goto(address).text():
            return
        page.wait_for_timeout(250)
    pytest.fail(f"{address} never said {text}")


def test_accept_by_keyboard_and_the_page_clears_itself(counter, camera, files):
    camera.show(files.genuine)
    expect(counter.locator("#preview")).to_be_visible()
    inspect(counter, "ready")
    counter.clock.install()
    verdict = scan(counter, "00417", "Accept")
    expect(verdict).to_contain_text("Go ahead")
    expect(counter.locator("#writer")).to_have_value("")
    counter.clock.fast_forward(21_000)
    expect(verdict).to_have_count(0)
    expect(counter.locator("#writer")).to_be_focused()


def test_review_and_override_by_keyboard(counter, camera, files, box):
    camera.show(files.copy)
    scan(counter, "00417", "Review")
    inspect(counter, "verdict-review")
    press(counter, "Review now")
    expect(counter.locator("#pin")).to_be_focused()
    counter.keyboard.type("0000\n")
    expect(counter.get_by_role("alert")).to_contain_text("wrong")
    inspect(counter, "sign-in")
    expect(counter.locator("#pin")).to_be_focused()
    counter.keyboard.type(f"{PIN}\n")
    expect(counter.locator("#note")).to_be_focused()
    counter.keyboard.type("Passport seen\n")  # Enter alone decides nothing
    inspect(counter, "review")
    assert counter.evaluate("[...document.images].filter(image => image.naturalWidth > 99).length") >= 9
    press(counter, "Approve")
    expect(counter.locator(".outcome")).to_have_text("Approved by clerk1: Passport seen")
    inspect(counter, "approved")
    machine, human = box.audit.records()
    assert (machine.decision, human.decision, human.clerk, human.concerns) == (
        "review",
        "approved",
        "clerk1",
        machine.id,
    )


def test_decline_by_touch_and_specimens_leave_an_idle_screen(counter, post, files):
    post(files.copy)
    counter.clock.install()
    counter.get_by_role("link", name="Reviews").click()
    for name in (*PIN, "Sign in"):
        counter.get_by_role("button", name=name, exact=True).click()
    expect(counter.locator("tbody tr")).to_have_count(1)
    inspect(counter, "reviews")
    counter.locator("tbody a").click()
    counter.wait_for_load_state()
    for name in ("No ID shown", "Decline"):
        counter.get_by_role("button", name=name).click()
    expect(counter.locator(".outcome")).to_contain_text("Declined by clerk1")
    counter.wait_for_load_state()
    counter.clock.fast_forward(301_000)
    expect(counter.get_by_role("link", name="Sign in")).to_be_visible()
    counter.go_back()
    expect(counter.locator(".specimens")).to_have_count(0)


def test_recapture_keeps_the_number_for_another_try(counter, camera, files):
    camera.show(files.blank)
    scan(counter, "00417", "Recapture")
    inspect(counter, "verdict-recapture")
    camera.show(files.genuine)
    scan(counter, "", "Accept")
    inspect(counter, "verdict-accept")
    counter.keyboard.type("9")
    expect(counter.locator(".verdict")).to_have_count(0)


def test_unknown_customer_then_an_uploaded_stranger(counter, files):
    scan(counter, "417", "Unknown customer")
    inspect(counter, "verdict-unknown")
    counter.keyboard.type("00417")
    counter.set_input_files("#image", files.stranger)
    expect(counter.locator(".verdict h2")).to_have_text("Reject")
    inspect(counter, "verdict-reject")
    scan(counter, "00417", "Recapture")  # of the empty table: the file is not sent again
    counter.get_by_role("link", name="Status").click()
    inspect(counter, "status")


def test_camera_unplugged_and_back(counter, camera, files):
    camera.unplug()
    expect(counter.locator("#camera-fault")).to_contain_text("Check its cable")
    inspect(counter, "unplugged")
    expect(scan(counter, "00417", "Not checked")).to_contain_text("cannot be found")
    camera.show(files.genuine)
    camera.mend()
    counter.keyboard.press("Escape")
    expect(counter.locator("#preview")).to_be_visible()
    expect(counter.locator("#camera-fault")).to_be_hidden()
    scan(counter, "00417", "Accept")


def test_a_page_left_open_says_when_sync_is_late_and_then_reviews_everything(page, address, camera, signatures, box):
    page.clock.install()
    page.goto(address)
    pretend_paired(box, hours_ago=5)
    page.clock.fast_forward(16_000)
    expect(page.locator("#notices")).to_contain_text("not synced for 5 hours")
    camera.show(signatures[0])
    scan(page, "00417", "Accept")
    pretend_paired(box, hours_ago=80)
    page.reload()
    expect(page.locator("#writer")).to_be_focused()
    expect(scan(page, "00417", "Review")).to_contain_text("out of touch")
    inspect(page, "stale")


def test_a_service_that_is_down_gives_no_verdict(page, service):
    change_settings(service.box, "counter", clear_seconds=0)
    with running(service, 0) as address:
        page.goto(address)
    expect(scan(page, "00417", "Not checked")).to_contain_text("did not answer")


def test_with_no_camera_enter_asks_for_a_file(page, service, address, files):
    service.source = None
    page.goto(address)
    with page.expect_file_chooser() as choosing:
        page.keyboard.type("00417\n")
    choosing.value.set_files(files.genuine)
    expect(page.locator(".verdict h2")).to_have_text("Accept")


def test_with_the_server_down_the_counter_goes_on(page, service, camera, files, tmp_path):
    service.box.remove("00417")
    Clerks(service.box.database).drop(None, "local")
    with server_for(service.box, tmp_path / "server", {"00417": sheet_of(Writer(4))}, PIN):
        pass
    with pytest.raises(SyncError):
        sync(service.box.database)
    camera.show(files.genuine)
    with running(service, 0) as address:
        page.goto(address)
        scan(page, "00417", "Accept")
        page.goto(f"{address}sign-in?then=/status")
        expect(page.locator("#pin")).to_be_focused()
        page.keyboard.type(f"{PIN}\n")
        expect(page.locator("main")).to_contain_text("1 to upload")
        expect(page.locator(".notice.fault").first).to_contain_text("server")
        inspect(page, "server-down")


def test_the_demonstration_from_a_sheet_to_an_officer_and_back_to_an_accept(page):
    def lay(scene, number):
        page.fill("#writer", "")
        page.select_option("#scene", label=scene)
        expect(page.locator("#writer")).to_have_value(number)

    with demonstration(4, 0) as directions:
        counter, server = re.findall(r"https?://\S+", directions)
        pin, password = re.search(r"PIN (\d+).*?officer1, password (\S+)", directions, re.DOTALL).groups()
        page.goto(counter)
        expect(page.locator("#preview")).to_be_visible()
        inspect(page, "demo")
        scan(page, "", "Accept")
        inspect(page, "demo-accept")

        page.goto(f"{counter}enrol")
        expect(page.locator("#pin")).to_be_focused()
        page.keyboard.type(f"{pin}\n")
        lay("The specimen sheet of 02750, to enrol", "02750")
        inspect(page, "enrol")
        press(page, "Capture the sheet")
        expect(page.locator("h1")).to_have_text("Customer 02750: 8 usable specimens")
        inspect(page, "enrol-found")
        press(page, "Send for approval")
        expect(page.locator(".notice.ok")).to_contain_text("goes to an officer")
        page.goto(counter)
        lay("New customer 02750 signs", "02750")
        page.click("#check")
        expect(page.locator(".verdict h2")).to_have_text("Not yet approved")

        page.goto(server)
        page.get_by_label("Name").fill("officer1")
        page.get_by_label("Password").fill(password)
        press(page, "Sign in")
        page.get_by_role("link", name="Approvals").click()
        eventually(page, page.url, "02750")
        page.get_by_role("checkbox", name="02750").check()
        page.get_by_role("button", name="Approve those ticked").click()
        expect(page.locator("main")).to_contain_text("Nothing is waiting")

        eventually(page, f"{counter}metrics", "paraph_writers 4")
        page.goto(counter)
        expect(page.locator("#writer")).to_have_value("02750")
        expect(scan(page, "", "Accept")).to_contain_text("02750")
        press(page, "Details")
        press(page, "Offer as a new specimen")
        expect(page.locator("main")).to_contain_text("Offered as a specimen by clerk1")
