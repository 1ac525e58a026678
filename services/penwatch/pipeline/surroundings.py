"""What a server's settings say about the world around it: its peers, its keys and its reach."""

import ipaddress
import os
import secrets
from collections.abc import Iterator, Set
from pathlib import Path
from urllib.parse import urlsplit

from penwatch.addresses import PORTS, Network, Reach, host_and_port, is_loopback
from penwatch.errors import PenwatchError
from penwatch.runtime.roles import Role
from penwatch.runtime.settings import Settings
from penwatch.runtime.transport import Tls
from penwatch.storage.database import postgres_url
from penwatch.storage.files import s3_endpoint

SHORTEST_SECRET = 16
CALLS = {
    Role.INGEST: (Role.TRACKING, Role.SEQUENCE, Role.WELFARE, Role.REGISTRY),
    Role.GATEWAY: (Role.WELFARE, Role.REGISTRY),
}
CENTRAL = (Role.WELFARE, Role.REGISTRY)


def tls_of(settings: Settings) -> Tls:
    return Tls(
        settings.tls_cert,
        settings.tls_key,
        settings.tls_ca,
        settings.tls_client_ca,
        settings.plaintext,
    )


def peers_of(roles: Set[Role], settings: Settings) -> dict[Role, str]:
    """The addresses of the roles that are elsewhere. The registry is with welfare unless given."""
    peers = {role: address for role in Role if (address := getattr(settings, role, ""))}
    if both := sorted(roles & peers.keys()):
        raise PenwatchError(f"{both[0]} is in this process, so --{both[0]} cannot be given")
    if Role.REGISTRY not in roles and Role.WELFARE in peers:
        peers.setdefault(Role.REGISTRY, peers[Role.WELFARE])
    for role in sorted(roles):
        for other in CALLS.get(role, ()):
            if other not in roles and other not in peers:
                raise PenwatchError(
                    f"{role} needs either the role {other} in this process or --{other} HOST:PORT"
                )
    return peers


def service_token_of(roles: Set[Role], settings: Settings) -> str:
    """A process that calls no other, and that no other calls, makes one up."""
    for name in ("service_token", "secret_key", "admin_token"):
        if 0 < len(getattr(settings, name)) < SHORTEST_SECRET:
            raise PenwatchError(f"{name} must have at least {SHORTEST_SECRET} characters")
    alone = {Role.INGEST, Role.TRACKING, Role.SEQUENCE} <= roles and (
        settings.ingest_token or set(CENTRAL) <= roles
    )
    if not (settings.service_token or alone):
        raise PenwatchError("services in separate processes need the same PENWATCH_SERVICE_TOKEN")
    return settings.service_token or secrets.token_hex(24)


def secret_key_of(settings: Settings) -> str:
    if settings.secret_key:
        return settings.secret_key
    if settings.database:
        raise PenwatchError(
            "with PostgreSQL, the registry and welfare need the same PENWATCH_SECRET_KEY"
        )
    path = settings.data / "secret.key"
    if not path.exists():
        _write_once(path, secrets.token_hex(32))
    return path.read_text().strip()


def _write_once(path: Path, text: str) -> None:
    """Two processes that start together end with the same one."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.touch(0o600)
    draft.write_text(text)
    try:
        path.hardlink_to(draft)
    except FileExistsError:
        pass
    finally:
        draft.unlink()


def reach_of(settings: Settings, listening: list[str]) -> Reach:
    """A server that only this machine can call may also use this machine's cameras and webhooks."""
    local = all(is_loopback(host_and_port(address)[0]) for address in listening)
    allowed = _networks(settings.allow_networks + ",127.0.0.0/8,::1" * local, "allow_networks")
    own = [*map(host_and_port, listening), *_depended_on(settings)]
    return Reach(own, allowed, _networks(settings.deny_networks, "deny_networks"))


def _depended_on(settings: Settings) -> Iterator[tuple[str, int]]:
    yield from (
        host_and_port(address)
        for name in (*Role, "triton")
        if (address := getattr(settings, name, ""))
    )
    yield from map(host_and_port, filter(None, (settings.metrics_listen, settings.probes_listen)))
    if settings.triton:
        # Its HTTP and metrics ports.
        host, port = host_and_port(settings.triton)
        yield from ((host, port - 1), (host, port + 1))
    if settings.database and (url := postgres_url(settings.database)).host:
        yield url.host, url.port or 5432
    if settings.evidence and (s3 := urlsplit(s3_endpoint())).hostname:
        yield s3.hostname, s3.port or PORTS.get(s3.scheme, 443)


def _networks(text: str, name: str) -> list[Network]:
    try:
        return [ipaddress.ip_network(each, strict=False) for each in text.replace(",", " ").split()]
    except ValueError as error:
        raise PenwatchError(f"{name}: {error}") from error
