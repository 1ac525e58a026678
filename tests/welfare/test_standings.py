from penwatch.activity import EATING, LYING, STANDING
from penwatch.days import HOUR_S
from penwatch.names import word_of
from penwatch.v1.alerts_pb2 import AcknowledgeAlertRequest
from penwatch.v1.common_pb2 import FEEDING_TIMED, Picture
from penwatch.v1.live_pb2 import GetPictureRequest, ListStandingsRequest, PutPictureRequest
from penwatch.v1.registry_pb2 import ChangeGroupRequest
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, VERDICT_NORMAL
from yard import CAMERA, JPEG, PEN, fight, seconds

FED = [EATING] * 4


def standings(yard):
    return list(yard(ListStandingsRequest()).standings)


def urgencies(yard):
    return [(each.pen_id.partition("/")[2], word_of(each, "urgency")) for each in standings(yard)]


def feed(yard, camera, activities=FED, **more):
    yard.stock(camera, head_count=len(activities), feeding=FEEDING_TIMED)
    yard(seconds(yard.now_s - 360, 360, activities, camera=camera, step_s=2, **more))


def test_pens_come_worst_first_and_an_answered_alert_makes_way(yard):
    yard.stock("hill/a-empty/camera")(ChangeGroupRequest(pen_id="hill/a-empty", empty=True))
    feed(yard, "hill/b-fine/camera")
    yard.stock("hill/c-down/camera", url="rtsp://127.0.0.1:9/")
    feed(yard, "hill/d-ill/camera", [*FED, STANDING])
    feed(yard, "vale/e-fight/camera", episodes=[fight(yard.now_s - 20)])
    yard.judge()
    worst = [("e-fight", "go"), ("d-ill", "go")]
    others = [("c-down", "unknown"), ("b-fine", "fine"), ("a-empty", "empty")]
    assert urgencies(yard) == worst + others
    fighting, ill, down, *_ = standings(yard)
    assert fighting.reason == "Animals 1 and 2 fought for 8 s."
    assert ill.reason.startswith("Animal 5 needs a look")
    assert down.down_camera_ids == ["hill/c-down/camera"]
    yard(AcknowledgeAlertRequest(alert_id=fighting.alerts[0].id))
    assert urgencies(yard) == [("d-ill", "go"), ("e-fight", "watch"), *others]


def test_an_old_score_or_that_of_another_group_does_not_make_a_pen_fine(yard):
    feed(yard, "hill/old/camera")
    feed(yard, "hill/new/camera")
    yard.judge()
    assert urgencies(yard) == [("new", "fine"), ("old", "fine")]
    yard.now_s += 120
    yard(ChangeGroupRequest(pen_id="hill/new"))
    assert urgencies(yard) == [("new", "unknown"), ("old", "fine")]
    yard.now_s += 2 * HOUR_S
    assert [(each.stale, word_of(each, "urgency")) for each in standings(yard)] == [
        (True, "unknown"),
        (False, "unknown"),
    ]


def test_a_live_picture_has_the_verdicts_of_its_own_run_only(yard):
    def verdicts(run):
        record = seconds(yard.now_s, 1, [LYING] * 5, run=run)
        picture = Picture(camera_id=CAMERA, time_s=yard.now_s, jpeg=JPEG, width=64, height=48)
        picture.frame.CopyFrom(record.frames[0])
        yard.now_s += 1
        yard(record)
        yard(PutPictureRequest(picture=picture))
        return {a.track_id: a.verdict for a in yard(GetPictureRequest(camera_id=CAMERA)).animals}

    feed(yard, CAMERA, [*FED, STANDING])
    yard.judge()
    assert standings(yard)[0].pen_id == PEN
    assert verdicts("run") == dict.fromkeys(range(1, 5), VERDICT_NORMAL) | {5: VERDICT_ABNORMAL}
    assert verdicts("another") == {}
