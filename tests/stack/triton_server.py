"""A real Triton server on the shipped models. Run as a script, it serves on port 8001."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from penwatch.inference import engine
from penwatch.inference.repository import SHIPPED_MODELS

PYTHON = "3.12"
ENVIRONMENT = Path(__file__).resolve().parents[2] / ".stack" / "triton"
HOME = ENVIRONMENT / f"lib/python{PYTHON}/site-packages/pytriton/tritonserver"


def write_backends(folder):
    """The wheel has only the Python backend. A stand-in for `onnxruntime` is built on that, so
    Triton reads a repository just as it was exported."""
    python, stand_in = HOME / "backends" / "python", folder / "onnxruntime"
    stub = HOME / "python_backend_stubs" / PYTHON / "triton_python_backend_stub"
    if not (python / stub.name).exists():
        shutil.copy(stub, python)
    if not stand_in.exists():
        stand_in.mkdir(parents=True)
        (folder / "python").symlink_to(python)
    shutil.copy(Path(__file__).with_name("python_backend.py"), stand_in / "model.py")
    shutil.copy(engine.__file__, stand_in)
    return folder


def is_ready(url):
    with suppress(InferenceServerException), InferenceServerClient(url) as client:
        return client.is_server_ready()
    return False


@contextmanager
def triton_server(folder, port, models=SHIPPED_MODELS, metrics_port=0):
    command = [
        HOME / "bin" / "tritonserver",
        f"--model-repository={models}",
        f"--backend-directory={write_backends(folder / 'backends')}",
        "--grpc-address=127.0.0.1",
        f"--grpc-port={port}",
        "--exit-timeout-secs=1",
        "--allow-http=false",
        f"--allow-metrics={bool(metrics_port)}",
    ]
    if metrics_port:
        command += ["--metrics-address=127.0.0.1", f"--metrics-port={metrics_port}"]
        command += ["--metrics-config", "summary_latencies=true"]
    environment = os.environ | {
        "PATH": f"{ENVIRONMENT / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(ENVIRONMENT / "lib"),
    }
    url, log = f"127.0.0.1:{port}", folder / "triton.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_ready(url):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.3)
            yield url
        finally:
            server.terminate()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch, triton_server(Path(scratch), 8001) as address:
        print(f"Triton is serving on {address}", flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()
