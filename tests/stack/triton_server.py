"""A real Triton server on the shipped models. Run as a script, it serves on port 8001."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from penwatch.inference import engine
from penwatch.inference.repository import SHIPPED_MODELS, newest_version, read_manifest
from penwatch.inference.triton import triton_config

PYTHON = "{}.{}".format(*sys.version_info)
ENVIRONMENT = Path(__file__).resolve().parents[2] / ".stack" / "triton"
HOME = ENVIRONMENT / f"lib/python{PYTHON}/site-packages/pytriton/tritonserver"


def write_repository(models, folder):
    for model in shutil.copytree(models, folder, dirs_exist_ok=True).iterdir():
        version = newest_version(model)
        shutil.copy(Path(__file__).with_name("python_backend.py"), version / "model.py")
        shutil.copy(engine.__file__, version)
        (model / "config.pbtxt").write_text(triton_config(read_manifest(version), "python"))
    return folder


def is_ready(url):
    with suppress(InferenceServerException), InferenceServerClient(url) as client:
        return client.is_server_ready()
    return False


@contextmanager
def triton_server(folder, port, models=SHIPPED_MODELS):
    stub = HOME / "python_backend_stubs" / PYTHON / "triton_python_backend_stub"
    if not (HOME / "backends" / "python" / stub.name).exists():
        shutil.copy(stub, HOME / "backends" / "python")
    command = [
        HOME / "bin" / "tritonserver",
        f"--model-repository={write_repository(models, folder / 'models')}",
        f"--backend-directory={HOME / 'backends'}",
        "--grpc-address=127.0.0.1",
        f"--grpc-port={port}",
        "--exit-timeout-secs=1",
        "--allow-http=false",
        "--allow-metrics=false",
    ]
    environment = os.environ | {
        "PATH": f"{ENVIRONMENT / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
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
