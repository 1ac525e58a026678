"""The Python client. It imports only gRPC and protobuf."""

from penwatch.client.calls import File
from penwatch.client.client import Client
from penwatch.runtime.transport import Tls

__all__ = ["Client", "File", "Tls"]
