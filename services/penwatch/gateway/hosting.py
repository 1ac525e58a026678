"""Running the HTTP application beside the gRPC server."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import uvicorn
from fastapi import FastAPI

from penwatch.addresses import host_and_port
from penwatch.errors import PenwatchError
from penwatch.runtime.transport import Tls

USUAL = ("127.0.0.1:8080", "127.0.0.1:0")
DRAIN_S, CONNECTIONS = 5, 1000


class Host:
    """It holds its port from the start, so that links can name it."""

    def __init__(self, address: str, tls: Tls) -> None:
        self._tls = tls
        for wanted in [address] if address else USUAL:
            tls.check_listening(wanted)
            host, port = host_and_port(wanted)
            try:
                self._socket = socket.create_server(
                    (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
                )
                break
            except OSError as error:
                if address:
                    raise PenwatchError(f"cannot listen on {address}; is the port free?") from error
        self.url = f"{'https' if tls.cert else 'http'}://{wanted.rpartition(':')[0]}:{self._socket.getsockname()[1]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @contextmanager
    def serving(self, app: FastAPI) -> Iterator[None]:
        config = uvicorn.Config(
            app,
            ssl_certfile=self._tls.cert,
            ssl_keyfile=self._tls.key,
            log_config=None,
            # A link's key is in its address.
            access_log=False,
            server_header=False,
            limit_concurrency=CONNECTIONS,
            timeout_graceful_shutdown=DRAIN_S,
        )
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(
            target=server.run, args=([self._socket],), name="http", daemon=True
        )
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join()
