"""Clients of the gateway: a program, a browser without its script, and Chromium."""

import os
import shutil
from contextlib import contextmanager

import httpx

from serving import ADMIN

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
