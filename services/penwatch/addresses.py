"""Which addresses a camera or a webhook may have. Users choose them, and we dial them."""

import ipaddress
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from urllib.parse import SplitResult, urlsplit

from penwatch.errors import PenwatchError, UnavailableError

Ip = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network
PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
LONGEST_URL = 900
# The metadata services of some clouds are not on link-local addresses.
NEVER = [
    ipaddress.ip_network(network)
    for network in ("0.0.0.0/8", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::/32")
]
HOLDS_IPV4 = [IPv6Network(network) for network in ("::ffff:0:0/96", "64:ff9b::/96")]


def split_url(url: str, schemes: Sequence[str]) -> SplitResult:
    """No message repeats the address, which may hold a password."""
    if len(url) > LONGEST_URL or not url.isascii() or not url.isprintable() or " " in url:
        raise PenwatchError(
            f"an address is up to {LONGEST_URL} characters of plain ASCII, with no spaces"
        )
    try:
        parts = urlsplit(url)
        sound = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        begins = " or ".join(f"{scheme}://" for scheme in schemes)
        raise PenwatchError(f"an address must begin with {begins}, then a host and any port")
    return parts


def endpoint_of(parts: SplitResult) -> tuple[str, int]:
    return parts.hostname or "", parts.port or PORTS[parts.scheme]


def host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition("://")[2].lstrip("/").rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65_535:
        raise PenwatchError(f"expected HOST:PORT, such as 127.0.0.1:50051, not {address!r}")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def look_up(host: str) -> list[Ip]:
    """Empty when the name is not known."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        return []
    return [_innermost(ipaddress.ip_address(entry[4][0])) for entry in found]


def _innermost(ip: Ip) -> Ip:
    if isinstance(ip, IPv6Address) and any(ip in network for network in HOLDS_IPV4):
        return IPv4Address(ip.packed[-4:])
    return getattr(ip, "sixtofour", None) or ip


def _is_this_host(ip: Ip) -> bool:
    try:
        family = socket.AF_INET if ip.version == 4 else socket.AF_INET6
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((str(ip), 0))
    except OSError:
        return False
    return True


@dataclass(frozen=True)
class Reach:
    """`own` are the platform's services. Their hosts are refused on every port, unless allowed."""

    own: Sequence[tuple[str, int]] = ()
    allowed: Sequence[Network] = ()
    denied: Sequence[Network] = ()
    look_up: Callable[[str], list[Ip]] = look_up

    def check(self, host: str, port: int) -> list[Ip]:
        """A name that is not known here passes, as it may be known at a farm."""
        found = self.look_up(host)
        for ip in found:
            if reason := self._objection(ip, port):
                raise PenwatchError(f"{host} cannot be used: {reason}")
        return found

    def resolve(self, host: str, port: int) -> str:
        """The address to dial, so that a second look-up cannot give another."""
        if not (found := self.check(host, port)):
            raise UnavailableError(f"the name {host} is not known")
        return str(min(found, key=lambda ip: ip.version))

    def _objection(self, ip: Ip, port: int) -> str:
        if ip.is_link_local or ip.is_multicast or ip.is_unspecified or any(ip in n for n in NEVER):
            return "it is a link-local or reserved address"
        if any(ip in network for network in self.denied):
            return "it is in deny_networks"
        here, allowed = _is_this_host(ip), any(ip in network for network in self.allowed)
        for host, own_port in self.own:
            if (own_port == port or not allowed) and any(
                own == ip or (here and _is_this_host(own)) for own in self.look_up(host)
            ):
                return "it is one of the platform's own services"
        return "it is the server itself, and not in allow_networks" if here and not allowed else ""
