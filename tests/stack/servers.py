"""Real PostgreSQL, SeaweedFS and MediaMTX on loopback, and an uplink that can be cut."""

import base64
import hashlib
import json
import os
import select
import signal
import socket
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import psycopg
from obstore.exceptions import BaseError
from obstore.store import S3Store

from serving import eventually, free_port, self_signed

BIN = Path(__file__).resolve().parents[2] / ".stack/servers/bin"


class Server:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def spawn(self, *command, **how):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, **how)

    def answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class Postgres(Server):
    # It refuses to run as root.
    AS_A_USER = ["unshare", "--user", "--map-user=65534", "--map-group=65534"] * (os.geteuid() == 0)

    def url(self, name="postgres"):
        return f"postgresql://penwatch@127.0.0.1:{self.port}/{name}"

    def new(self):
        with psycopg.connect(self.url(), autocommit=True) as link:
            link.execute(f"CREATE DATABASE {(name := f'd{uuid.uuid4().hex}')}")
        return self.url(name)

    def start(self):
        data = self.folder / "data"
        if not data.exists():
            options = [
                "--username=penwatch",
                "--encoding=UTF8",
                "--locale-provider=icu",
                "--icu-locale=en",
                "--no-sync",
            ]
            subprocess.run(
                [*self.AS_A_USER, BIN / "initdb", data, *options], check=True, capture_output=True
            )
        self.spawn(
            *self.AS_A_USER,
            BIN / "postgres",
            "-D",
            data,
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
        )
        eventually(self._takes_calls)

    def kill(self):
        pid = self.process.pid
        self.process.send_signal(signal.SIGSTOP)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        super().kill()

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def _takes_calls(self):
        with suppress(psycopg.OperationalError):
            return self.answers() and psycopg.connect(self.url()).close() is None


class Seaweed(Server):
    def new(self):
        return f"s3://penwatch/{uuid.uuid4().hex}"

    def start(self):
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "penwatch",
            "AWS_SECRET_ACCESS_KEY": "the-secret-of-the-tests",
            "AWS_REGION": "us-east-1",
        }
        ports = [
            f"-{part}.port{kind}={free_port()}"
            for part in ("master", "volume", "filer")
            for kind in ("", ".grpc")
        ]
        self.spawn(
            *(BIN / "weed", "server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", *ports),
            *("-s3", f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=100"),
            env=os.environ | self.variables,
        )
        eventually(self._takes_files)

    def _takes_files(self):
        """It makes a bucket at the first write by an admin."""
        config = {name.lower(): value for name, value in self.variables.items()}
        with suppress(BaseError, OSError):
            store = S3Store(
                "penwatch",
                config=config,
                client_options={"allow_http": True},
                retry_config={"max_retries": 0},
            )
            return self.answers() and store.put("ready", b"yes")


class Mediamtx(Server):
    """Anybody may publish, and only `viewer` with the password may read."""

    def __init__(self, folder, password):
        super().__init__(folder)
        self.tls_port, self.password = free_port(), password
        self._certificate, self._key, self.sha256 = self_signed(folder, "camera")

    def start(self):
        hashed = base64.b64encode(hashlib.sha256(self.password.encode()).digest()).decode()
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspTransports": ["tcp"],
            "rtspEncryption": "optional",
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspsAddress": f"127.0.0.1:{self.tls_port}",
            "rtspServerCert": str(self._certificate),
            "rtspServerKey": str(self._key),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": "viewer", "pass": f"sha256:{hashed}", "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (self.folder / "mediamtx.yml").write_text(json.dumps(settings))
        self.spawn(BIN / "mediamtx", "mediamtx.yml")
        eventually(self.answers)

    @contextmanager
    def publishing(self, name, video, share=0):
        """In a loop and in real time, from that `share` of it. Gives the time at which it began."""
        stop = threading.Event()

        def send():
            duration, shift = source.streams.video[0].duration, None
            source.seek(round(share * duration), stream=source.streams.video[0])
            while not stop.is_set():
                for packet in filter(lambda packet: packet.size, source.demux(video=0)):
                    shift = -packet.pts if shift is None else shift
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        stream,
                    )
                    if stop.wait(
                        max(began_s + float(packet.dts * packet.time_base) - time.time(), 0)
                    ):
                        return
                    output.mux(packet)
                shift += duration
                source.seek(0)

        url = f"rtsp://127.0.0.1:{self.port}/{name}"
        with (
            av.open(video) as source,
            av.open(url, "w", "rtsp", container_options={"rtsp_transport": "tcp"}) as output,
        ):
            stream, began_s = (
                output.add_stream_from_template(source.streams.video[0], True),
                time.time(),
            )
            (thread := threading.Thread(target=send)).start()
            try:
                yield began_s
            finally:
                stop.set()
                thread.join()


class Uplink:
    """Carries connections to a port until it is cut."""

    def __init__(self, address):
        self._target, self.is_cut = ("127.0.0.1", int(address.rpartition(":")[2])), False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(
                    target=self._carry, args=(self._listener.accept()[0],), daemon=True
                ).start()

    def _carry(self, near):
        with suppress(OSError), near, socket.create_connection(self._target) as far:
            for side in (near, far):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self.is_cut:
                for side in select.select([near, far], [], [], 0.05)[0]:
                    if not (data := side.recv(2**16)) or self.is_cut:
                        return
                    (far if side is near else near).sendall(data)
