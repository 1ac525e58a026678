import json
import time

import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from browsing import NAME, gateway, program
from penwatch.gateway.rest.routes import PATHS, routes
from penwatch.runtime.contract import methods
from penwatch.v1.tokens_pb2 import RevokeTokenRequest
from serving import add_camera, eventually, jpegs, minutes_ago, new_token, pictures
from support import encode
from yard import fight, seconds

# These are between services, or take a stream of messages.
ONLY_GRPC = {
    *("Record", "PutEvidence", "ReadEvidence", "PutPicture", "Heartbeat", "Track", "Classify"),
    *("PushFrames", "Analyze", "CreateSession", "DeleteSession"),
}


@pytest.fixture(scope="module")
def api(server):
    with program(server.dashboard) as client:
        yield client


@pytest.fixture(scope="module")
def forwarding(server):
    with gateway(server.address, ingest=server.address) as base:
        yield base


def events(response):
    for line in response.iter_lines():
        if line.startswith("data: "):
            yield json.loads(line.removeprefix("data: "))


def test_the_document_is_valid_and_has_every_method_with_its_comments(api):
    document = api.get("/openapi.json").json()
    validate(document)
    assert {method.name for method in methods().values()} - PATHS.keys() == ONLY_GRPC
    camera = document["components"]["schemas"]["Camera"]["properties"]
    assert camera["password"]["writeOnly"]
    assert camera["status"]["readOnly"]
    assert "Roles: admin" in document["paths"]["/api/v1/tokens"]["post"]["description"]


def test_every_answer_fits_its_schema(server, api):
    document, alert = api.get("/openapi.json").json(), next(server.admin.alerts("mine"))
    ids = {"farm": "mine", "pen": "pen", "camera": "camera"}
    ids |= {"alert": alert.id.split("/")[2], "evidence": alert.snapshot.id.split("/")[2]}
    for schema in document["components"]["schemas"].values():
        schema["additionalProperties"] = False
    for route in routes():
        if route.verb == "GET" and not route.method.gives_stream:
            query = {"start_s": server.start_s, "end_s": time.time(), "any_age": "true"}
            response = api.get(
                route.path.format(**ids), params={k: query[k] for k in route.fields if k in query}
            )
            assert response.status_code == 200, response.text
            content = document["paths"][f"/api/v1{route.path}"]["get"]["responses"]["200"][
                "content"
            ]
            schema = content["application/json"]["schema"] | {"components": document["components"]}
            OAS31Validator(schema).validate(response.json())


def test_a_pens_life_has_the_right_statuses(api):
    farm, pen = "/farms/rest", "/farms/rest/pens/top"
    assert api.put(pen, json={}).status_code == 404
    assert api.put(farm, json={"time_zone": "UTC"}).status_code == 201
    assert api.put(farm, json={"time_zone": "UTC"}).status_code == 200
    assert api.patch(pen, json={"name": "Top"}).status_code == 404
    assert api.put(pen, json={"name": NAME, "head_count": 9}).status_code == 201
    assert api.put(pen, json={}, params={"only_new": "true"}).status_code == 409
    assert api.patch(pen, json={}).status_code == 400
    assert api.patch(pen, json={"headCount": 7}).json()["name"] == NAME
    assert api.put(pen, json=api.get(pen).json()).json()["head_count"] == 7
    assert api.put(pen, json={"id": "mine/pen"}).status_code == 400
    assert api.post(f"{pen}/change-group").json()["groups"]
    assert api.delete(farm).status_code == 409
    assert [api.delete(path).status_code for path in (pen, farm, farm)] == [204, 204, 404]


@pytest.mark.parametrize(
    ("verb", "path", "more", "status", "words"),
    [
        ("GET", "/farms?page_size=many", {}, 400, "page_size"),
        ("GET", "/farms?pagesize=1", {}, 400, "there are page_size, page_token"),
        ("GET", "/alerts?states=OPEN", {}, 400, "OPEN"),
        ("GET", "/alerts?parent_id=mine", {}, 400, "parent_id"),
        ("GET", "/farms/mine/watch/alerts?cursor=900-1", {}, 410, "expired"),
        ("GET", "/farms/mine/export", {}, 400, "table"),
        ("GET", "/nothing", {}, 404, "Not Found"),
        ("POST", "/farms/mine", {}, 405, "Not Allowed"),
        ("PUT", "/farms/mine", {"data": {"name": "x"}}, 415, "application/json"),
        ("PUT", "/farms/mine", {"json": []}, 400, "JSON object"),
        ("PUT", "/farms/mine", {"json": {"nam": "x"}}, 400, "nam"),
        ("POST", "/detect", {"content": bytes(2**24 + 1)}, 413, "16384 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_has_its_status_and_names_the_cause(api, verb, path, more, status, words):
    response = api.request(verb, path, **more)
    assert (response.status_code, words in response.json()["detail"]) == (status, True)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "corners", "picture", "silent_s"]), inner)
    ),
    max_leaves=5,
)


@given(st.sampled_from(["name", "head_count", "feeding", "zones", "floor", "thresholds"]), VALUES)
def test_no_json_is_a_servers_fault(api, name, value):
    body = json.dumps({"pens": [{"id": "mine/pen", name: value}], "dry_run": True})
    response = api.post("/apply", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (200, 400)


def test_lists_come_in_pages_and_csv_as_a_file(api):
    first = api.get("/standings", params={"page_size": 1}).json()
    rest = api.get("/standings", params={"page_token": first["next_page_token"]}).json()
    assert len(first["standings"]) == 1
    assert [*first["standings"], *rest["standings"]][1]["pen_id"] != first["standings"][0]["pen_id"]
    export = api.get("/farms/mine/export", params={"table": "TABLE_EPISODES"})
    assert export.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert export.text.splitlines()[1].startswith(f'"mine/pen","{NAME}"')


def test_a_watch_resumes_from_its_last_event_and_ends_with_its_token(server, forwarding):
    add_camera(server.admin, "watched/pen/camera")
    made, start_s = new_token(server.admin, "viewer", "watched"), minutes_ago(1)
    with program(forwarding, made.secret) as client:
        with client.stream("GET", "/farms/watched/watch/alerts") as response:
            cursor = next(response.iter_lines()).removeprefix("id: ")
        server.admin.call(
            seconds(start_s, 9, camera="watched/pen/camera", episodes=[fight(start_s)])
        )
        headers = {"Last-Event-ID": cursor}
        with client.stream("GET", "/farms/watched/watch/alerts", headers=headers) as response:
            told = events(response)
            notice = next(each["notice"] for each in told if "notice" in each)
            assert notice["alerts"][0]["kind"] == "ALERT_KIND_FIGHTING"
            server.admin.call(RevokeTokenRequest(token_id=made.token.id))
            assert list(told)[-1]["status"] == 401


def test_limits_are_shared_with_grpc_and_a_client_that_leaves_frees_its_stream(server, monkeypatch):
    monkeypatch.setattr("penwatch.runtime.guard.STREAMS_FOR_A_TOKEN", 1)
    with program(server.dashboard, new_token(server.admin, "viewer", "mine").secret) as client:

        def status():
            with client.stream("GET", "/farms/mine/pens/pen/watch/tracks") as response:
                return response.status_code

        with client.stream("GET", "/farms/mine/watch/episodes"):
            assert status() == 429
        eventually(lambda: status() == 200, 20)
        monkeypatch.setattr("penwatch.runtime.guard.CALLS_PER_S", 0.5)
        last = [client.get("/me") for _ in range(10)][-1]
        assert (last.status_code, last.headers["Retry-After"]) == (429, "1")


def test_a_picture_and_a_recording_go_as_the_body(server, forwarding, tmp_path, request):
    api = program(forwarding)
    request.addfinalizer(api.close)
    assert len(api.post("/detect", content=jpegs()[0]).json()["frame"]["scores"]) == 6
    add_camera(server.admin, "card/pen/camera")
    video = encode(tmp_path / "a.mp4", pictures()[:15], np.arange(15) / 5).read_bytes()
    path, query = "/farms/card/pens/pen/cameras/camera/recordings", {"start_s": minutes_ago(9)}

    def cut_off():
        yield video
        raise httpx.WriteError("the link broke")

    with pytest.raises(httpx.WriteError):
        api.post(path, params=query, content=cut_off())
    last = list(events(api.post(path, params=query, content=video)))[-1]
    assert (last["done"], last["recorded_seconds"], last["skipped_seconds"]) == (True, 3, 0)
    refused = api.post(path, params=query, content=b"no video")
    assert refused.status_code == 400 or list(events(refused))[-1]["status"] == 400
