"""What both ends of a call share: each role's methods, their rules, and each error's status."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from penwatch import errors
from penwatch.runtime.roles import Role
from penwatch.v1 import access_pb2

MESSAGE_LIMIT = ("grpc.max_receive_message_length", 64 * 2**20)
PING_MS = 20_000
KEEPALIVE = [("grpc.keepalive_time_ms", PING_MS), ("grpc.keepalive_timeout_ms", PING_MS)]
PROTOS = {
    Role.INGEST: ("ingest", "capture"),
    Role.TRACKING: ("tracking",),
    Role.SEQUENCE: ("sequence",),
    Role.WELFARE: ("welfare", "history", "live", "alerts", "evidence"),
    Role.REGISTRY: ("registry", "tokens", "webhooks", "leases"),
}
STATUSES: dict[type[errors.PenwatchError], StatusCode] = {
    errors.PenwatchError: StatusCode.INVALID_ARGUMENT,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    errors.LimitError: StatusCode.RESOURCE_EXHAUSTED,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.UnauthenticatedError: StatusCode.UNAUTHENTICATED,
    errors.ForbiddenError: StatusCode.PERMISSION_DENIED,
    errors.ConflictError: StatusCode.FAILED_PRECONDITION,
    errors.ExpiredError: StatusCode.OUT_OF_RANGE,
    errors.InternalError: StatusCode.INTERNAL,
}


@dataclass(frozen=True, eq=False)
class Method:
    role: Role
    service: str
    name: str
    takes_stream: bool
    gives_stream: bool
    request: type[Message]
    response: type[Message]
    access: access_pb2.Access

    @property
    def attribute(self) -> str:
        """The service object's method: get_report for GetReport."""
        return re.sub(r"\B([A-Z])", r"_\1", self.name).lower()

    @property
    def shape(self) -> str:
        """As gRPC names its four kinds of call."""
        return "_".join("stream" if s else "unary" for s in (self.takes_stream, self.gives_stream))


@cache
def methods() -> dict[type[Any], Method]:
    """By the type of their request, which no two share."""
    found = (
        Method(
            role,
            service.full_name,
            method.name,
            method.client_streaming,
            method.server_streaming,
            GetMessageClass(method.input_type),
            GetMessageClass(method.output_type),
            method.GetOptions().Extensions[access_pb2.access],
        )
        for role, files in PROTOS.items()
        for file in files
        for service in import_module(f"penwatch.v1.{file}_pb2").DESCRIPTOR.services_by_name.values()
        for method in service.methods
    )
    return {method.request: method for method in found}
