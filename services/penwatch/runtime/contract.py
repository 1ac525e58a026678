"""What both ends of a call share: the methods of each service, and the size of a message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

MESSAGE_LIMIT = ("grpc.max_receive_message_length", 64 * 2**20)


@dataclass(frozen=True)
class Method:
    name: str
    attribute: str  # the service object's method: get_report for GetReport
    streaming: bool  # in both directions
    request: type[Message]
    response: type[Message]


def service_of(role: str) -> ServiceDescriptor:
    service: ServiceDescriptor
    (service,) = import_module(f"penwatch.v1.{role}_pb2").DESCRIPTOR.services_by_name.values()
    return service


def methods_of(service: ServiceDescriptor) -> Iterator[Method]:
    for method in service.methods:
        attribute = re.sub(r"\B([A-Z])", r"_\1", method.name).lower()
        request, response = map(GetMessageClass, (method.input_type, method.output_type))
        yield Method(method.name, attribute, method.server_streaming, request, response)
