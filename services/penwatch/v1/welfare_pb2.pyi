from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_NORMAL: _ClassVar[Verdict]
    VERDICT_ABNORMAL: _ClassVar[Verdict]
VERDICT_UNSPECIFIED: Verdict
VERDICT_NORMAL: Verdict
VERDICT_ABNORMAL: Verdict

class RecordRequest(_message.Message):
    __slots__ = ("run", "frames", "episodes", "disturbances", "replace")
    RUN_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    DISTURBANCES_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    run: _common_pb2.Run
    frames: _containers.RepeatedCompositeFieldContainer[_common_pb2.Frame]
    episodes: _containers.RepeatedCompositeFieldContainer[_common_pb2.Episode]
    disturbances: _containers.RepeatedCompositeFieldContainer[_common_pb2.Disturbance]
    replace: bool
    def __init__(self, run: _Optional[_Union[_common_pb2.Run, _Mapping]] = ..., frames: _Optional[_Iterable[_Union[_common_pb2.Frame, _Mapping]]] = ..., episodes: _Optional[_Iterable[_Union[_common_pb2.Episode, _Mapping]]] = ..., disturbances: _Optional[_Iterable[_Union[_common_pb2.Disturbance, _Mapping]]] = ..., replace: _Optional[bool] = ...) -> None: ...

class RecordResponse(_message.Message):
    __slots__ = ("repeated_seconds", "new_seconds", "replaced_seconds")
    REPEATED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    NEW_SECONDS_FIELD_NUMBER: _ClassVar[int]
    REPLACED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    repeated_seconds: int
    new_seconds: int
    replaced_seconds: int
    def __init__(self, repeated_seconds: _Optional[int] = ..., new_seconds: _Optional[int] = ..., replaced_seconds: _Optional[int] = ...) -> None: ...

class VoidRangeRequest(_message.Message):
    __slots__ = ("pen_id", "start_s", "end_s")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    start_s: float
    end_s: float
    def __init__(self, pen_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ...) -> None: ...

class VoidRangeResponse(_message.Message):
    __slots__ = ("span", "voided_s")
    SPAN_FIELD_NUMBER: _ClassVar[int]
    VOIDED_S_FIELD_NUMBER: _ClassVar[int]
    span: Span
    voided_s: float
    def __init__(self, span: _Optional[_Union[Span, _Mapping]] = ..., voided_s: _Optional[float] = ...) -> None: ...

class GetReportRequest(_message.Message):
    __slots__ = ("camera_id", "start_s", "end_s", "pen", "day_time_s", "pen_id", "without_trend")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    PEN_FIELD_NUMBER: _ClassVar[int]
    DAY_TIME_S_FIELD_NUMBER: _ClassVar[int]
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_TREND_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    start_s: float
    end_s: float
    pen: _common_pb2.Pen
    day_time_s: float
    pen_id: str
    without_trend: bool
    def __init__(self, camera_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ..., day_time_s: _Optional[float] = ..., pen_id: _Optional[str] = ..., without_trend: _Optional[bool] = ...) -> None: ...

class GetReportResponse(_message.Message):
    __slots__ = ("report",)
    REPORT_FIELD_NUMBER: _ClassVar[int]
    report: Report
    def __init__(self, report: _Optional[_Union[Report, _Mapping]] = ...) -> None: ...

class Report(_message.Message):
    __slots__ = ("start_s", "end_s", "observed_s", "head_count", "head_count_estimated", "coverage", "score", "no_score_reason", "parts", "budget", "lying_together", "feedings", "animals", "episodes", "heat_map", "timeline", "visibility", "disturbances", "downed", "advice", "trend")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_S_FIELD_NUMBER: _ClassVar[int]
    HEAD_COUNT_FIELD_NUMBER: _ClassVar[int]
    HEAD_COUNT_ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    NO_SCORE_REASON_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    LYING_TOGETHER_FIELD_NUMBER: _ClassVar[int]
    FEEDINGS_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    HEAT_MAP_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    VISIBILITY_FIELD_NUMBER: _ClassVar[int]
    DISTURBANCES_FIELD_NUMBER: _ClassVar[int]
    DOWNED_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    TREND_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    end_s: float
    observed_s: float
    head_count: int
    head_count_estimated: bool
    coverage: float
    score: int
    no_score_reason: str
    parts: _containers.RepeatedCompositeFieldContainer[ScorePart]
    budget: Budget
    lying_together: float
    feedings: _containers.RepeatedCompositeFieldContainer[Span]
    animals: _containers.RepeatedCompositeFieldContainer[Animal]
    episodes: _containers.RepeatedCompositeFieldContainer[_common_pb2.Episode]
    heat_map: HeatMap
    timeline: Timeline
    visibility: float
    disturbances: _containers.RepeatedCompositeFieldContainer[_common_pb2.Disturbance]
    downed: _containers.RepeatedCompositeFieldContainer[Downed]
    advice: _containers.RepeatedScalarFieldContainer[str]
    trend: Trend
    def __init__(self, start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., observed_s: _Optional[float] = ..., head_count: _Optional[int] = ..., head_count_estimated: _Optional[bool] = ..., coverage: _Optional[float] = ..., score: _Optional[int] = ..., no_score_reason: _Optional[str] = ..., parts: _Optional[_Iterable[_Union[ScorePart, _Mapping]]] = ..., budget: _Optional[_Union[Budget, _Mapping]] = ..., lying_together: _Optional[float] = ..., feedings: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., animals: _Optional[_Iterable[_Union[Animal, _Mapping]]] = ..., episodes: _Optional[_Iterable[_Union[_common_pb2.Episode, _Mapping]]] = ..., heat_map: _Optional[_Union[HeatMap, _Mapping]] = ..., timeline: _Optional[_Union[Timeline, _Mapping]] = ..., visibility: _Optional[float] = ..., disturbances: _Optional[_Iterable[_Union[_common_pb2.Disturbance, _Mapping]]] = ..., downed: _Optional[_Iterable[_Union[Downed, _Mapping]]] = ..., advice: _Optional[_Iterable[str]] = ..., trend: _Optional[_Union[Trend, _Mapping]] = ...) -> None: ...

class Trend(_message.Message):
    __slots__ = ("score", "usual", "days")
    SCORE_FIELD_NUMBER: _ClassVar[int]
    USUAL_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    score: int
    usual: int
    days: int
    def __init__(self, score: _Optional[int] = ..., usual: _Optional[int] = ..., days: _Optional[int] = ...) -> None: ...

class Downed(_message.Message):
    __slots__ = ("start_s", "end_s", "box", "reason", "run_id", "track_id", "snapshot", "still_down")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    STILL_DOWN_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    end_s: float
    box: _containers.RepeatedScalarFieldContainer[float]
    reason: str
    run_id: str
    track_id: int
    snapshot: bytes
    still_down: bool
    def __init__(self, start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., box: _Optional[_Iterable[float]] = ..., reason: _Optional[str] = ..., run_id: _Optional[str] = ..., track_id: _Optional[int] = ..., snapshot: _Optional[bytes] = ..., still_down: _Optional[bool] = ...) -> None: ...

class ScorePart(_message.Message):
    __slots__ = ("name", "score", "finding")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    name: str
    score: int
    finding: str
    def __init__(self, name: _Optional[str] = ..., score: _Optional[int] = ..., finding: _Optional[str] = ...) -> None: ...

class Budget(_message.Message):
    __slots__ = ("standing_s", "lying_s", "eating_s", "unknown_s")
    STANDING_S_FIELD_NUMBER: _ClassVar[int]
    LYING_S_FIELD_NUMBER: _ClassVar[int]
    EATING_S_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_S_FIELD_NUMBER: _ClassVar[int]
    standing_s: float
    lying_s: float
    eating_s: float
    unknown_s: float
    def __init__(self, standing_s: _Optional[float] = ..., lying_s: _Optional[float] = ..., eating_s: _Optional[float] = ..., unknown_s: _Optional[float] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("start_s", "end_s")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    end_s: float
    def __init__(self, start_s: _Optional[float] = ..., end_s: _Optional[float] = ...) -> None: ...

class Animal(_message.Message):
    __slots__ = ("run_id", "track_id", "budget", "distance_px", "distance_body_lengths", "fights", "verdict", "reason", "timeline", "identity_confidence", "distance_m", "lying_bouts", "feeding_visits", "fights_given", "fights_received", "stretches", "meals", "flagged", "striking")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_PX_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_BODY_LENGTHS_FIELD_NUMBER: _ClassVar[int]
    FIGHTS_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    LYING_BOUTS_FIELD_NUMBER: _ClassVar[int]
    FEEDING_VISITS_FIELD_NUMBER: _ClassVar[int]
    FIGHTS_GIVEN_FIELD_NUMBER: _ClassVar[int]
    FIGHTS_RECEIVED_FIELD_NUMBER: _ClassVar[int]
    STRETCHES_FIELD_NUMBER: _ClassVar[int]
    MEALS_FIELD_NUMBER: _ClassVar[int]
    FLAGGED_FIELD_NUMBER: _ClassVar[int]
    STRIKING_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    track_id: int
    budget: Budget
    distance_px: float
    distance_body_lengths: float
    fights: int
    verdict: Verdict
    reason: str
    timeline: str
    identity_confidence: float
    distance_m: float
    lying_bouts: Bouts
    feeding_visits: Bouts
    fights_given: int
    fights_received: int
    stretches: _containers.RepeatedCompositeFieldContainer[Stretch]
    meals: _containers.RepeatedCompositeFieldContainer[Meal]
    flagged: Span
    striking: bool
    def __init__(self, run_id: _Optional[str] = ..., track_id: _Optional[int] = ..., budget: _Optional[_Union[Budget, _Mapping]] = ..., distance_px: _Optional[float] = ..., distance_body_lengths: _Optional[float] = ..., fights: _Optional[int] = ..., verdict: _Optional[_Union[Verdict, str]] = ..., reason: _Optional[str] = ..., timeline: _Optional[str] = ..., identity_confidence: _Optional[float] = ..., distance_m: _Optional[float] = ..., lying_bouts: _Optional[_Union[Bouts, _Mapping]] = ..., feeding_visits: _Optional[_Union[Bouts, _Mapping]] = ..., fights_given: _Optional[int] = ..., fights_received: _Optional[int] = ..., stretches: _Optional[_Iterable[_Union[Stretch, _Mapping]]] = ..., meals: _Optional[_Iterable[_Union[Meal, _Mapping]]] = ..., flagged: _Optional[_Union[Span, _Mapping]] = ..., striking: _Optional[bool] = ...) -> None: ...

class Bouts(_message.Message):
    __slots__ = ("count", "mean_s", "longest_s")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MEAN_S_FIELD_NUMBER: _ClassVar[int]
    LONGEST_S_FIELD_NUMBER: _ClassVar[int]
    count: int
    mean_s: float
    longest_s: float
    def __init__(self, count: _Optional[int] = ..., mean_s: _Optional[float] = ..., longest_s: _Optional[float] = ...) -> None: ...

class Stretch(_message.Message):
    __slots__ = ("start_s", "end_s", "budget", "distance_body_lengths", "judged")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_BODY_LENGTHS_FIELD_NUMBER: _ClassVar[int]
    JUDGED_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    end_s: float
    budget: Budget
    distance_body_lengths: float
    judged: bool
    def __init__(self, start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., budget: _Optional[_Union[Budget, _Mapping]] = ..., distance_body_lengths: _Optional[float] = ..., judged: _Optional[bool] = ...) -> None: ...

class Meal(_message.Message):
    __slots__ = ("start_s", "features", "abnormal")
    START_S_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ABNORMAL_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    features: _containers.RepeatedScalarFieldContainer[float]
    abnormal: bool
    def __init__(self, start_s: _Optional[float] = ..., features: _Optional[_Iterable[float]] = ..., abnormal: _Optional[bool] = ...) -> None: ...

class HeatMap(_message.Message):
    __slots__ = ("columns", "animal_s")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_S_FIELD_NUMBER: _ClassVar[int]
    columns: int
    animal_s: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, columns: _Optional[int] = ..., animal_s: _Optional[_Iterable[float]] = ...) -> None: ...

class Timeline(_message.Message):
    __slots__ = ("step_s", "standing", "lying", "eating", "unknown")
    STEP_S_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    LYING_FIELD_NUMBER: _ClassVar[int]
    EATING_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    step_s: int
    standing: _containers.RepeatedScalarFieldContainer[float]
    lying: _containers.RepeatedScalarFieldContainer[float]
    eating: _containers.RepeatedScalarFieldContainer[float]
    unknown: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, step_s: _Optional[int] = ..., standing: _Optional[_Iterable[float]] = ..., lying: _Optional[_Iterable[float]] = ..., eating: _Optional[_Iterable[float]] = ..., unknown: _Optional[_Iterable[float]] = ...) -> None: ...
