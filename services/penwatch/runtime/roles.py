"""The services that a process can be asked to run."""

from enum import StrEnum


class Role(StrEnum):
    INGEST = "ingest"
    TRACKING = "tracking"
    SEQUENCE = "sequence"
    WELFARE = "welfare"
    REGISTRY = "registry"
    GATEWAY = "gateway"
