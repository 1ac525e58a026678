from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.caller import OURSELVES, Caller
from penwatch.errors import ConflictError, ForbiddenError, NotFoundError, PenwatchError
from penwatch.setups import set_since, setup_at
from penwatch.v1 import registry_pb2 as api
from penwatch.v1.common_pb2 import Pen, Zone
from penwatch.v1.leases_pb2 import HeartbeatRequest
from penwatch.v1.tokens_pb2 import Token
from yard import CAMERA, NOON, PEN

URL = "rtsp://192.168.1.20/live"


def farm(**camera):
    return api.ApplyRequest(
        farms=[api.Farm(id="hill", time_zone="europe/london")],
        pens=[Pen(id=PEN, head_count=12)],
        cameras=[api.Camera(id=CAMERA, **{"url": URL, "password": "canary"} | camera)],
    )


def beat(yard, name, site="", caller=OURSELVES, **more):
    return yard(HeartbeatRequest(replica={"name": name, "site": site}, **more), caller)


def test_apply_is_idempotent_and_a_dry_run_changes_nothing(yard):
    dry = farm()
    dry.dry_run = True
    assert [edit.created for edit in yard(dry).edits] == [True] * 3
    assert not yard(api.ListFarmsRequest()).farms
    assert len(yard(farm()).edits) == 3
    (assignment,) = beat(yard, "a").assignments
    assert not yard(farm()).edits
    assert not beat(yard, "a", revisions={CAMERA: assignment.revision}).assignments
    assert list(yard(farm(password="another", name="North")).edits) == [
        api.Edit(id=CAMERA, fields=["name", "password"])
    ]
    assert yard(api.ApplyRequest(farms=farm().farms)).unlisted_ids == [PEN, CAMERA]


def test_one_fault_undoes_the_whole_of_an_apply(yard):
    request = farm()
    request.cameras.add(id=f"{PEN}/second", url=URL)
    with pytest.raises(ConflictError, match="one scoring camera"):
        yard(request)
    assert not yard(api.ListFarmsRequest()).farms


def test_an_operator_may_apply_pens_but_not_change_the_farm(yard):
    operator, request = Caller(Token(role="ROLE_OPERATOR", farm_ids=["hill"])), farm()
    yard(request)
    request.pens[0].head_count = 11
    assert len(yard(request, operator).edits) == 1
    request.farms[0].time_zone = "UTC"
    with pytest.raises(ForbiddenError):
        yard(request, operator)


def test_a_password_goes_only_to_ingest_and_never_to_a_new_host(yard):
    yard(farm())
    camera = yard(api.GetCameraRequest(camera_id=CAMERA)).camera
    with yard.store.reading() as db:
        assert "canary" not in f"{camera}{db.cameras.select()}"
    assert camera.has_password
    camera.url = f"{URL}/2"
    yard(api.PutCameraRequest(camera=camera))
    assert beat(yard, "a").assignments[0].camera.password == "canary"
    for change in ({"url": "rtsp://192.168.1.99/live"}, {"site": "elsewhere"}):
        with pytest.raises(ConflictError, match="password again"):
            yard(api.PutCameraRequest(camera=api.Camera(id=CAMERA, **change), fields=change))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (api.PutFarmRequest(farm={"id": "Hill Farm", "time_zone": "UTC"}), "small letters"),
        (api.PutFarmRequest(farm={"id": "vale", "time_zone": "../etc/passwd"}), "Europe/London"),
        (api.PutPenRequest(pen={"id": "nowhere/top"}), "no farm"),
        (api.PutPenRequest(pen={"id": PEN, "name": "a\x1b[2J"}), "one line"),
        (api.PutPenRequest(pen={"id": PEN}, fields=["setups"]), "not one of the fields"),
        (
            api.PutPenRequest(pen={"id": PEN, "zones": [Zone(kind=1, corners=[0.5] * 2000)]}),
            "3 to 64 corners",
        ),
        (api.PutPenRequest(pen={"id": PEN, "tree": "{"}), "not a decision tree"),
        (api.PutPenRequest(pen={"id": PEN}, since_s=NOON + 3600), "has passed"),
        (
            api.PutCameraRequest(camera={"id": CAMERA, "url": "http://169.254.169.254/"}),
            "link-local",
        ),
        (api.PutCameraRequest(camera={"id": CAMERA, "detector": "../x"}), "name of a model"),
        (api.DeleteFarmRequest(farm_id="hill"), "still has pens"),
        (api.DeletePenRequest(pen_id=PEN), "cameras or history"),
        (api.ListPensRequest(page_token="x"), "page_token"),
    ],
)
def test_a_bad_change_is_refused_by_name(yard, message, cause):
    yard.stock()
    with pytest.raises(PenwatchError, match=cause):
        yard(message)
    assert yard(api.GetCameraRequest(camera_id=CAMERA)).camera.url == ""


def test_a_pen_that_is_removed_leaves_nothing_for_the_next_of_its_name(yard):
    yard.stock().live(30)
    yard.judge()
    yard(api.DeletePenRequest(pen_id=PEN, with_history=True))
    with pytest.raises(NotFoundError):
        yard.live(1)
    assert yard.stock().periods(NOON)[0].observed_s == 0


@given(
    st.lists(
        st.tuples(st.integers(1, 9), st.sampled_from(["head_count", "feeding"]), st.integers(0, 2)),
        max_size=8,
    )
)
def test_a_dated_field_holds_from_its_time_on_and_leaves_the_others(changes):
    pen, expected = Pen(), [{"head_count": 0, "feeding": 0} for _ in range(11)]
    set_since(pen, 5, Pen(), [])
    for since_s, name, value in changes:
        set_since(pen, since_s, Pen(**{name: value}), [name])
        for values in expected[since_s:]:
            values[name] = value
    assert [setup_at(pen, time_s) for time_s in range(11)] == [Pen(**values) for values in expected]
    assert pen.head_count == expected[-1]["head_count"]


def settled(yard, names, rounds=3):
    for _ in range(rounds):
        yard.now_s += 2
        held = {name: list(beat(yard, name).camera_ids) for name in names}
    assert set(Counter(camera for cameras in held.values() for camera in cameras).values()) == {1}
    return held


def test_replicas_share_the_cameras_and_rebalance_as_they_come_and_go(yard):
    for number in range(10):
        yard.stock(f"hill/p{number}/camera", url=URL)

    def shares(held):
        return sorted(map(len, held.values()))

    assert shares(settled(yard, "a")) == [10]
    two = settled(yard, "ab")
    three = settled(yard, "abc")
    assert (shares(two), shares(three)) == ([5, 5], [3, 3, 4])
    assert all(set(three[name]) <= set(two[name]) for name in "ab")
    assert sum(shares(settled(yard, "ab", 5))) < 10
    assert shares(settled(yard, "ab", 4)) == [5, 5]
    beat(yard, "b", leaving=True)
    assert shares(settled(yard, "a", 1)) == [10]


def test_an_outage_of_the_registry_moves_no_camera(yard):
    for number in range(4):
        yard.stock(f"hill/p{number}/camera", url=URL)
    before = settled(yard, "ab")
    yard.now_s += 600
    assert settled(yard, "ab", 1) == before


def test_a_farm_side_replica_takes_only_the_cameras_of_its_site_and_farm(yard):
    for camera, site in (
        ("hill/a/c", "barn"),
        ("hill/b/c", ""),
        ("hill/c/c", "shed"),
        ("vale/a/c", "barn"),
    ):
        yard.stock(camera, url=URL, site=site)
    hill = Caller(Token(id="t", role="ROLE_INGEST", farm_ids=["hill"]))
    assert beat(yard, "box", "barn", hill).camera_ids == ["hill/a/c"]
    assert beat(yard, "centre").camera_ids == ["hill/b/c"]
