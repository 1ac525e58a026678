from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from penwatch.v1 import registry_pb2 as _registry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Replica(_message.Message):
    __slots__ = ("name", "site", "spool_bytes", "spool_age_s", "lost_seconds", "lost_evidence", "set_aside_seconds", "set_aside_evidence", "clock_skew_s", "seen_s", "cameras", "measures")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    SPOOL_BYTES_FIELD_NUMBER: _ClassVar[int]
    SPOOL_AGE_S_FIELD_NUMBER: _ClassVar[int]
    LOST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LOST_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SET_ASIDE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SET_ASIDE_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    CLOCK_SKEW_S_FIELD_NUMBER: _ClassVar[int]
    SEEN_S_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    name: str
    site: str
    spool_bytes: int
    spool_age_s: float
    lost_seconds: int
    lost_evidence: int
    set_aside_seconds: int
    set_aside_evidence: int
    clock_skew_s: float
    seen_s: float
    cameras: int
    measures: Measures
    def __init__(self, name: _Optional[str] = ..., site: _Optional[str] = ..., spool_bytes: _Optional[int] = ..., spool_age_s: _Optional[float] = ..., lost_seconds: _Optional[int] = ..., lost_evidence: _Optional[int] = ..., set_aside_seconds: _Optional[int] = ..., set_aside_evidence: _Optional[int] = ..., clock_skew_s: _Optional[float] = ..., seen_s: _Optional[float] = ..., cameras: _Optional[int] = ..., measures: _Optional[_Union[Measures, _Mapping]] = ...) -> None: ...

class Measures(_message.Message):
    __slots__ = ("timings", "sightings", "spool_limit_bytes", "certificate_expires_s", "token_expires_s")
    class TimingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Timing
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Timing, _Mapping]] = ...) -> None: ...
    class SightingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Sightings
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Sightings, _Mapping]] = ...) -> None: ...
    TIMINGS_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    SPOOL_LIMIT_BYTES_FIELD_NUMBER: _ClassVar[int]
    CERTIFICATE_EXPIRES_S_FIELD_NUMBER: _ClassVar[int]
    TOKEN_EXPIRES_S_FIELD_NUMBER: _ClassVar[int]
    timings: _containers.MessageMap[str, Timing]
    sightings: _containers.MessageMap[str, Sightings]
    spool_limit_bytes: float
    certificate_expires_s: float
    token_expires_s: float
    def __init__(self, timings: _Optional[_Mapping[str, Timing]] = ..., sightings: _Optional[_Mapping[str, Sightings]] = ..., spool_limit_bytes: _Optional[float] = ..., certificate_expires_s: _Optional[float] = ..., token_expires_s: _Optional[float] = ...) -> None: ...

class Timing(_message.Message):
    __slots__ = ("counts", "sum_s", "failures")
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    SUM_S_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    counts: _containers.RepeatedScalarFieldContainer[int]
    sum_s: float
    failures: int
    def __init__(self, counts: _Optional[_Iterable[int]] = ..., sum_s: _Optional[float] = ..., failures: _Optional[int] = ...) -> None: ...

class Sightings(_message.Message):
    __slots__ = ("frames", "animals", "confidence_sum")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_SUM_FIELD_NUMBER: _ClassVar[int]
    frames: int
    animals: int
    confidence_sum: float
    def __init__(self, frames: _Optional[int] = ..., animals: _Optional[int] = ..., confidence_sum: _Optional[float] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("camera", "pen", "revision", "fault")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    PEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    camera: _registry_pb2.Camera
    pen: _common_pb2.Pen
    revision: str
    fault: str
    def __init__(self, camera: _Optional[_Union[_registry_pb2.Camera, _Mapping]] = ..., pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ..., revision: _Optional[str] = ..., fault: _Optional[str] = ...) -> None: ...

class HeartbeatRequest(_message.Message):
    __slots__ = ("replica", "revisions", "statuses", "leaving")
    class RevisionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class StatusesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _registry_pb2.CameraStatus
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_registry_pb2.CameraStatus, _Mapping]] = ...) -> None: ...
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    REVISIONS_FIELD_NUMBER: _ClassVar[int]
    STATUSES_FIELD_NUMBER: _ClassVar[int]
    LEAVING_FIELD_NUMBER: _ClassVar[int]
    replica: Replica
    revisions: _containers.ScalarMap[str, str]
    statuses: _containers.MessageMap[str, _registry_pb2.CameraStatus]
    leaving: bool
    def __init__(self, replica: _Optional[_Union[Replica, _Mapping]] = ..., revisions: _Optional[_Mapping[str, str]] = ..., statuses: _Optional[_Mapping[str, _registry_pb2.CameraStatus]] = ..., leaving: _Optional[bool] = ...) -> None: ...

class HeartbeatResponse(_message.Message):
    __slots__ = ("time_s", "camera_ids", "assignments", "watched_ids", "wanted_clips")
    class WantedClipsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    CAMERA_IDS_FIELD_NUMBER: _ClassVar[int]
    ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    WATCHED_IDS_FIELD_NUMBER: _ClassVar[int]
    WANTED_CLIPS_FIELD_NUMBER: _ClassVar[int]
    time_s: float
    camera_ids: _containers.RepeatedScalarFieldContainer[str]
    assignments: _containers.RepeatedCompositeFieldContainer[Assignment]
    watched_ids: _containers.RepeatedScalarFieldContainer[str]
    wanted_clips: _containers.ScalarMap[str, str]
    def __init__(self, time_s: _Optional[float] = ..., camera_ids: _Optional[_Iterable[str]] = ..., assignments: _Optional[_Iterable[_Union[Assignment, _Mapping]]] = ..., watched_ids: _Optional[_Iterable[str]] = ..., wanted_clips: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ListReplicasRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListReplicasResponse(_message.Message):
    __slots__ = ("replicas",)
    REPLICAS_FIELD_NUMBER: _ClassVar[int]
    replicas: _containers.RepeatedCompositeFieldContainer[Replica]
    def __init__(self, replicas: _Optional[_Iterable[_Union[Replica, _Mapping]]] = ...) -> None: ...
