from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrackRequest(_message.Message):
    __slots__ = ("pen", "frames", "state", "run")
    PEN_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    frames: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    state: TrackingState
    run: _common_pb2.Run
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ..., frames: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ..., state: _Optional[_Union[TrackingState, _Mapping]] = ..., run: _Optional[_Union[_common_pb2.Run, _Mapping]] = ...) -> None: ...

class TrackResponse(_message.Message):
    __slots__ = ("frames", "state")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    state: TrackingState
    def __init__(self, frames: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ..., state: _Optional[_Union[TrackingState, _Mapping]] = ...) -> None: ...

class TrackingState(_message.Message):
    __slots__ = ("time_s", "last_id", "id", "box", "velocity", "activities", "anchor", "seen_s", "evidence_s", "leaving", "scores", "doubt")
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    LAST_ID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    ACTIVITIES_FIELD_NUMBER: _ClassVar[int]
    ANCHOR_FIELD_NUMBER: _ClassVar[int]
    SEEN_S_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_S_FIELD_NUMBER: _ClassVar[int]
    LEAVING_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    DOUBT_FIELD_NUMBER: _ClassVar[int]
    time_s: float
    last_id: int
    id: _containers.RepeatedScalarFieldContainer[int]
    box: _containers.RepeatedScalarFieldContainer[float]
    velocity: _containers.RepeatedScalarFieldContainer[float]
    activities: _containers.RepeatedScalarFieldContainer[float]
    anchor: _containers.RepeatedScalarFieldContainer[float]
    seen_s: _containers.RepeatedScalarFieldContainer[float]
    evidence_s: _containers.RepeatedScalarFieldContainer[float]
    leaving: _containers.RepeatedScalarFieldContainer[bool]
    scores: _containers.RepeatedScalarFieldContainer[float]
    doubt: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, time_s: _Optional[float] = ..., last_id: _Optional[int] = ..., id: _Optional[_Iterable[int]] = ..., box: _Optional[_Iterable[float]] = ..., velocity: _Optional[_Iterable[float]] = ..., activities: _Optional[_Iterable[float]] = ..., anchor: _Optional[_Iterable[float]] = ..., seen_s: _Optional[_Iterable[float]] = ..., evidence_s: _Optional[_Iterable[float]] = ..., leaving: _Optional[_Iterable[bool]] = ..., scores: _Optional[_Iterable[float]] = ..., doubt: _Optional[_Iterable[float]] = ...) -> None: ...
