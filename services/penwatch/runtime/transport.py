"""When a connection is encrypted, and with what."""

from dataclasses import dataclass
from pathlib import Path

import grpc

from penwatch.addresses import host_and_port, is_loopback
from penwatch.errors import PenwatchError


@dataclass(frozen=True)
class Tls:
    """PEM files. `cert` and `key` identify this process both as a server and as a client."""

    cert: Path | None = None
    key: Path | None = None
    ca: Path | None = None
    client_ca: Path | None = None
    plaintext: bool = False

    def __post_init__(self) -> None:
        if bool(self.cert) != bool(self.key) or (self.client_ca and not self.cert):
            raise PenwatchError("tls_cert and tls_key go together, and tls_client_ca needs both")

    def dials_encrypted(self, address: str) -> bool:
        """grpc:// and grpcs:// decide. Else only loopback is plain, and only without a `ca`."""
        if address.startswith(("grpc://", "grpcs://")):
            return address.startswith("grpcs://")
        return bool(self.ca) or not (self.plaintext or is_loopback(host_and_port(address)[0]))

    def check_listening(self, address: str) -> None:
        if not (is_loopback(host_and_port(address)[0]) or self.cert or self.plaintext):
            raise PenwatchError(
                f"cannot listen on {address}: beyond loopback, give --tls-cert and --tls-key,"
                " or ask for --plaintext"
            )

    def channel_credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(*map(_read, (self.ca, self.key, self.cert)))

    def server_credentials(self) -> grpc.ServerCredentials | None:
        if not (self.cert and self.key):
            return None
        pair = self.key.read_bytes(), self.cert.read_bytes()
        return grpc.ssl_server_credentials([pair], _read(self.client_ca), bool(self.client_ca))


def target_of(address: str) -> str:
    if address.startswith(("http://", "https://")):
        raise PenwatchError("expected the gRPC address, HOST:PORT, and not a web address")
    return address.removeprefix("grpc://").removeprefix("grpcs://")


def _read(path: Path | None) -> bytes | None:
    return path.read_bytes() if path else None
