import json
from contextlib import closing
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from penwatch.days import DAY_S
from penwatch.errors import ExpiredError, PenwatchError
from penwatch.v1.alerts_pb2 import AcknowledgeAlertRequest
from penwatch.v1.live_pb2 import WatchAlertsRequest, WatchEpisodesRequest
from penwatch.v1.webhooks_pb2 import CreateWebhookRequest, ListWebhooksRequest
from penwatch.welfare.alerts.delivery import Delivery
from penwatch.welfare.retention import Limits, Retention
from serving import eventually, free_port, receiver
from yard import CAMERA, PEN, fight, loopback_only


def quarrel(yard, camera=CAMERA):
    yard.live(10, camera=camera, episodes=[fight(yard.now_s)])
    return yard.now_s - 10


def test_a_stream_resumes_after_its_cursor_and_keeps_to_its_pen(yard):
    yard.stock().stock("hill/low/camera")
    quarrel(yard)
    stream = yard(WatchEpisodesRequest(parent_id=PEN))
    start = next(stream).cursor
    times_s = [quarrel(yard, camera) for camera in (CAMERA, "hill/low/camera", CAMERA)]
    first, second = next(stream), next(stream)
    assert [first.episode.episode.start_s, second.episode.episode.start_s] == times_s[::2]
    resumed = yard(WatchEpisodesRequest(parent_id=PEN, cursor=first.cursor))
    assert [next(resumed).cursor, next(resumed)] == [first.cursor, second]
    alerts = yard(WatchAlertsRequest(parent_id="hill", cursor=start))
    assert [next(alerts), next(alerts)][1].notice.alerts[0].pen_id == "hill/low"


def test_a_cursor_expires_only_when_something_after_it_is_gone(yard):
    def cursor(given=""):
        return next(yard(WatchEpisodesRequest(parent_id="hill", cursor=given))).cursor

    yard.stock()
    stale = cursor()
    quarrel(yard)
    current = cursor()
    for other in (f"{current}0", "99-1"):
        with pytest.raises(ExpiredError):
            cursor(other)
    with pytest.raises(PenwatchError, match="not one that a stream gave out"):
        cursor("yesterday")
    yard.now_s += 8 * DAY_S
    Retention(yard.store, Limits(400, 1e9, 30, 1e9), yard.clock).prune()
    quarrel(yard)
    assert cursor(current) == current
    with pytest.raises(ExpiredError):
        cursor(stale)


def deliver(yard):
    with closing(
        Delivery(yard.store, yard.sealer, loopback_only(), yard.links, yard.clock)
    ) as delivery:
        delivery.deliver_due()
        eventually(lambda: not delivery._busy)
    return {hook.id[5:]: hook for hook in yard(ListWebhooksRequest(farm_id="hill")).webhooks}


def test_a_webhook_is_signed_and_retried_and_one_refusal_holds_up_nothing_else(yard):
    statuses = iter([302, 204, 500, 204])
    with receiver(lambda _: next(statuses)) as (url, received):
        secret = yard.stock()(
            CreateWebhookRequest(webhook_id="hill/up", url=f"{url}/canary")
        ).secret
        yard(
            CreateWebhookRequest(
                webhook_id="hill/down", url=f"http://127.0.0.1:{free_port()}/canary"
            )
        )
        quarrel(yard)
        yard(AcknowledgeAlertRequest(alert_id=yard.alerts()[0].id))
        assert [hook.waiting for hook in deliver(yard).values()] == [2, 1]
        assert deliver(yard)["up"].waiting == 1
        for _ in range(2):
            yard.now_s += 5
            hooks = deliver(yard)
    requests = list(received.queue)
    assert [json.loads(body)["change"][7:] for _, body in requests] == [
        "OPENED",
        "ACKNOWLEDGED",
        "OPENED",
        "OPENED",
    ]
    assert len({headers["webhook-id"] for headers, _ in requests}) == 2
    for headers, body in requests:
        when = datetime.fromtimestamp(int(headers["webhook-timestamp"]), UTC)
        assert headers["webhook-signature"] == Webhook(secret).sign(
            headers["webhook-id"], when, body.decode()
        )
    assert (hooks["up"].waiting, hooks["down"].last_error) == (0, "the connection was refused")
    assert "canary" not in str(hooks)
    yard.now_s += 4 * DAY_S
    down = deliver(yard)["down"]
    assert (down.waiting, down.given_up) == (0, 2)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("file:///etc/passwd", "must begin with"),
        ("https://169.254.169.254/", "link-local"),
        ("http://192.168.1.9/", "https"),
    ],
)
def test_an_unsafe_webhook_is_refused(yard, url, cause):
    with pytest.raises(PenwatchError, match=cause):
        yard.stock()(CreateWebhookRequest(webhook_id="hill/hook", url=url))
