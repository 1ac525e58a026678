"""The dashboard in Chromium, against `penwatch serve` and a camera that it dials."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from browsing import NAME, chromium
from penwatch.client import Client
from penwatch.v1.alerts_pb2 import ALERT_STATE_ACKNOWLEDGED, LABEL_RIGHT
from serving import ADMIN, Serve, add_camera, jpegs, mjpeg_camera, pictures
from support import encode

pytestmark = pytest.mark.stack
PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Serve(folder=tmp_path_factory.mktemp("serve")) as server:
        server.link = re.search(r"http\S+#\S+", server.banner)[0]
        with Client(server.address, ADMIN) as server.admin:
            yield server


@pytest.fixture(scope="module")
def signed_in(server):
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        page = launched.new_page(base_url=server.link.partition("/sign-in")[0])
        page.set_default_timeout(PATIENCE_MS)
        page.complaints = []
        page.on("console", lambda m: m.type in ("error", "warning") and page.complaints.append(m))
        page.on("pageerror", lambda error: page.complaints.append(error))
        page.goto(server.link)
        page.wait_for_url("/")
        yield page


@pytest.fixture
def page(signed_in):
    yield signed_in
    assert list(map(str, signed_in.complaints)) == []


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def tap(page, *points):
    easel = page.get_by_role("application")
    box = easel.bounding_box()
    for x, y in points:
        easel.click(position={"x": x * box["width"], "y": y * box["height"]})


def test_from_an_empty_server_to_an_acknowledged_alert(server, page):
    press(page, "Add a farm", "link")
    page.get_by_label("Farm name").fill("Hill")
    page.get_by_label("Time zone").fill("Europe/London")
    press(page, "Add farm")
    page.get_by_label("Pen name").fill(NAME)
    page.get_by_label("Head count").fill("6")
    press(page, "Add pen")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Set up {NAME}")

    with mjpeg_camera(jpegs(), "ann:right") as (url, _):
        page.get_by_label("Camera name").fill("North")
        page.get_by_label("Address").fill(f"{url}/video")
        page.get_by_label("Username").fill("ann")
        page.get_by_label("Password").fill("wrong")
        press(page, "Add and test")
        expect(page.locator("#connection")).to_contain_text("refused the username or the password")
        page.get_by_label("Password").fill("right")
        press(page, "Save and test")
        expect(page.locator("#connection")).to_contain_text("The connection works")
        expect(page.locator(".live img")).to_be_visible()

        press(page, "Draw zones", "link")
        expect(page.locator("#drawn")).to_have_text("Nothing yet.")
        tap(page, (0.1, 0.85), (0.9, 0.85), (0.9, 0.95), (0.1, 0.95))
        press(page, "Finish zone")
        page.get_by_role("radio", name="Feeder").press("ArrowRight")
        for key in ("Space", "ArrowRight", "Space", "ArrowDown", "Space", "Enter"):
            page.get_by_role("application").press(key)
        page.get_by_role("radiogroup").get_by_text("Floor").click()
        tap(page, (0.1, 0.1), (0.9, 0.1), (0.9, 0.7), (0.1, 0.7))
        page.get_by_label("From A to B").fill("4.8")
        page.get_by_label("From B to C").fill("3")
        press(page, "Save zones")
        expect(page.get_by_text("2 zones, and four floor points.")).to_be_visible()
        (pen,) = server.admin.pens()
        feeder, drinker = pen.zones
        assert (pen.name, feeder.kind, drinker.kind) == (NAME, 1, 2)
        assert feeder.corners[:4] == pytest.approx([0.1, 0.85, 0.9, 0.85], abs=0.01)
        assert drinker.corners == [0.5, 0.5, 0.525, 0.5, 0.525, 0.525]
        assert pen.floor.metres == [0, 0, 4.8, 0, 4.8, 3, 0, 3]

        press(page, "See the pen live", "link")
        expect(page.locator(".live .caption")).to_contain_text("Live · 6 in view")
        expect(page.locator(".live .box").first).to_have_text(re.compile(r"\d+ [a-z]+ing"))
        first = page.locator(".live img").get_attribute("src")
        expect(page.locator(".live img")).not_to_have_attribute("src", first)
        expect(page.locator(".live .box.fight").first).to_be_visible()

        press(page, "Pens", "link")
        expect(page.locator(".lead")).to_contain_text(re.compile("Walk here first.*fought", re.S))
        expect(page.locator(".lead h2")).to_have_text(NAME)
        press(page, "Alerts", "link")
        press(page, f"Fighting: {NAME}", "link")
        expect(page.locator("#snapshot img")).to_have_js_property("naturalWidth", 640)
        press(page, "Acknowledge")
        expect(page.locator("#answer")).to_contain_text("Acknowledged by admin")
        press(page, "Right")
        expect(page.get_by_role("button", name="Right", pressed=True)).to_be_focused()
        (alert,) = server.admin.alerts()
        assert (alert.state, alert.label) == (ALERT_STATE_ACKNOWLEDGED, LABEL_RIGHT)
        page.locator("video").evaluate("video => video.play()")

        page.goto(f"/farms/hill/pens/{pen.id.partition('/')[2]}/cameras/north")
        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "Confirm camera")
        expect(page.locator("#trial")).to_have_count(0)
        assert not server.admin.camera(f"{pen.id}/north").on_trial

    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/alerts?show=all", "/farms/hill/report", page.url.partition("/cameras")[0]):
        page.goto(path)
        expect(page.get_by_text(NAME).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_an_upload_shows_its_end_and_a_refused_form_keeps_what_was_typed(server, page, tmp_path):
    add_camera(server.admin, "vale/pen/card")
    video = encode(tmp_path / "card.mp4", pictures()[:15], np.arange(15) / 5)
    page.goto("/farms/vale/pens/pen/cameras/card/recordings")
    page.get_by_label("Video file").set_input_files(video)
    press(page, "Upload")
    expect(page.locator("#progress")).to_contain_text("does not say when it began")
    yesterday = np.datetime64("today") - np.timedelta64(1, "D")
    page.get_by_label("When it began").fill(f"{yesterday}T07:30")
    press(page, "Upload")
    expect(page.locator("#progress")).to_contain_text("Recorded 3 s.")
    press(page, "See that day's report", "link")
    expect(page.get_by_label("Day", exact=True)).to_have_value(str(yesterday))
    expect(page.locator("article")).to_contain_text("0:03 of usable video")

    page.goto("/farms/vale/pens/pen/setup")
    page.get_by_label("Feeding times").fill("dawn")
    press(page, "Save pen")
    expect(page.get_by_role("alert")).to_contain_text("written as 07:30, not 'dawn'")
    expect(page.get_by_label("Feeding times")).to_have_value("dawn")
    assert ["status of 400" in str(each) for each in page.complaints] == [True, True]
    page.complaints.clear()
