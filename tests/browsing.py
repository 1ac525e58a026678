"""A gateway replica, and its clients: a program, a browser without script, and Chromium."""

import os
import shutil
from contextlib import contextmanager

import httpx

from penwatch.pipeline.node import running
from penwatch.runtime.roles import Role
from penwatch.runtime.settings import Settings
from serving import ADMIN, SERVICE

NAME = "<script>=1+1 Ñandú"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]


def program(base, secret=ADMIN):
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    return httpx.Client(base_url=f"{base}/api/v1", headers=headers, timeout=60)


@contextmanager
def browser(base, secret=ADMIN):
    headers = {"Accept": "text/html", "Origin": base}
    with httpx.Client(base_url=base, headers=headers, timeout=60) as client:
        if secret:
            assert client.post("/sign-in", data={"secret": secret}).status_code == 303
        yield client


@contextmanager
def gateway(address, **more):
    """A replica with no storage and no key."""
    places = {"listen": "127.0.0.1:0", "http": "127.0.0.1:0", "welfare": address}
    with running({Role.GATEWAY}, Settings(service_token=SERVICE, **places, **more)) as replica:
        yield replica.dashboard


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=program, args=QUIET, chromium_sandbox=os.geteuid() != 0
        ) as launched,
    ):
        yield launched
