"""Servers for the tests, on loopback: Penwatch, a receiver of webhooks and an MJPEG camera."""

import base64
import datetime
import hashlib
import ipaddress
import os
import queue
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from penwatch.client import Client
from penwatch.errors import UnavailableError
from penwatch.pipeline.node import running
from penwatch.runtime.roles import Role
from penwatch.runtime.settings import Settings
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.registry_pb2 import ApplyRequest, Camera, ConfirmCameraRequest, Farm
from penwatch.v1.tokens_pb2 import CreateTokenRequest, Token
from penwatch.video.pictures import encode_jpeg

ADMIN, SERVICE, KEY = (
    "admin-token-of-the-tests",
    "service-token-of-the-tests",
    "secret-key-of-the-tests",
)
SECRETS = {
    "PENWATCH_ADMIN_TOKEN": ADMIN,
    "PENWATCH_SERVICE_TOKEN": SERVICE,
    "PENWATCH_SECRET_KEY": KEY,
}
# gRPC works its deadlines out from time.time and the system's clock, so it must see the right one.
WRONG_CLOCK = """
import sys, time
right = time.time
time.time = lambda: right() + {} * sys._getframe(1).f_globals["__name__"].startswith("penwatch")
"""
# Two of its six animals fight from the ninth second to the twentieth.
QUARREL = Scenario(
    seed=26,
    seconds=40,
    animals=6,
    lame=0,
    fights_per_hour=200,
    chases_per_hour=0,
    visits_per_hour=0,
    first_feeding_s=1000,
)


@cache
def pictures(scenario=QUARREL, fps=5):
    renderer = Renderer(live(scenario))
    return [renderer.shot(n / fps).pixels for n in range(round(scenario.seconds * fps))]


@cache
def jpegs(scenario=QUARREL):
    return [encode_jpeg(pixels) for pixels in pictures(scenario)]


def timed(start_s, frames=None):
    return [(start_s + n / 5, jpeg) for n, jpeg in enumerate(frames or jpegs())]


def minutes_ago(count):
    return 60 * (time.time() // 60 - count)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, within_s=60):
    """What `check` returns, once that is true."""
    until_s = time.monotonic() + within_s
    while True:
        with suppress(UnavailableError):
            if result := check():
                return result
        assert time.monotonic() < until_s, f"not within {within_s} s"
        time.sleep(0.2)


def add_camera(client, camera, *, confirmed=True, pen=None, **fields):
    farm, pen_id = camera.partition("/")[0], camera.rpartition("/")[0]
    client.call(
        ApplyRequest(
            farms=[Farm(id=farm, time_zone="Europe/London")],
            pens=[Pen(id=pen_id, **{"head_count": 6} | (pen or {}))],
            cameras=[Camera(id=camera, **fields)],
        )
    )
    if confirmed:
        client.call(ConfirmCameraRequest(camera_id=camera))
    return pen_id


def new_token(client, role, *farms):
    token = Token(name=role, role=f"ROLE_{role.upper()}", farm_ids=farms, all_farms=not farms)
    return client.call(CreateTokenRequest(token=token))


def observed_s(client, pen, start_s, end_s=None):
    return client.report(pen, start_s, end_s or time.time() + 5).observed_s


@contextmanager
def node(data, tls=None, **settings):
    """Every role in this process, and an admin's client."""
    usual = {
        "listen": "127.0.0.1:0",
        "http": "127.0.0.1:0",
        "admin_token": ADMIN,
        "service_token": SERVICE,
    }
    with (
        running(set(Role), Settings(data=data, **usual | settings)) as server,
        Client(server.address, ADMIN, tls) as client,
    ):
        yield server, client


class Serve:
    """`penwatch serve` as a process, which can be killed and started again on the same port."""

    def __init__(self, *arguments, folder, variables=SECRETS, port=None):
        self.address, self.variables = f"127.0.0.1:{port or free_port()}", variables
        self.data = folder / f"data-{self.address.partition(':')[2]}"
        self.log = self.data.with_suffix(".log")
        self._arguments = [*map(str, arguments), "--listen", self.address, "--data", str(self.data)]
        if "--http" not in arguments:
            self._arguments += ["--http", f"127.0.0.1:{free_port()}"]

    def launch(self, clock_error_s=0):
        program = WRONG_CLOCK.format(clock_error_s) * bool(clock_error_s)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-c",
                    f"{program}from penwatch.cli.main import main; main()",
                    "serve",
                    *self._arguments,
                ],
                env=os.environ | self.variables,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        return self

    def ready(self):
        self.banner = os.read(self.process.stdout.fileno(), 4096).decode()
        assert self.banner.startswith("Serving"), self.log.read_text()
        return self

    def start(self, **how):
        return self.launch(**how).ready()

    def kill(self):
        with self.process:
            self.process.kill()

    def stop(self):
        with self.process:
            self.process.terminate()
            try:
                assert self.process.wait(40) == 0, self.log.read_text()
            finally:
                self.process.kill()

    def __enter__(self):
        return self.start()

    def __exit__(self, kind, *_):
        if self.process.poll() is None:
            self.kill() if kind else self.stop()
        print(self.log.read_text()[-3000:])


@contextmanager
def http_server(handler):
    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def receiver(status=lambda body: 204):
    """Gives its address, and a queue of the headers and the body of each request."""
    received = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.put((dict(self.headers), body))
            self.send_response(status(body))
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with http_server(Handler) as url:
        yield url, received


@contextmanager
def mjpeg_camera(frames, credentials=""):
    """Gives its address, and a list that grows with each stream that it begins."""
    streams, stop = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            wanted = f"Basic {base64.b64encode(credentials.encode()).decode()}"
            if credentials and self.headers["Authorization"] != wanted:
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="camera"')
                self.end_headers()
                return
            streams.append(self.path)
            self.send_response(200 if self.path.startswith("/video") else 404)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            began_s, number = time.monotonic(), 0
            with suppress(OSError):
                while not stop.wait(max(began_s + number / 5 - time.monotonic(), 0)):
                    jpeg, number = frames[number % len(frames)], number + 1
                    head = (
                        b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                        % len(jpeg)
                    )
                    self.wfile.write(head + jpeg + b"\r\n")

    with http_server(Handler) as url:
        try:
            yield url, streams
        finally:
            stop.set()


def self_signed(folder, name, hosts=()):
    """A certificate for loopback that is its own authority, its key, and its SHA-256."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = (
        x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]),
        datetime.timedelta(1),
    )
    names = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), *map(x509.DNSName, hosts)]
    certificate = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(x509.SubjectAlternativeName(names), False)
        .add_extension(x509.BasicConstraints(True, None), True)
        .sign(key, hashes.SHA256())
    )
    pem, paths = serialization.Encoding.PEM, (folder / f"{name}.crt", folder / f"{name}.key")
    paths[0].write_bytes(certificate.public_bytes(pem))
    paths[1].write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return *paths, hashlib.sha256(certificate.public_bytes(serialization.Encoding.DER)).hexdigest()
