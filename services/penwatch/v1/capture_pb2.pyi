from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from penwatch.v1 import ingest_pb2 as _ingest_pb2
from penwatch.v1 import welfare_pb2 as _welfare_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PushFramesRequest(_message.Message):
    __slots__ = ("camera_id", "time_s", "jpeg")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    jpeg: bytes
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., jpeg: _Optional[bytes] = ...) -> None: ...

class PushFramesResponse(_message.Message):
    __slots__ = ("safe_until_s",)
    SAFE_UNTIL_S_FIELD_NUMBER: _ClassVar[int]
    safe_until_s: float
    def __init__(self, safe_until_s: _Optional[float] = ...) -> None: ...

class UploadRequest(_message.Message):
    __slots__ = ("options", "segment", "data")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    options: UploadOptions
    segment: _ingest_pb2.Segment
    data: bytes
    def __init__(self, options: _Optional[_Union[UploadOptions, _Mapping]] = ..., segment: _Optional[_Union[_ingest_pb2.Segment, _Mapping]] = ..., data: _Optional[bytes] = ...) -> None: ...

class UploadOptions(_message.Message):
    __slots__ = ("camera_id", "start_s", "replace", "total_bytes")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_BYTES_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    start_s: float
    replace: bool
    total_bytes: int
    def __init__(self, camera_id: _Optional[str] = ..., start_s: _Optional[float] = ..., replace: _Optional[bool] = ..., total_bytes: _Optional[int] = ...) -> None: ...

class UploadResponse(_message.Message):
    __slots__ = ("read_s", "recorded_seconds", "skipped_seconds", "replaced_seconds", "waiting_for", "done", "span", "notes")
    READ_S_FIELD_NUMBER: _ClassVar[int]
    RECORDED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    REPLACED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    WAITING_FOR_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    SPAN_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    read_s: float
    recorded_seconds: int
    skipped_seconds: int
    replaced_seconds: int
    waiting_for: str
    done: bool
    span: _welfare_pb2.Span
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, read_s: _Optional[float] = ..., recorded_seconds: _Optional[int] = ..., skipped_seconds: _Optional[int] = ..., replaced_seconds: _Optional[int] = ..., waiting_for: _Optional[str] = ..., done: _Optional[bool] = ..., span: _Optional[_Union[_welfare_pb2.Span, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class DetectRequest(_message.Message):
    __slots__ = ("picture", "detector", "min_score")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    picture: bytes
    detector: str
    min_score: float
    def __init__(self, picture: _Optional[bytes] = ..., detector: _Optional[str] = ..., min_score: _Optional[float] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ("frame", "width", "height", "model")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    frame: _common_pb2.Frame
    width: int
    height: int
    model: _common_pb2.Model
    def __init__(self, frame: _Optional[_Union[_common_pb2.Frame, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ...) -> None: ...
