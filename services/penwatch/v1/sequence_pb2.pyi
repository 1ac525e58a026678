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
    __slots__ = ("episodes", "state", "model")
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    episodes: _containers.RepeatedCompositeFieldContainer[_common_pb2.Episode]
    state: SequenceState
    model: _common_pb2.Model
    def __init__(self, episodes: _Optional[_Iterable[_Union[_common_pb2.Episode, _Mapping]]] = ..., state: _Optional[_Union[SequenceState, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ...) -> None: ...

class SequenceState(_message.Message):
    __slots__ = ("recent", "next_second", "bouts")
    RECENT_FIELD_NUMBER: _ClassVar[int]
    NEXT_SECOND_FIELD_NUMBER: _ClassVar[int]
    BOUTS_FIELD_NUMBER: _ClassVar[int]
    recent: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    next_second: int
    bouts: _containers.RepeatedCompositeFieldContainer[Bout]
    def __init__(self, recent: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ..., next_second: _Optional[int] = ..., bouts: _Optional[_Iterable[_Union[Bout, _Mapping]]] = ...) -> None: ...

class Bout(_message.Message):
    __slots__ = ("episode", "seconds", "score_sum", "peak_score")
    EPISODE_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    SCORE_SUM_FIELD_NUMBER: _ClassVar[int]
    PEAK_SCORE_FIELD_NUMBER: _ClassVar[int]
    episode: _common_pb2.Episode
    seconds: int
    score_sum: float
    peak_score: float
    def __init__(self, episode: _Optional[_Union[_common_pb2.Episode, _Mapping]] = ..., seconds: _Optional[int] = ..., score_sum: _Optional[float] = ..., peak_score: _Optional[float] = ...) -> None: ...
