import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from penwatch.client import Tls
from penwatch.errors import PenwatchError
from penwatch.runtime.probes import answering_probes
from serving import free_port, node, self_signed

SERVING = health_pb2.HealthCheckResponse.SERVING


def probe(address, service, timeout_s=30):
    with grpc.insecure_channel(address) as channel:
        request = health_pb2.HealthCheckRequest(service=service)
        return health_pb2_grpc.HealthStub(channel).Check(request, timeout=timeout_s).status


def test_a_server_with_tls_that_has_not_reached_triton_is_live_but_not_ready(tmp_path):
    certificate, key, _ = self_signed(tmp_path, "server")
    address, triton = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    settings = {"probes_listen": address, "tls_cert": certificate, "tls_key": key}
    with node(tmp_path, Tls(ca=certificate), **settings):
        assert (probe(address, "live"), probe(address, "ready")) == (SERVING, SERVING)
        with pytest.raises(grpc.RpcError, match="live or ready"):
            probe(address, "")
    with node(tmp_path, Tls(ca=certificate), triton=triton, **settings):
        assert probe(address, "live") == SERVING
        with pytest.raises(grpc.RpcError, match=f"Triton at {triton}"):
            probe(address, "ready")


def test_a_process_whose_workers_all_hang_is_not_live():
    address, freed = f"127.0.0.1:{free_port()}", threading.Event()
    with ThreadPoolExecutor(1) as workers, answering_probes(address, workers, []):
        workers.submit(freed.wait, 30)
        with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
            probe(address, "live", 0.2)
        freed.set()
        assert probe(address, "live") == SERVING
        with pytest.raises(PenwatchError, match="is the port free"):
            answering_probes(address, workers, []).__enter__()
