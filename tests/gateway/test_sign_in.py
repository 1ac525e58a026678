import time

import pytest

from browsing import browser, gateway, program
from penwatch.v1.tokens_pb2 import CreateSignInLinkRequest, RevokeTokenRequest
from serving import ADMIN, SERVICE, Serve, eventually, free_port, new_token


@pytest.fixture(scope="module")
def replica(server):
    with gateway(server.address) as base:
        yield base


def link_for(server, made):
    return server.admin.call(CreateSignInLinkRequest(token_id=made.token.id)).url


def test_a_link_works_once_and_its_session_on_every_replica_until_the_token_goes(server, replica):
    made = new_token(server.admin, "viewer", "mine")
    link = link_for(server, made)
    with browser(replica, "") as user, browser(server.dashboard, "") as other:
        # As a chat's preview does.
        assert other.get(link).status_code == 200
        assert user.post("/sign-in", data={"secret": link}).status_code == 303
        assert "has been used" in other.post("/sign-in", data={"secret": link}).text
        for base in (replica, server.dashboard):
            assert user.get(f"{base}/farms/mine").status_code == 200
            assert user.get(f"{base}/farms/theirs").status_code == 403
        unused = link_for(server, made)
        server.admin.call(RevokeTokenRequest(token_id=made.token.id))
        assert other.post("/sign-in", data={"secret": unused}).status_code == 401
        for base in (replica, server.dashboard):
            eventually(lambda base=base: user.get(f"{base}/farms/mine").status_code == 303, 20)


def test_signing_out_ends_the_session_and_not_the_token(replica):
    with browser(replica) as user, program(replica) as client:
        cookies = dict(user.cookies)
        assert ADMIN not in cookies["penwatch"]
        user.post("/sign-out")
        assert not user.cookies
        user.cookies = cookies
        eventually(lambda: user.get("/").status_code == 303, 20)
        assert client.get("/me").json()["role"] == "ROLE_ADMIN"


def test_behind_an_ingress_that_ends_tls_the_cookie_is_secure_and_no_address_is_plain(replica):
    with browser(replica, "") as user:
        user.headers.update(
            {"Host": "pens.example", "Origin": "https://pens.example", "X-Forwarded-Proto": "https"}
        )
        response = user.post("/sign-in", data={"secret": ADMIN, "then": "/alerts?show=all"})
        assert response.headers["Location"] == "/alerts?show=all"
        cookie, *rest = response.headers["Set-Cookie"].split("; ")
        assert cookie.startswith("__Host-penwatch=")
        assert {"Secure", "HttpOnly", "SameSite=lax", "Path=/"} <= set(rest)
        page = user.post("/account", headers={"Cookie": cookie}).text
        assert 'value="https://pens.example/sign-in#' in page
        # A neighbouring host could have set this one.
        assert user.get("/", headers={"Cookie": cookie.removeprefix("__Host-")}).status_code == 303


@pytest.mark.parametrize(
    "then", ["//example.org", "/\\example.org", "https://example.org", "/\t/a"]
)
def test_signing_in_leads_to_no_other_site(server, then):
    with browser(server.dashboard, "") as user:
        assert (
            user.post("/sign-in", data={"secret": ADMIN, "then": then}).headers["Location"] == "/"
        )


def test_machines_and_mistyped_tokens_cannot_sign_in(server, replica):
    refusals = {new_token(server.admin, "ingest").secret: 403, SERVICE: 403, "": 401, "Ñ": 401}
    with browser(replica, "") as user:
        for secret, status in refusals.items():
            assert user.post("/sign-in", data={"secret": secret}).status_code == status
        assert not user.cookies


def test_a_replica_says_what_it_cannot_reach(replica):
    with program(replica) as client:
        response = client.post(
            "/farms/mine/pens/pen/cameras/camera/recordings", params={"start_s": time.time()}
        )
    assert (response.status_code, "--ingest" in response.text) == (503, True)


def test_an_outage_signs_nobody_out_and_fails_no_health_check():
    with gateway(f"127.0.0.1:{free_port()}") as base, browser(base, "") as user:
        user.cookies = {"penwatch": "pws_any"}
        page = user.get("/")
        assert (page.status_code, "cannot answer just now" in page.text) == (503, True)
        assert user.get("/healthz").status_code == 200


def test_a_shared_server_writes_no_sign_in_link_to_its_log(tmp_path):
    roles = ("registry", "welfare", "gateway")
    with Serve(*roles, "--public-url", "https://pens.example", folder=tmp_path) as shared:
        assert shared.banner.splitlines()[1:] == ["Dashboard: https://pens.example"]
