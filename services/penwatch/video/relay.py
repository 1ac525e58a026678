"""The connection to an RTSP camera, which FFmpeg reaches only through a port on loopback.

Left to itself, FFmpeg would look the name up again, follow a redirect to any address, and take
any certificate.
"""

import re
import select
import socket
import ssl
import threading
import time
from contextlib import suppress
from typing import Self

from penwatch.errors import UnavailableError
from penwatch.pinned_http import TIMEOUT_S, explained, tls_context

CHUNK_BYTES, LONGEST_HANDSHAKE = 2**16, 2**18
# Waking for every packet costs more than carrying it, here and in the thread that decodes. But
# little may gather, or the socket's buffer would fill and the camera drop frames.
GATHER_BYTES, SHORTEST_GATHER_S, LONGEST_GATHER_S = 48_000, 0.1, 0.25
# Binary data before PLAY could hide the start of a header's line from this check.
_REDIRECT = re.compile(rb"(?<!content-)location:|(?:^|\n)\$")


class Relay:
    """With a `certificate_sha256`, even an empty one, the camera is spoken to over TLS."""

    def __init__(self, host: str, ip: str, port: int, certificate_sha256: str | None) -> None:
        with explained(ip, port):
            self._camera = socket.create_connection((ip, port), TIMEOUT_S)
            if certificate_sha256 is not None:
                self._camera = tls_context(certificate_sha256).wrap_socket(
                    self._camera, server_hostname=host
                )
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(TIMEOUT_S)
        self.port: int = self._listener.getsockname()[1]
        self.fault: UnavailableError | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, name="relay", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            socket.socket.shutdown(self._camera, socket.SHUT_RDWR)

    def _run(self) -> None:
        with suppress(OSError), self._camera, self._listener, self._listener.accept()[0] as player:
            self._listener.close()
            self._pump(player)

    def _pump(self, player: socket.socket) -> None:
        camera, handshake, playing = self._camera, b"", False
        camera.settimeout(0.2)
        began_s, carried = time.monotonic(), 0
        while True:
            for side in _readable(camera, player, None):
                try:
                    data = side.recv(CHUNK_BYTES)
                except TimeoutError:
                    # What was readable was TLS's own, or half of a record.
                    continue
                if not data:
                    return
                if side is player:
                    playing |= data.startswith(b"PLAY ")
                elif not playing:
                    handshake += data.replace(b"\r", b"").lower()
                    if _REDIRECT.search(handshake) or len(handshake) > LONGEST_HANDSHAKE:
                        self.fault = UnavailableError(
                            "it redirects to another address; give that one"
                        )
                        return
                (camera if side is player else player).sendall(data)
                carried += len(data)
            if playing and not _readable(camera, player, 0):
                filling_s = GATHER_BYTES * (time.monotonic() - began_s) / carried
                time.sleep(min(max(filling_s, SHORTEST_GATHER_S), LONGEST_GATHER_S))


def _readable(
    camera: socket.socket, player: socket.socket, wait_s: float | None
) -> list[socket.socket]:
    if isinstance(camera, ssl.SSLSocket) and camera.pending():
        return [camera]
    return select.select([camera, player], [], [], wait_s)[0]
