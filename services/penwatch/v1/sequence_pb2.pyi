from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClassifyRequest(_message.Message):
    __slots__ = ("frames", "state", "last")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    state: SequenceState
    last: bool
    def __init__(self, frames: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ..., state: _Optional[_Union[SequenceState, _Mapping]] = ..., last: _Optional[bool] = ...) -> None: ...

class ClassifyResponse(_message.Message):
    __slots__ = ("episodes", "state", "model", "disturbances")
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DISTURBANCES_FIELD_NUMBER: _ClassVar[int]
    episodes: _containers.RepeatedCompositeFieldContainer[_common_pb2.Episode]
    state: SequenceState
    model: _common_pb2.Model
    disturbances: _containers.RepeatedCompositeFieldContainer[_common_pb2.Disturbance]
    def __init__(self, episodes: _Optional[_Iterable[_Union[_common_pb2.Episode, _Mapping]]] = ..., state: _Optional[_Union[SequenceState, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ..., disturbances: _Optional[_Iterable[_Union[_common_pb2.Disturbance, _Mapping]]] = ...) -> None: ...

class SequenceState(_message.Message):
    __slots__ = ("recent", "next_second", "bouts", "memories")
    RECENT_FIELD_NUMBER: _ClassVar[int]
    NEXT_SECOND_FIELD_NUMBER: _ClassVar[int]
    BOUTS_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    recent: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    next_second: int
    bouts: _containers.RepeatedCompositeFieldContainer[Bout]
    memories: _containers.RepeatedCompositeFieldContainer[PairMemory]
    def __init__(self, recent: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ..., next_second: _Optional[int] = ..., bouts: _Optional[_Iterable[_Union[Bout, _Mapping]]] = ..., memories: _Optional[_Iterable[_Union[PairMemory, _Mapping]]] = ...) -> None: ...

class PairMemory(_message.Message):
    __slots__ = ("track_a", "track_b", "second", "sums")
    TRACK_A_FIELD_NUMBER: _ClassVar[int]
    TRACK_B_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    SUMS_FIELD_NUMBER: _ClassVar[int]
    track_a: int
    track_b: int
    second: int
    sums: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, track_a: _Optional[int] = ..., track_b: _Optional[int] = ..., second: _Optional[int] = ..., sums: _Optional[_Iterable[float]] = ...) -> None: ...

class Bout(_message.Message):
    __slots__ = ("episode", "seconds", "score_sum", "suspects", "seen_seconds")
    EPISODE_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    SCORE_SUM_FIELD_NUMBER: _ClassVar[int]
    SUSPECTS_FIELD_NUMBER: _ClassVar[int]
    SEEN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    episode: _common_pb2.Episode
    seconds: int
    score_sum: float
    suspects: _containers.RepeatedCompositeFieldContainer[Suspects]
    seen_seconds: int
    def __init__(self, episode: _Optional[_Union[_common_pb2.Episode, _Mapping]] = ..., seconds: _Optional[int] = ..., score_sum: _Optional[float] = ..., suspects: _Optional[_Iterable[_Union[Suspects, _Mapping]]] = ..., seen_seconds: _Optional[int] = ...) -> None: ...

class Suspects(_message.Message):
    __slots__ = ("track_a", "track_b", "score_sum", "drive", "peak_score", "peak_s", "box")
    TRACK_A_FIELD_NUMBER: _ClassVar[int]
    TRACK_B_FIELD_NUMBER: _ClassVar[int]
    SCORE_SUM_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    PEAK_SCORE_FIELD_NUMBER: _ClassVar[int]
    PEAK_S_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    track_a: int
    track_b: int
    score_sum: float
    drive: float
    peak_score: float
    peak_s: float
    box: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, track_a: _Optional[int] = ..., track_b: _Optional[int] = ..., score_sum: _Optional[float] = ..., drive: _Optional[float] = ..., peak_score: _Optional[float] = ..., peak_s: _Optional[float] = ..., box: _Optional[_Iterable[float]] = ...) -> None: ...
