"""No route is open, and none crosses farms. The routes are read from the application."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from browsing import NAME, browser, program
from penwatch.gateway.app import create_app
from penwatch.runtime.guard import Guard, no_such_token
from serving import new_token

ROUTES = [
    (verb, route.path_format)
    for route in iter_route_contexts(create_app(None, Guard("", no_such_token)).routes)
    for verb in sorted(route.methods)
]
# None of these holds data. An evidence link carries its own key.
OPEN = {"/healthz", "/sign-in", "/static/{name}", "/api/v1/openapi.json"}
LINKS = "/evidence/{evidence_id}"
API = [(v, p.removeprefix("/api/v1")) for v, p in ROUTES if "/api/" in p and p not in OPEN]
PAGES = [(v, p) for v, p in ROUTES if "/api/" not in p and p not in {*OPEN, LINKS}]
FORM = {
    "name": "New",
    "answer": "resolve",
    "drawing": "{}",
    "time_zone": "UTC",
    "with_history": "1",
}


def address(server, path, farm):
    alert = next(server.admin.alerts(farm))
    return path.format(
        farm=farm,
        pen="pen",
        camera="camera",
        alert=alert.id.split("/")[2],
        evidence=alert.snapshot.id.split("/")[2],
        webhook="hook",
        token=server.admin.who_am_i().id,
    )


def call(client, verb, url):
    with client.stream(verb, url, json={"name": "New"} if verb == "PATCH" else {}) as response:
        return response.status_code, "" if "watch" in url else response.read().decode()


def visit(client, verb, url):
    if verb == "GET":
        return client.get(url)
    return client.post(url, data=FORM, params={"start": "2027-01-01T00:00"})


def stored(server, farm):
    admin = server.admin
    alerts = [(alert.state, alert.label) for alert in admin.alerts(farm)]
    return admin.farm(farm), list(admin.pens(farm)), list(admin.cameras(farm)), alerts


@pytest.fixture(autouse=True)
def _nothing_changes(server):
    before = [stored(server, farm) for farm in ("mine", "theirs")]
    yield
    assert [stored(server, farm) for farm in ("mine", "theirs")] == before


def test_no_route_is_open(server):
    assert len(API) > 60
    assert len(PAGES) > 30
    with browser(server.dashboard) as user:
        for secret in ("", "pw_made_up"):
            # A session's cookie opens no route of the API.
            with program(server.dashboard, secret) as stranger:
                stranger.cookies = user.cookies
                for verb, path in API:
                    assert call(stranger, verb, address(server, path, "mine"))[0] == 401, path
    with browser(server.dashboard, "") as stranger:
        for cookie in ("", "pws_made_up"):
            stranger.cookies = {"penwatch": cookie}
            for verb, path in PAGES:
                response = visit(stranger, verb, address(server, path, "mine"))
                assert response.status_code == (303 if verb == "GET" else 401), path
                assert verb == "POST" or response.headers["Location"].startswith("/sign-in")
        evidence_id = next(server.admin.alerts("mine")).snapshot.id
        assert stranger.get(LINKS.format(evidence_id=evidence_id)).status_code == 403


def test_no_route_crosses_farms(server):
    secret = new_token(server.admin, "admin", "mine").secret
    with program(server.dashboard, secret) as client:
        for verb, path in API:
            status, text = call(client, verb, address(server, path, "theirs"))
            assert status == 403 if "{farm}" in path else "theirs" not in text, path
    with browser(server.dashboard, secret) as user:
        for verb, path in sorted(PAGES, key=lambda route: route[1] == "/sign-out"):
            response = visit(user, verb, address(server, path, "theirs"))
            assert (
                response.status_code == 403 if "{farm}" in path else "theirs" not in response.text
            )
    with browser(server.dashboard, secret) as user:
        for url in ("/alerts?of=theirs", "/alerts?of=theirs/pen"):
            assert user.get(url).status_code == 403
        assert user.get("/farms/mine/report?pen=../theirs/pen").status_code == 404
    assert not server.admin.who_am_i().revoked


def test_a_viewer_sees_every_page_and_changes_nothing(server):
    secret = new_token(server.admin, "viewer", "mine").secret
    with browser(server.dashboard, secret) as viewer, program(server.dashboard, secret) as client:
        for verb, path in PAGES:
            if verb == "GET":
                response = viewer.get(address(server, path, "mine"))
                assert response.status_code == 200, path
                assert "script-src 'self';" in response.headers["Content-Security-Policy"]
                if response.headers["Content-Type"].startswith("text/html"):
                    assert NAME not in response.text, path
                    assert not re.search(r'<style| style=| on\w+="|https?://(?!127)', response.text)
            elif path not in ("/sign-out", "/account"):
                assert visit(viewer, verb, address(server, path, "mine")).status_code == 403, path
        for verb, path in API:
            if verb != "GET" and path not in ("/detect", "/sign-in-links"):
                assert call(client, verb, address(server, path, "mine"))[0] == 403, path


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_no_form_can_be_posted_from_another_site(server, headers):
    with browser(server.dashboard) as user:
        user.headers = headers
        for verb, path in [*PAGES, ("POST", "/sign-in")]:
            if verb == "POST":
                response = visit(user, verb, address(server, path, "mine"))
                assert response.status_code == 403, path
                assert "did not come from" in response.text
