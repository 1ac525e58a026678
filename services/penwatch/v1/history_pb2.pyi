from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from penwatch.v1 import evidence_pb2 as _evidence_pb2
from penwatch.v1 import welfare_pb2 as _welfare_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Step(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STEP_UNSPECIFIED: _ClassVar[Step]
    STEP_DAY: _ClassVar[Step]
    STEP_HOUR: _ClassVar[Step]

class Table(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TABLE_UNSPECIFIED: _ClassVar[Table]
    TABLE_DAYS: _ClassVar[Table]
    TABLE_HOURS: _ClassVar[Table]
    TABLE_EPISODES: _ClassVar[Table]
    TABLE_ALERTS: _ClassVar[Table]
STEP_UNSPECIFIED: Step
STEP_DAY: Step
STEP_HOUR: Step
TABLE_UNSPECIFIED: Table
TABLE_DAYS: Table
TABLE_HOURS: Table
TABLE_EPISODES: Table
TABLE_ALERTS: Table

class Period(_message.Message):
    __slots__ = ("pen_id", "start_s", "end_s", "local_start", "observed_s", "unknown_s", "head_count", "coverage", "budget", "lying_together", "fights", "score", "no_score_reason", "parts", "advice", "settling")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    LOCAL_START_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_S_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_S_FIELD_NUMBER: _ClassVar[int]
    HEAD_COUNT_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    LYING_TOGETHER_FIELD_NUMBER: _ClassVar[int]
    FIGHTS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    NO_SCORE_REASON_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    SETTLING_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    start_s: float
    end_s: float
    local_start: str
    observed_s: float
    unknown_s: float
    head_count: float
    coverage: float
    budget: _welfare_pb2.Budget
    lying_together: float
    fights: int
    score: int
    no_score_reason: str
    parts: _containers.RepeatedCompositeFieldContainer[_welfare_pb2.ScorePart]
    advice: _containers.RepeatedScalarFieldContainer[str]
    settling: bool
    def __init__(self, pen_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., local_start: _Optional[str] = ..., observed_s: _Optional[float] = ..., unknown_s: _Optional[float] = ..., head_count: _Optional[float] = ..., coverage: _Optional[float] = ..., budget: _Optional[_Union[_welfare_pb2.Budget, _Mapping]] = ..., lying_together: _Optional[float] = ..., fights: _Optional[int] = ..., score: _Optional[int] = ..., no_score_reason: _Optional[str] = ..., parts: _Optional[_Iterable[_Union[_welfare_pb2.ScorePart, _Mapping]]] = ..., advice: _Optional[_Iterable[str]] = ..., settling: _Optional[bool] = ...) -> None: ...

class ListPeriodsRequest(_message.Message):
    __slots__ = ("parent_id", "start_s", "end_s", "page_size", "page_token", "step")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    start_s: float
    end_s: float
    page_size: int
    page_token: str
    step: Step
    def __init__(self, parent_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., step: _Optional[_Union[Step, str]] = ...) -> None: ...

class ListPeriodsResponse(_message.Message):
    __slots__ = ("periods", "next_page_token")
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    periods: _containers.RepeatedCompositeFieldContainer[Period]
    next_page_token: str
    def __init__(self, periods: _Optional[_Iterable[_Union[Period, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PenScore(_message.Message):
    __slots__ = ("period", "trend", "models", "animals")
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    TREND_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    period: Period
    trend: _welfare_pb2.Trend
    models: _containers.RepeatedCompositeFieldContainer[_common_pb2.Model]
    animals: _containers.RepeatedCompositeFieldContainer[_welfare_pb2.Animal]
    def __init__(self, period: _Optional[_Union[Period, _Mapping]] = ..., trend: _Optional[_Union[_welfare_pb2.Trend, _Mapping]] = ..., models: _Optional[_Iterable[_Union[_common_pb2.Model, _Mapping]]] = ..., animals: _Optional[_Iterable[_Union[_welfare_pb2.Animal, _Mapping]]] = ...) -> None: ...

class ListScoresRequest(_message.Message):
    __slots__ = ("parent_id", "page_size", "page_token")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    page_size: int
    page_token: str
    def __init__(self, parent_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListScoresResponse(_message.Message):
    __slots__ = ("scores", "next_page_token")
    SCORES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    scores: _containers.RepeatedCompositeFieldContainer[PenScore]
    next_page_token: str
    def __init__(self, scores: _Optional[_Iterable[_Union[PenScore, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetHeatMapRequest(_message.Message):
    __slots__ = ("pen_id", "start_s", "end_s")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    start_s: float
    end_s: float
    def __init__(self, pen_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ...) -> None: ...

class GetHeatMapResponse(_message.Message):
    __slots__ = ("heat_map",)
    HEAT_MAP_FIELD_NUMBER: _ClassVar[int]
    heat_map: _welfare_pb2.HeatMap
    def __init__(self, heat_map: _Optional[_Union[_welfare_pb2.HeatMap, _Mapping]] = ...) -> None: ...

class PenEpisode(_message.Message):
    __slots__ = ("id", "pen_id", "run_id", "episode", "snapshot", "clip")
    ID_FIELD_NUMBER: _ClassVar[int]
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    EPISODE_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    id: str
    pen_id: str
    run_id: str
    episode: _common_pb2.Episode
    snapshot: _evidence_pb2.Evidence
    clip: _evidence_pb2.Evidence
    def __init__(self, id: _Optional[str] = ..., pen_id: _Optional[str] = ..., run_id: _Optional[str] = ..., episode: _Optional[_Union[_common_pb2.Episode, _Mapping]] = ..., snapshot: _Optional[_Union[_evidence_pb2.Evidence, _Mapping]] = ..., clip: _Optional[_Union[_evidence_pb2.Evidence, _Mapping]] = ...) -> None: ...

class ListEpisodesRequest(_message.Message):
    __slots__ = ("parent_id", "start_s", "end_s", "page_size", "page_token")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    start_s: float
    end_s: float
    page_size: int
    page_token: str
    def __init__(self, parent_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListEpisodesResponse(_message.Message):
    __slots__ = ("episodes", "next_page_token")
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    episodes: _containers.RepeatedCompositeFieldContainer[PenEpisode]
    next_page_token: str
    def __init__(self, episodes: _Optional[_Iterable[_Union[PenEpisode, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ExportCsvRequest(_message.Message):
    __slots__ = ("parent_id", "start_s", "end_s", "table")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    start_s: float
    end_s: float
    table: Table
    def __init__(self, parent_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., table: _Optional[_Union[Table, str]] = ...) -> None: ...

class ExportCsvResponse(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...
