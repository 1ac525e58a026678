import socket

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from penwatch.errors import PenwatchError
from penwatch.inference.source import ModelSource
from penwatch.pipeline.roles import Role
from penwatch.pipeline.wiring import services
from penwatch.runtime.server import serving
from penwatch.v1 import ingest_pb2, ingest_pb2_grpc, welfare_pb2, welfare_pb2_grpc
from support import comparable_outputs, penwatch


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with (
        services(set(Role), ModelSource(), data, {}) as here,
        serving(here, "127.0.0.1:0") as bound,
    ):
        yield bound


def test_a_server_gives_the_same_files_as_the_embedded_run(address, tmp_path):
    penwatch("simulate", "--out", tmp_path, "--seconds", 10)
    penwatch("analyze", tmp_path / "video.mp4", "--out", tmp_path / "here")
    penwatch("analyze", tmp_path / "video.mp4", "--out", tmp_path / "there", "--server", address)
    assert comparable_outputs(tmp_path / "there") == comparable_outputs(tmp_path / "here")


def test_stock_stubs_get_health_and_proper_status_codes(address):
    upload = [
        ingest_pb2.AnalyzeRequest(segment={"name": "a.mp4"}),
        ingest_pb2.AnalyzeRequest(data=b"text"),
    ]
    with grpc.insecure_channel(address) as channel:
        check = health_pb2.HealthCheckRequest(service="penwatch.v1.WelfareService")
        assert (
            health_pb2_grpc.HealthStub(channel).Check(check).status
            == health_pb2.HealthCheckResponse.SERVING
        )
        with pytest.raises(grpc.RpcError, match="a run needs an id") as unary:
            welfare_pb2_grpc.WelfareServiceStub(channel).Record(welfare_pb2.RecordRequest())
        with pytest.raises(grpc.RpcError, match="a.mp4 is not a video") as stream:
            list(ingest_pb2_grpc.IngestServiceStub(channel).Analyze(iter(upload)))
    assert unary.value.code() == stream.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("listen", ["0.0.0.0:50051", "[::]:50051", ":50051", "127.0.0.1"])
def test_only_loopback_is_served(listen):
    with pytest.raises(PenwatchError, match="loopback"), serving({}, listen):
        pass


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
