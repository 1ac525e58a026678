import socket

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from penwatch.v1 import ingest_pb2, ingest_pb2_grpc, welfare_pb2, welfare_pb2_grpc
from serving import ADMIN, node
from support import comparable_outputs, penwatch


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with node(tmp_path_factory.mktemp("data")) as (server, _):
        yield server.address


def test_a_server_gives_the_same_files_as_the_embedded_run(address, tmp_path):
    penwatch("simulate", "--out", tmp_path, "--seconds", 10)
    job = ["analyze", tmp_path / "video.mp4", "--out"]
    penwatch(*job, tmp_path / "here")
    penwatch(*job, tmp_path / "there", "--server", address, token=ADMIN)
    assert comparable_outputs(tmp_path / "there") == comparable_outputs(tmp_path / "here")
    assert (
        "PENWATCH_TOKEN" in penwatch(*job, tmp_path / "no", "--server", address, check=False).stderr
    )


def test_stock_stubs_get_health_and_proper_status_codes(address):
    upload = [
        ingest_pb2.AnalyzeRequest(segment={"name": "a.mp4"}),
        ingest_pb2.AnalyzeRequest(data=b"text"),
    ]
    metadata = [("authorization", f"Bearer {ADMIN}")]
    with grpc.insecure_channel(address) as channel:
        check = health_pb2.HealthCheckRequest(service="penwatch.v1.WelfareService")
        assert (
            health_pb2_grpc.HealthStub(channel).Check(check).status
            == health_pb2.HealthCheckResponse.SERVING
        )
        with pytest.raises(grpc.RpcError, match="a run needs an id") as unary:
            welfare_pb2_grpc.WelfareServiceStub(channel).Record(
                welfare_pb2.RecordRequest(), metadata=metadata
            )
        with pytest.raises(grpc.RpcError, match="a.mp4 is not a video") as stream:
            list(
                ingest_pb2_grpc.IngestServiceStub(channel).Analyze(iter(upload), metadata=metadata)
            )
    assert unary.value.code() == stream.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("option", ["--server", "--triton"])
def test_a_server_that_is_down_gets_one_line(tmp_path, option):
    penwatch("simulate", "--out", tmp_path, "--seconds", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        down = f"127.0.0.1:{silent.getsockname()[1]}"
        result = penwatch(
            "analyze", tmp_path / "video.mp4", "--out", tmp_path / "out", option, down, check=False
        )
    assert result.returncode == 1
    assert down in result.stderr
    assert len(result.stderr.splitlines()) == 1
