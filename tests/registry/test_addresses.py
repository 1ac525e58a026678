"""The check itself. Nothing here is dialled, and no name is looked up."""

import ipaddress
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.addresses import Reach, look_up
from penwatch.camera_url import with_password, without_credentials
from penwatch.errors import PenwatchError
from penwatch.pipeline.surroundings import reach_of
from penwatch.runtime.settings import Settings

NAMES = {
    "db.internal": ["10.9.0.5"],
    "two-faced.example": ["198.51.100.7", "169.254.1.1"],
    "cam.example": ["198.51.100.7"],
}


def reach(**more):
    def known(host):
        return [ipaddress.ip_address(ip) for ip in NAMES[host]] if host in NAMES else look_up(host)

    return Reach([("db.internal", 5432), ("127.0.0.1", 50051)], look_up=known, **more)


@pytest.mark.parametrize(
    "host",
    [
        *(
            "169.254.169.254",
            "2852039166",
            "0xA9FEA9FE",
            "169.254.43518",
            "fe80::1",
            "fd00:ec2::254",
        ),
        *("::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::1", "100.100.100.200"),
        *(
            "0.0.0.0",
            "::",
            "224.0.0.1",
            "127.0.0.1",
            "127.1",
            "127.8.8.8",
            "two-faced.example",
            "10.9.0.5",
        ),
    ],
)
def test_link_local_and_own_addresses_are_refused_in_any_spelling(host):
    with pytest.raises(PenwatchError, match="cannot be used"):
        reach().check(host, 80)


def test_a_farms_own_network_is_allowed_and_the_checked_address_is_the_one_to_dial():
    assert reach().resolve("192.168.1.20", 554) == "192.168.1.20"
    assert reach().resolve("cam.example", 554) == "198.51.100.7"


def test_allowing_a_network_never_opens_a_service_or_a_link_local_address():
    wide = reach(
        allowed=[ipaddress.ip_network("0.0.0.0/0")], denied=[ipaddress.ip_network("10.96.0.0/12")]
    )
    assert wide.check("10.9.0.5", 554)
    assert wide.check("127.0.0.1", 8554)
    for host, port in (
        ("10.9.0.5", 5432),
        ("127.0.0.2", 50051),
        ("169.254.1.1", 80),
        ("10.96.0.1", 443),
    ):
        with pytest.raises(PenwatchError):
            wide.check(host, port)


def test_loopback_is_allowed_only_to_a_server_that_listens_on_nothing_else():
    settings = Settings(triton="127.0.0.1:8001", database="postgresql://127.0.0.1/pens")
    laptop = reach_of(settings, ["127.0.0.1:50051", "http://127.0.0.1:8080"])
    assert laptop.check("127.0.0.1", 8554)
    for port in (50051, 8080, 8000, 8001, 5432):
        with pytest.raises(PenwatchError, match="own services"):
            laptop.check("127.0.0.1", port)
    with pytest.raises(PenwatchError):
        reach_of(Settings(), ["0.0.0.0:50051"]).check("127.0.0.1", 8554)


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/passwd",
        "/etc/passwd",
        "concat:/etc/passwd",
        "subfile,,:/x",
        "tcp://cam:1",
        "rtsp://",
        "rtsp://cam:99999/",
        "rtsp://cam/a\r\nb",
        "rtsp://me:canary@cam/a#b",
    ],
)
def test_only_a_stream_address_is_taken(url):
    with pytest.raises(PenwatchError) as error:
        without_credentials(url)
    assert "canary" not in str(error.value)


@given(
    st.text(st.characters(codec="utf-8", exclude_categories=["C", "Z"]), min_size=1, max_size=20)
)
def test_an_encoded_password_comes_out_of_the_address(password):
    encoded = quote(password, safe="")
    pasted = without_credentials(f"rtsp://me:{encoded}@cam.example:554/live?x=1")
    assert (pasted.url, pasted.username, pasted.password) == (
        "rtsp://cam.example:554/live?x=1",
        "me",
        password,
    )
    behind = without_credentials(url := f"http://cam.example/v.cgi?user=me&pwd={encoded}&rate=5")
    assert (behind.password, with_password(behind.url, password)) == (password, url)


@pytest.mark.parametrize(
    "password", ["p@ss", "p#ss", "50%off", "a/b?c", "123/x", "a:b", "@#%41", "two words"]
)
def test_a_password_that_was_pasted_raw_is_taken_as_it_is(password):
    pasted = without_credentials(f"rtsp://admin:{password}@10.0.0.9/live")
    assert (pasted.url, pasted.password) == ("rtsp://10.0.0.9/live", password)


def test_an_at_sign_in_a_path_is_no_password():
    assert without_credentials("rtsp://10.0.0.9:554/live@2").url == "rtsp://10.0.0.9:554/live@2"
