from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EvidenceKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVIDENCE_KIND_UNSPECIFIED: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_SNAPSHOT: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_CLIP: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_STILL: _ClassVar[EvidenceKind]

class EvidenceState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVIDENCE_STATE_UNSPECIFIED: _ClassVar[EvidenceState]
    EVIDENCE_STATE_PENDING: _ClassVar[EvidenceState]
    EVIDENCE_STATE_READY: _ClassVar[EvidenceState]
    EVIDENCE_STATE_FAILED: _ClassVar[EvidenceState]
EVIDENCE_KIND_UNSPECIFIED: EvidenceKind
EVIDENCE_KIND_SNAPSHOT: EvidenceKind
EVIDENCE_KIND_CLIP: EvidenceKind
EVIDENCE_KIND_STILL: EvidenceKind
EVIDENCE_STATE_UNSPECIFIED: EvidenceState
EVIDENCE_STATE_PENDING: EvidenceState
EVIDENCE_STATE_READY: EvidenceState
EVIDENCE_STATE_FAILED: EvidenceState

class Evidence(_message.Message):
    __slots__ = ("id", "kind", "state", "reason", "camera_id", "time_s", "size_bytes", "width", "height", "frame", "url", "url_expires_s")
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    URL_EXPIRES_S_FIELD_NUMBER: _ClassVar[int]
    id: str
    kind: EvidenceKind
    state: EvidenceState
    reason: str
    camera_id: str
    time_s: float
    size_bytes: int
    width: int
    height: int
    frame: _common_pb2.Frame
    url: str
    url_expires_s: float
    def __init__(self, id: _Optional[str] = ..., kind: _Optional[_Union[EvidenceKind, str]] = ..., state: _Optional[_Union[EvidenceState, str]] = ..., reason: _Optional[str] = ..., camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., size_bytes: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., frame: _Optional[_Union[_common_pb2.Frame, _Mapping]] = ..., url: _Optional[str] = ..., url_expires_s: _Optional[float] = ...) -> None: ...

class PutEvidenceRequest(_message.Message):
    __slots__ = ("run", "episode", "evidence_id", "still", "clip", "start_s", "failure")
    RUN_FIELD_NUMBER: _ClassVar[int]
    EPISODE_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_ID_FIELD_NUMBER: _ClassVar[int]
    STILL_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    run: _common_pb2.Run
    episode: _common_pb2.Episode
    evidence_id: str
    still: _common_pb2.Picture
    clip: bytes
    start_s: float
    failure: str
    def __init__(self, run: _Optional[_Union[_common_pb2.Run, _Mapping]] = ..., episode: _Optional[_Union[_common_pb2.Episode, _Mapping]] = ..., evidence_id: _Optional[str] = ..., still: _Optional[_Union[_common_pb2.Picture, _Mapping]] = ..., clip: _Optional[bytes] = ..., start_s: _Optional[float] = ..., failure: _Optional[str] = ...) -> None: ...

class PutEvidenceResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetEvidenceRequest(_message.Message):
    __slots__ = ("evidence_id", "link_s")
    EVIDENCE_ID_FIELD_NUMBER: _ClassVar[int]
    LINK_S_FIELD_NUMBER: _ClassVar[int]
    evidence_id: str
    link_s: int
    def __init__(self, evidence_id: _Optional[str] = ..., link_s: _Optional[int] = ...) -> None: ...

class GetEvidenceResponse(_message.Message):
    __slots__ = ("evidence",)
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    evidence: Evidence
    def __init__(self, evidence: _Optional[_Union[Evidence, _Mapping]] = ...) -> None: ...

class ListEvidenceRequest(_message.Message):
    __slots__ = ("parent_id", "start_s", "end_s", "page_size", "page_token", "kind")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    start_s: float
    end_s: float
    page_size: int
    page_token: str
    kind: EvidenceKind
    def __init__(self, parent_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., kind: _Optional[_Union[EvidenceKind, str]] = ...) -> None: ...

class ListEvidenceResponse(_message.Message):
    __slots__ = ("evidence", "next_page_token")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    next_page_token: str
    def __init__(self, evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ReadEvidenceRequest(_message.Message):
    __slots__ = ("evidence_id", "key")
    EVIDENCE_ID_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    evidence_id: str
    key: str
    def __init__(self, evidence_id: _Optional[str] = ..., key: _Optional[str] = ...) -> None: ...

class ReadEvidenceResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
