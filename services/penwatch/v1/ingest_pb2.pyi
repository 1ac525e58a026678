from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from penwatch.v1 import welfare_pb2 as _welfare_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AnalyzeRequest(_message.Message):
    __slots__ = ("options", "segment", "data")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    options: AnalyzeOptions
    segment: Segment
    data: bytes
    def __init__(self, options: _Optional[_Union[AnalyzeOptions, _Mapping]] = ..., segment: _Optional[_Union[Segment, _Mapping]] = ..., data: _Optional[bytes] = ...) -> None: ...

class AnalyzeOptions(_message.Message):
    __slots__ = ("pen", "every_frame", "detector", "day_time_s")
    PEN_FIELD_NUMBER: _ClassVar[int]
    EVERY_FRAME_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    DAY_TIME_S_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    every_frame: bool
    detector: str
    day_time_s: float
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ..., every_frame: _Optional[bool] = ..., detector: _Optional[str] = ..., day_time_s: _Optional[float] = ...) -> None: ...

class Segment(_message.Message):
    __slots__ = ("name", "offset_s")
    NAME_FIELD_NUMBER: _ClassVar[int]
    OFFSET_S_FIELD_NUMBER: _ClassVar[int]
    name: str
    offset_s: float
    def __init__(self, name: _Optional[str] = ..., offset_s: _Optional[float] = ...) -> None: ...

class AnalyzeResponse(_message.Message):
    __slots__ = ("progress", "analysis")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    ANALYSIS_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    analysis: Analysis
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., analysis: _Optional[_Union[Analysis, _Mapping]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("read_s", "frames")
    READ_S_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    read_s: float
    frames: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    def __init__(self, read_s: _Optional[float] = ..., frames: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ...) -> None: ...

class Analysis(_message.Message):
    __slots__ = ("run", "report", "models", "notes", "cut_off", "frames_read", "frames_analysed", "overview", "overview_picture")
    RUN_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    CUT_OFF_FIELD_NUMBER: _ClassVar[int]
    FRAMES_READ_FIELD_NUMBER: _ClassVar[int]
    FRAMES_ANALYSED_FIELD_NUMBER: _ClassVar[int]
    OVERVIEW_FIELD_NUMBER: _ClassVar[int]
    OVERVIEW_PICTURE_FIELD_NUMBER: _ClassVar[int]
    run: _common_pb2.Run
    report: _welfare_pb2.Report
    models: _containers.RepeatedCompositeFieldContainer[_common_pb2.Model]
    notes: _containers.RepeatedScalarFieldContainer[str]
    cut_off: bool
    frames_read: int
    frames_analysed: int
    overview: _common_pb2.Frame
    overview_picture: bytes
    def __init__(self, run: _Optional[_Union[_common_pb2.Run, _Mapping]] = ..., report: _Optional[_Union[_welfare_pb2.Report, _Mapping]] = ..., models: _Optional[_Iterable[_Union[_common_pb2.Model, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., cut_off: _Optional[bool] = ..., frames_read: _Optional[int] = ..., frames_analysed: _Optional[int] = ..., overview: _Optional[_Union[_common_pb2.Frame, _Mapping]] = ..., overview_picture: _Optional[bytes] = ...) -> None: ...
