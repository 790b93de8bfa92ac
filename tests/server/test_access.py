import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.server import enrolment, fleet, history, signin, staff, tables
from paraph.server.errors import ConflictError, LockedError, SignInError
from paraph.server.web import access
from tests.server.support import PASSWORD, Visitor

OPEN = {"static", "web.static", "account.health", "account.sign_in_form", "account.sign_in", "api.description"}
OPEN |= {"boxes.trust", "boxes.pair"}


def routes(app):
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield rule.endpoint, method, re.sub("<.*?>", "x", rule.rule)


@pytest.fixture
def signed_in(server, app):
    def visitor(role):
        staff.add_user(server, f"{role}1", role, password=PASSWORD)
        visitor = Visitor(app)
        assert visitor.sign_in(f"{role}1").status_code == 303
        return visitor

    return visitor


def test_nothing_is_reachable_without_credentials(app):
    for endpoint, method, path in routes(app):
        if endpoint not in OPEN:
            answer = app.test_client().open(path, method=method, headers={"Authorization": "Bearer guess"})
            assert answer.status_code == 401 or answer.location.startswith("/sign-in"), path


def test_a_clerk_reaches_only_their_own_account(app, signed_in):
    clerk = signed_in("clerk")
    for endpoint, method, path in routes(app):
        if endpoint not in OPEN and not endpoint.startswith("account."):
            answer = clerk.client.open(path, method=method, base_url="https://localhost")
            assert answer.status_code == (401 if endpoint.startswith(("api.", "boxes.")) else 403), path
    assert clerk.get("/account").status_code == 200
    assert clerk.post("/account/pin", present=PASSWORD, pin="482915", again="482915").status_code == 403


@pytest.mark.parametrize(
    ("role", "pages"),
    [
        ("administrator", "writers enrol approvals fleet history changes holds staff settings"),
        ("officer", "writers enrol approvals fleet"),
        ("auditor", "writers fleet history changes holds"),
    ],
)
def test_each_role_sees_its_pages(signed_in, role, pages):
    visitor, every = (
        signed_in(role),
        ["writers", "enrol", "approvals", "fleet", "history", "changes", "holds", "staff", "settings"],
    )
    assert [page for page in every if visitor.get(f"/{page}").status_code == 200] == pages.split()


def test_an_auditor_changes_nothing_but_holds(app):
    with app.app_context():
        changing = {
            endpoint
            for endpoint, method, _ in routes(app)
            if method != "GET" and "auditor" in access.roles_for(endpoint)
        }
    assert {endpoint for endpoint in changing if not endpoint.startswith("account.")} == {"api.hold", "writers.hold"}


def test_a_form_needs_its_csrf_token_and_its_own_origin(server, signed_in):
    administrator = signed_in("administrator")
    for forged in ({"csrf": ""}, {"csrf": "é"}, {"headers": {"Origin": "https://elsewhere.example"}}):
        assert administrator.post("/fleet", name="counter-1", **forged).status_code == 403
    assert fleet.list_devices(server) == []
    assert "paraph pair paraph1." in administrator.post("/fleet", name="counter-1").text


def test_a_one_time_password_must_be_changed_first(server, app):
    first, visitor = staff.set_password(server, "admin"), Visitor(app)
    cookie = visitor.sign_in("admin", first).headers["Set-Cookie"]
    assert all(flag in cookie for flag in ("Secure", "HttpOnly", "SameSite"))
    assert visitor.get("/writers").location == "/account"
    for bad in ("short", "a" * 20, first):
        assert visitor.post("/account/password", present=first, password=bad, again=bad).status_code == 400
    visitor.post("/account/password", present=first, password=PASSWORD, again=PASSWORD)
    assert visitor.get("/writers").status_code == 200
    assert Visitor(app).sign_in("admin", first).status_code == 401


def test_guesses_made_at_once_are_limited_and_the_lock_ends(on_both, server, monkeypatch):
    staff.add_user(server, "officer1", "officer", password=PASSWORD)

    def attempt(password):
        try:
            return bool(signin.sign_in(server, "officer1", password, "test"))
        except SignInError as error:
            return type(error)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(attempt, map(str, range(12)))).count(SignInError) == signin.MOST_ATTEMPTS
    assert attempt(PASSWORD) is LockedError
    monkeypatch.setattr(signin, "LOCK_SECONDS", 0)
    assert attempt(PASSWORD) is True


def test_one_address_cannot_try_many_names(server, app, monkeypatch):
    monkeypatch.setattr(signin, "MOST_FROM_AN_ADDRESS", 2)
    assert [Visitor(app).sign_in(name).status_code for name in "abc"] == [401, 401, 429]


@pytest.mark.parametrize("end", ["sign out", "idle", "reset", "remove"])
def test_a_session_ends(server, signed_in, monkeypatch, end):
    officer = signed_in("officer")
    {
        "sign out": lambda: officer.post("/sign-out"),
        "idle": lambda: monkeypatch.setattr(signin, "IDLE_SECONDS", 0),
        "reset": lambda: staff.set_password(server, "officer1"),
        "remove": lambda: staff.remove_user(server, "officer1"),
    }[end]()
    assert officer.get("/writers").location.startswith("/sign-in")


def test_signing_in_never_leads_to_another_site(server, app):
    staff.add_user(server, "officer1", "officer", password=PASSWORD)
    for to, location in (("/fleet", "/fleet"), ("//elsewhere.example", "/"), ("/%5Celsewhere.example", "/")):
        assert Visitor(app).post(f"/sign-in?to={to}", name="officer1", password=PASSWORD).location == location


def test_a_token_is_revoked_and_no_secret_is_stored(server, app, command):
    token = command("token", "add", "till", "--role", "auditor").stdout.strip()
    password = command("user", "add", "clerk1", "--role", "clerk", "--pin", input="482915\n").stdout.strip()
    with server.reading() as db:
        stored = str([db.execute(table.select()).all() for table in tables.metadata.tables.values()])
    assert not any(secret in stored for secret in (token, password, "482915"))
    for status in (200, 401):
        assert (
            app.test_client().get("/api/v1/writers", headers={"Authorization": f"Bearer {token}"}).status_code == status
        )
        command("token", "revoke", "till")


def test_the_last_administrator_stays(server):
    for remove in (
        lambda: staff.remove_user(server, "admin"),
        lambda: staff.change_user(server, "admin", role="clerk"),
    ):
        with pytest.raises(ConflictError, match="no administrator"):
            remove()
    assert staff.list_users(server)[0].role == "administrator"


def test_an_unknown_page_and_a_broken_database_give_nothing_away(server, app, program):
    officer = program("officer")
    assert app.test_client().get("/nowhere").status_code == 404
    with server.changing() as change:
        change.db.exec_driver_sql("DROP TABLE accounts")
    answer = officer.get("/api/v1/writers")
    assert answer.status_code == 503 and "accounts" not in answer.text


def test_a_strangers_large_request_is_refused_unread(app):
    for path in ("/sign-in", "/sync/pair"):
        assert app.test_client().post(path, data={"name": "x" * 100_000}).status_code == 413


def test_users_text_stays_text_and_changes_are_logged_by_name(on_both, server, signed_in, files):
    officer, writer = signed_in("officer"), '<b>"../%_&'
    enrolment.enrol(server, writer, files.specimens[:1])
    link = re.search(r'href="(/writer\?[^"]*)"', officer.get("/writers?search=%25_%00").text)[1]
    officer.post("/writer/suspension", writer=writer, suspended="true", reason="<script>\0")
    page = officer.get(link).text
    assert "&lt;script&gt;" in page and writer not in page
    assert history.changes(server, writer)[0][2:4] == ("officer1", "suspended")
