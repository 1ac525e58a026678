from dataclasses import replace

import numpy as np
import pytest

from penwatch.activity import EATING, LYING, STANDING
from penwatch.caller import OURSELVES
from penwatch.days import DAY_S
from penwatch.simulator.kinds import Light
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.v1 import alerts_pb2 as api
from penwatch.v1 import common_pb2 as kinds
from penwatch.v1.common_pb2 import Frame, Picture, Run, Thresholds
from penwatch.v1.evidence_pb2 import (
    EVIDENCE_STATE_FAILED,
    EVIDENCE_STATE_PENDING,
    EVIDENCE_STATE_READY,
    PutEvidenceRequest,
)
from penwatch.v1.history_pb2 import ListScoresRequest
from penwatch.v1.leases_pb2 import HeartbeatRequest
from penwatch.v1.live_pb2 import PutPictureRequest
from penwatch.v1.registry_pb2 import ChangeGroupRequest, ConfirmCameraRequest, SnoozePenRequest
from penwatch.v1.webhooks_pb2 import CreateWebhookRequest
from penwatch.video.pictures import encode_jpeg
from yard import CAMERA, JPEG, NOON, PEN, fight, seconds

OPENED, ACKNOWLEDGED, RESOLVED, DIGEST = (
    api.CHANGE_OPENED,
    api.CHANGE_ACKNOWLEDGED,
    api.CHANGE_RESOLVED,
    api.CHANGE_DIGEST,
)
URL = "rtsp://192.168.1.20/live"


def hooked(yard, **pen):
    yard.stock(**pen)(CreateWebhookRequest(webhook_id="hill/hook", url="https://192.168.1.30/"))
    return yard


def changes(notices):
    return [notice.change for notice in notices]


def quarrel(yard, length_s=8, **more):
    yard.live(length_s + 5, episodes=[fight(yard.now_s, length_s, **more)])


def test_one_incident_is_one_alert_that_opens_is_acknowledged_and_resolves(yard):
    hooked(yard)
    for length_s in range(3, 12):
        yard(seconds(NOON - 20, 1, episodes=[fight(NOON - 20, length_s)]))
    for _ in range(10):
        quarrel(yard)
    (alert,) = yard.alerts()
    assert (alert.summary, alert.snapshot.state, alert.clip.state) == (
        "11 fights within an hour. The pictures are of an earlier fight.",
        EVIDENCE_STATE_READY,
        EVIDENCE_STATE_PENDING,
    )
    for _ in range(2):
        assert yard(api.AcknowledgeAlertRequest(alert_id=alert.id)).alert.acknowledged_by == "admin"
    yard.wait(1700, 850)
    assert changes(yard.outbox()) == [OPENED, ACKNOWLEDGED]
    yard.wait(200)
    assert changes(yard.outbox()) == changes(yard.notices()) == [OPENED, ACKNOWLEDGED, RESOLVED]
    assert yard.alerts()[0].clip.state == EVIDENCE_STATE_FAILED
    quarrel(yard)
    assert len(yard.alerts()) == 2


def test_an_alert_shows_the_new_recording_of_a_fight_that_was_replaced(yard):
    yard.stock().live(60, episodes=[fight(NOON + 10)])
    yard.wait(3600, 1800)
    (before,) = yard.alerts()
    again = fight(NOON + 11)
    again.track_a, again.track_b = 7, 8
    yard(seconds(NOON, 60, run="card", replace=True, episodes=[again]))
    (after,) = yard.alerts()
    assert (after.id, after.state) == (before.id, api.ALERT_STATE_RESOLVED)
    assert (after.snapshot.state, after.clip.state) == (
        EVIDENCE_STATE_READY,
        EVIDENCE_STATE_PENDING,
    )
    assert after.track_ids == [7, 8]


def test_scuffles_raise_an_alert_only_when_repeated_and_a_pen_sets_its_own_thresholds(yard):
    yard.stock(thresholds=Thresholds(serious_fight_s=20, repeated_fights=3))
    quarrel(yard, 15)
    quarrel(yard, 25, confidence=0.3)
    assert not yard.alerts()
    quarrel(yard, 3)
    assert [alert.summary for alert in yard.alerts()] == ["3 fights within an hour."]


def test_a_new_group_may_scuffle_while_it_settles_but_not_fight_in_earnest(yard):
    yard.stock()(ChangeGroupRequest(pen_id=PEN))
    for _ in range(12):
        quarrel(yard, 3)
    assert not yard.alerts()
    quarrel(yard, 12)
    assert len(yard.alerts()) == 1


@pytest.mark.parametrize("muting", ["on_trial", "snoozed"])
def test_a_muted_alert_is_marked_and_reaches_no_webhook_until_the_muting_ends(yard, muting):
    hooked(yard, confirmed=muting != "on_trial")
    yard(SnoozePenRequest(pen_id=PEN, duration_s=300 * (muting == "snoozed")))
    quarrel(yard)
    yard.wait(200)
    assert getattr(yard.notices()[0].alerts[0], muting)
    assert not yard.outbox()
    yard(ConfirmCameraRequest(camera_id=CAMERA))
    yard.wait(200)
    assert changes(yard.outbox()) == [OPENED]
    assert not getattr(yard.alerts()[0], muting)


def test_late_alerts_come_as_one_digest_once_the_backlog_is_in(yard):
    hooked(yard).stock("hill/low/camera")
    for hours in range(20, 10, -2):
        for camera in (CAMERA, "hill/low/camera"):
            start_s = NOON - 3600 * hours
            yard(seconds(start_s, 20, camera=camera, episodes=[fight(start_s)]))
        for part in range(1, 4):
            yard.wait(10)
            yard(seconds(start_s + 60 * part, 1))
    assert not yard.notices()
    yard.wait(120)
    (digest,) = yard.outbox()
    assert yard.notices() == [digest]
    assert (digest.change, len(digest.alerts), {alert.late for alert in digest.alerts}) == (
        DIGEST,
        10,
        {True},
    )


def heartbeat(yard, *cameras, reason=""):
    status = {
        "last_frame_s": yard.now_s,
        "last_usable_s": 0 if reason else yard.now_s,
        "reason": reason,
    }
    return yard(
        HeartbeatRequest(replica={"name": "box"}, statuses=dict.fromkeys(cameras, status)),
        OURSELVES,
    )


def test_a_silent_camera_alerts_with_its_reason_its_last_picture_and_a_clip(yard):
    hooked(yard, url=URL, confirmed=False).stock("hill/cards/only")
    heartbeat(yard, CAMERA)
    yard(
        PutPictureRequest(
            picture=Picture(camera_id=CAMERA, time_s=NOON, jpeg=JPEG, width=64, height=48)
        )
    )
    for _ in range(64):
        wanted = heartbeat(yard, CAMERA, reason="its picture is black").wanted_clips
        yard.wait(10)
    (alert,) = yard.alerts()
    assert (alert.kind, alert.start_s, alert.snapshot.time_s) == (
        kinds.ALERT_KIND_CAMERA_SILENT,
        NOON,
        NOON,
    )
    assert alert.summary.endswith("its picture is black.")
    assert dict(wanted) == {alert.clip.id: CAMERA}
    yard(
        PutEvidenceRequest(
            run=Run(id="r", camera_id=CAMERA, pen_id=PEN),
            evidence_id=alert.clip.id,
            clip=b"mp4",
            start_s=NOON,
        )
    )
    assert not heartbeat(yard, CAMERA).wanted_clips
    yard.wait(60)
    assert yard.alerts()[0].clip.state == EVIDENCE_STATE_READY
    assert changes(yard.outbox()) == [OPENED, RESOLVED]


def test_cameras_that_go_silent_together_are_one_message_and_a_blip_is_none(yard):
    cameras = [f"hill/p{number}/camera" for number in range(8)]
    for camera in cameras:
        yard.stock(camera, url=URL)
    heartbeat(yard, *cameras)
    yard.wait(3600, 3600)
    heartbeat(yard, *cameras)
    yard.wait(60, 6)
    assert not yard.alerts()
    yard.wait(700)
    heartbeat(yard, *cameras)
    yard.wait(60)
    assert [(notice.change, len(notice.alerts)) for notice in yard.notices()] == [(DIGEST, 8)] * 2


def feeding(yard, first, walks):
    """Five eat, and the first does as it is told."""
    yard.live(300, [STANDING] * 6, walking=[walks] + [20] * 5, step_s=2)
    yard.live(420, [first] + [EATING] * 5, walking=[walks] + [5] * 5, step_s=2)
    yard(
        PutPictureRequest(
            picture=Picture(
                camera_id=CAMERA,
                time_s=yard.now_s,
                jpeg=JPEG,
                width=640,
                height=480,
                frame=seconds(0, 1, [STANDING] * 6).frames[0],
            )
        )
    )
    yard.judge()


def test_an_animal_that_does_not_eat_alerts_with_its_place_and_its_meal(yard):
    feeding(yard.stock(), STANDING, 20)
    (alert,) = yard.alerts()
    assert (alert.kind, alert.track_ids, alert.box) == (
        kinds.ALERT_KIND_ABNORMAL,
        [1],
        [30, 40, 130, 80],
    )
    assert (alert.meal.features[0], alert.snapshot.state) == (0, EVIDENCE_STATE_READY)
    yard(api.ResolveAlertRequest(alert_id=alert.id))
    yard.live(60, [STANDING] * 6, walking=[20] * 6)
    yard.judge()
    assert len(yard.alerts()) == 1
    feeding(yard, STANDING, 20)
    assert len(yard.alerts()) == 2


def test_a_downed_animal_alerts_even_in_a_new_group_and_resolves_when_it_is_up(yard):
    yard.stock()(ChangeGroupRequest(pen_id=PEN))
    feeding(yard, LYING, 0)
    assert [(alert.kind, alert.state) for alert in yard.alerts()] == [
        (kinds.ALERT_KIND_DOWNED, api.ALERT_STATE_OPEN)
    ]
    yard.wait(3600, 1800)
    assert yard.alerts()[0].state == api.ALERT_STATE_OPEN
    yard.live(300, [STANDING] * 6, walking=[20] * 6)
    yard.judge()
    assert [alert.state for alert in yard.alerts()] == [api.ALERT_STATE_RESOLVED]


def test_a_score_that_falls_below_the_groups_usual_alerts(yard, monkeypatch):
    monkeypatch.setattr("penwatch.welfare.judging.WHOLE_DAY_S", 900)
    yard.stock(head_count=4)
    for day, activity in enumerate([LYING, LYING, LYING, STANDING]):
        assert not yard.alerts()
        yard.now_s = NOON + day * DAY_S
        yard.live(960, [activity] * 4, step_s=2)
        yard.judge()
    (alert,) = yard.alerts()
    assert alert.summary.startswith("The score is 50, and is usually 100. Lowest is resting")
    yard(ChangeGroupRequest(pen_id=PEN, settling_s=0))
    yard.live(960, [STANDING] * 4, step_s=2)
    yard.judge()
    yard.wait(30)
    assert not yard(ListScoresRequest(parent_id=PEN)).scores[0].HasField("trend")
    assert [alert.state for alert in yard.alerts()] == [api.ALERT_STATE_RESOLVED]


def test_a_moved_camera_alerts_and_nightfall_or_a_passing_obstacle_does_not(yard):
    scenario = Scenario(seed=3, seconds=240, visits_per_hour=0)
    day, night = (
        Renderer(live(replace(scenario, light=light))) for light in (Light.DAY, Light.INFRARED)
    )
    times_s = iter(range(0, 240, 8))

    def show(renderer, count, change=lambda pixels: pixels):
        for _ in range(count):
            shot, yard.now_s = renderer.shot(next(times_s)), yard.now_s + 60
            frame = Frame(boxes=shot.boxes.ravel(), scores=[1] * len(shot.boxes))
            jpeg = encode_jpeg(np.ascontiguousarray(change(shot.pixels)))
            yard(
                PutPictureRequest(
                    picture=Picture(
                        camera_id=CAMERA,
                        time_s=yard.now_s,
                        jpeg=jpeg,
                        width=640,
                        height=480,
                        frame=frame,
                    )
                )
            )
        return [
            alert.state for alert in yard.alerts() if alert.kind == kinds.ALERT_KIND_CAMERA_MOVED
        ]

    def turned(pixels):
        return np.roll(pixels, 40, axis=1)

    yard.stock()
    assert (
        show(day, 3)
        + show(day, 4, lambda pixels: pixels // 3)
        + show(day, 2, np.flipud)
        + show(day, 1)
        + show(night, 5)
        == []
    )
    assert show(day, 4, turned) == [api.ALERT_STATE_OPEN]
    assert show(day, 1) == [api.ALERT_STATE_RESOLVED]
    show(day, 4, turned)
    yard(api.ResolveAlertRequest(alert_id=yard.alerts()[0].id))
    assert show(day, 5, turned) == [api.ALERT_STATE_RESOLVED] * 2
