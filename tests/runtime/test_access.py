"""No method is open, and none crosses farms. The methods are read from the protos."""

import time
from importlib import import_module
from pathlib import Path

import grpc
import httpx
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from penwatch.client import Client
from penwatch.errors import ForbiddenError, LimitError, NotFoundError, UnauthenticatedError
from penwatch.runtime.guard import STREAMS_FOR_A_TOKEN
from penwatch.v1.leases_pb2 import HeartbeatRequest
from penwatch.v1.live_pb2 import WatchAlertsRequest
from penwatch.v1.registry_pb2 import DeleteFarmRequest, Farm
from penwatch.v1.tokens_pb2 import CreateTokenRequest, RevokeTokenRequest, Token
from penwatch.v1.webhooks_pb2 import CreateWebhookRequest
from serving import ADMIN, add_camera, eventually, minutes_ago, new_token, node
from yard import fight, seconds

METHODS = {
    method.name: method
    for proto in sorted(Path(__file__).parents[2].glob("protos/penwatch/v1/*.proto"))
    for service in import_module(
        f"penwatch.v1.{proto.stem}_pb2"
    ).DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
ROLES = ("viewer", "operator", "ingest", "admin")
REFUSED = (StatusCode.PERMISSION_DENIED, StatusCode.UNAUTHENTICATED)
SESSIONS = {"CreateSession", "DeleteSession"}
# These answer a token of another farm, about that farm alone.
ABOUT_THE_CALLER = {
    "WhoAmI",
    "ListFarms",
    "ListTokens",
    "ListReplicas",
    "Detect",
    "RevokeToken",
    "Heartbeat",
    "CreateSignInLink",
    *SESSIONS,
}
READS = ("Get", "List", "Watch", "Export", "Read", "Who", "Detect")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with node(tmp_path_factory.mktemp("data")) as (server, admin):
        for farm in ("theirs", "mine"):
            add_camera(admin, f"{farm}/pen/camera", site="barn")
            start_s = minutes_ago(2)
            admin.call(seconds(start_s, 20, camera=f"{farm}/pen/camera", episodes=[fight(start_s)]))
        admin.call(CreateWebhookRequest(webhook_id="theirs/hook", url="https://127.0.0.1:9/"))
        server.admin, server.their_token = admin, new_token(admin, "ingest", "theirs")
        with Client(server.address, server.their_token.secret) as ingest:
            ingest.call(HeartbeatRequest(replica={"name": "theirs-box", "site": "barn"}))
        server.secrets = {role: new_token(admin, role, "mine").secret for role in ROLES}
        yield server


def aimed(message, ids, depth=0):
    """With every id in it, however deep, set to one of `ids`."""
    for field in message.DESCRIPTOR.fields:
        name = f"{message.DESCRIPTOR.name.lower()}_id" if field.name == "id" else field.name
        if name == "farm_ids":
            message.farm_ids.append(ids["farm_id"])
        elif name in ids:
            setattr(message, field.name, ids[name])
        elif field.message_type and not field.message_type.GetOptions().map_entry and depth < 1:
            if field.containing_oneof and message.WhichOneof(field.containing_oneof.name):
                continue
            part = getattr(message, field.name)
            aimed(part.add() if field.is_repeated else part, ids, depth + 1)
    return message


def ids_of(server, farm):
    alert = next(server.admin.alerts(farm))
    return {
        "farm_id": farm,
        "parent_id": farm,
        "pen_id": f"{farm}/pen",
        "camera_id": f"{farm}/pen/camera",
        "webhook_id": f"{farm}/hook",
        "alert_id": alert.id,
        "evidence_id": alert.snapshot.id,
        "token_id": server.their_token.token.id,
        "site": "barn",
        "name": "a name",
    }


def attempt(server, name, secret, ids, **override):
    """The status, and all that came back."""
    method = METHODS[name]
    request = aimed(GetMessageClass(method.input_type)(), ids | override).SerializeToString()
    with grpc.insecure_channel(server.address) as channel:
        call = channel.stream_stream(f"/{method.containing_service.full_name}/{name}")
        responses = call(
            iter([request]),
            timeout=10,
            metadata=[("authorization", f"Bearer {secret}")] * bool(secret),
        )
        try:
            return StatusCode.OK, next(responses)
        except grpc.RpcError as error:
            return error.code(), b""


def test_no_method_is_open_or_crosses_farms(server):
    assert len(METHODS) > 45
    theirs = ids_of(server, "theirs")
    before = [list(each("theirs")) for each in (server.admin.pens, server.admin.cameras)]
    for name in METHODS:
        for secret in ("", "pw_made_up", server.secrets["admin"][:-1]):
            assert attempt(server, name, secret, theirs)[0] == StatusCode.UNAUTHENTICATED, name
        for role, secret in server.secrets.items():
            status, data = attempt(server, name, secret, theirs)
            assert status == StatusCode.PERMISSION_DENIED or name in ABOUT_THE_CALLER, (name, role)
            assert b"theirs" not in data, (name, role)
    assert [list(each("theirs")) for each in (server.admin.pens, server.admin.cameras)] == before
    assert not any(token.revoked for token in server.admin.tokens() if "theirs" in token.farm_ids)


@pytest.mark.parametrize("own", ["farm_id", "parent_id", "pen_id", "camera_id", "evidence_id"])
def test_naming_ones_own_farm_in_one_field_opens_no_other(server, own):
    theirs, mine = ids_of(server, "theirs"), ids_of(server, "mine")
    for name in (name for name in METHODS if name.startswith(("Get", "List", "Read", "Export"))):
        assert (
            b"theirs"
            not in attempt(server, name, server.secrets["admin"], theirs, **{own: mine[own]})[1]
        )
    request = seconds(minutes_ago(9), 1, camera="theirs/pen/camera")
    request.run.pen_id = "mine/pen"
    with (
        Client(server.address, server.secrets["ingest"]) as ingest,
        pytest.raises(Exception, match="belong to its pen"),
    ):
        ingest.call(request)


def test_a_viewer_only_reads_and_ingest_reads_no_history(server):
    mine = ids_of(server, "mine")
    allowed = {
        role: {
            name
            for name in METHODS
            if attempt(server, name, server.secrets[role], mine)[0] not in REFUSED
        }
        for role in ("viewer", "ingest")
    }
    assert {"ListAlerts", "WatchEpisodes", "GetPicture"} <= allowed["viewer"]
    assert all(name.startswith(READS) for name in allowed["viewer"] - SESSIONS)
    with Client(server.address, server.secrets["ingest"]) as ingest, pytest.raises(ForbiddenError):
        ingest.report("mine/pen", 1, 100)
    assert allowed["ingest"] - {"GetReport"} == {
        *("Record", "PutEvidence", "PutPicture", "PushFrames", "Upload", "Heartbeat"),
        *("WhoAmI", "GetFarm", "GetPen", "GetCamera", "Detect"),
    }


def test_an_admin_of_one_farm_cannot_widen_its_reach(server):
    with Client(server.address, server.secrets["admin"]) as admin:
        with pytest.raises(ForbiddenError):
            admin.call(
                CreateTokenRequest(token=Token(name="more", role="ROLE_VIEWER", all_farms=True))
            )
        with pytest.raises(NotFoundError):
            admin.call(RevokeTokenRequest(token_id=server.admin.who_am_i().id))
        with (
            Client(server.address, new_token(admin, "ingest", "mine").secret) as ingest,
            pytest.raises(ForbiddenError, match="site"),
        ):
            ingest.call(HeartbeatRequest(replica={"name": "central"}))


def test_revoking_a_token_ends_its_calls_streams_and_links(server):
    made = new_token(server.admin, "viewer", "mine")
    with Client(server.address, made.secret) as viewer:
        link, stream = (
            next(viewer.alerts("mine")).snapshot.url,
            viewer.stream(WatchAlertsRequest(parent_id="mine")),
        )
        next(stream)
        assert httpx.get(link).status_code == 200
        other = next(server.admin.alerts("theirs")).snapshot.id
        for forged in (
            link.partition("?")[0],
            link[:-1],
            f"{server.dashboard}/evidence/{other}?{link.partition('?')[2]}",
        ):
            assert httpx.get(forged).status_code == 403
        server.admin.call(RevokeTokenRequest(token_id=made.token.id))
        assert httpx.get(link).status_code == 403
        with pytest.raises(UnauthenticatedError):
            next(stream)
        with pytest.raises(UnauthenticatedError):
            viewer.who_am_i()


def test_a_token_expires_and_does_not_pass_to_a_new_farm_of_the_same_id(server):
    server.admin.put_farm(Farm(id="sold", time_zone="UTC"))
    old = new_token(server.admin, "admin", "sold")
    brief = server.admin.call(
        CreateTokenRequest(
            token=Token(
                name="brief", role="ROLE_VIEWER", all_farms=True, expires_s=time.time() + 0.5
            )
        )
    )
    server.admin.call(DeleteFarmRequest(farm_id="sold"))
    server.admin.put_farm(Farm(id="sold", time_zone="UTC"))
    for secret in (old.secret, brief.secret):
        eventually(
            lambda secret=secret: (
                attempt(server, "GetFarm", secret, {"farm_id": "sold"})[0]
                == StatusCode.UNAUTHENTICATED
            ),
            5,
        )


def test_reflection_needs_a_token(server):
    request = reflection_pb2.ServerReflectionRequest(list_services="")
    with grpc.insecure_channel(server.address) as channel:
        ask = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
        assert "AlertService" in str(
            next(ask(iter([request]), metadata=[("authorization", f"Bearer {ADMIN}")]))
        )
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            next(ask(iter([request])))


def test_too_many_calls_or_streams_are_refused_for_that_token_alone(server, monkeypatch):
    with Client(server.address, new_token(server.admin, "viewer", "mine").secret) as viewer:
        streams = [
            viewer.stream(WatchAlertsRequest(parent_id="mine"))
            for _ in range(STREAMS_FOR_A_TOKEN + 1)
        ]
        with pytest.raises(LimitError, match="streams"):
            list(map(next, streams))
        for stream in streams:
            stream.close()
        monkeypatch.setattr("penwatch.runtime.guard.CALLS_PER_S", 2)
        with pytest.raises(LimitError, match="calls a second"):
            [viewer.who_am_i() for _ in range(50)]
        assert server.admin.who_am_i().all_farms
