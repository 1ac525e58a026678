from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AlertKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ALERT_KIND_UNSPECIFIED: _ClassVar[AlertKind]
    ALERT_KIND_FIGHTING: _ClassVar[AlertKind]
    ALERT_KIND_ABNORMAL: _ClassVar[AlertKind]
    ALERT_KIND_DOWNED: _ClassVar[AlertKind]
    ALERT_KIND_FALLING_SCORE: _ClassVar[AlertKind]
    ALERT_KIND_CAMERA_SILENT: _ClassVar[AlertKind]
    ALERT_KIND_CAMERA_MOVED: _ClassVar[AlertKind]

class ZoneKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ZONE_KIND_UNSPECIFIED: _ClassVar[ZoneKind]
    ZONE_KIND_FEEDER: _ClassVar[ZoneKind]
    ZONE_KIND_DRINKER: _ClassVar[ZoneKind]
    ZONE_KIND_IGNORE: _ClassVar[ZoneKind]

class Feeding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FEEDING_UNSPECIFIED: _ClassVar[Feeding]
    FEEDING_TIMED: _ClassVar[Feeding]
    FEEDING_AD_LIB: _ClassVar[Feeding]

class Cause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CAUSE_UNSPECIFIED: _ClassVar[Cause]
    CAUSE_FLOCK_RUNNING: _ClassVar[Cause]
    CAUSE_CAMERA_MOVING: _ClassVar[Cause]
ALERT_KIND_UNSPECIFIED: AlertKind
ALERT_KIND_FIGHTING: AlertKind
ALERT_KIND_ABNORMAL: AlertKind
ALERT_KIND_DOWNED: AlertKind
ALERT_KIND_FALLING_SCORE: AlertKind
ALERT_KIND_CAMERA_SILENT: AlertKind
ALERT_KIND_CAMERA_MOVED: AlertKind
ZONE_KIND_UNSPECIFIED: ZoneKind
ZONE_KIND_FEEDER: ZoneKind
ZONE_KIND_DRINKER: ZoneKind
ZONE_KIND_IGNORE: ZoneKind
FEEDING_UNSPECIFIED: Feeding
FEEDING_TIMED: Feeding
FEEDING_AD_LIB: Feeding
CAUSE_UNSPECIFIED: Cause
CAUSE_FLOCK_RUNNING: Cause
CAUSE_CAMERA_MOVING: Cause

class Pen(_message.Message):
    __slots__ = ("name", "head_count", "feeding", "feeding_times_s", "zones", "floor", "tree", "id", "thresholds", "setups", "groups", "snoozes")
    NAME_FIELD_NUMBER: _ClassVar[int]
    HEAD_COUNT_FIELD_NUMBER: _ClassVar[int]
    FEEDING_FIELD_NUMBER: _ClassVar[int]
    FEEDING_TIMES_S_FIELD_NUMBER: _ClassVar[int]
    ZONES_FIELD_NUMBER: _ClassVar[int]
    FLOOR_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    SETUPS_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    SNOOZES_FIELD_NUMBER: _ClassVar[int]
    name: str
    head_count: int
    feeding: Feeding
    feeding_times_s: _containers.RepeatedScalarFieldContainer[int]
    zones: _containers.RepeatedCompositeFieldContainer[Zone]
    floor: Floor
    tree: str
    id: str
    thresholds: Thresholds
    setups: _containers.RepeatedCompositeFieldContainer[Setup]
    groups: _containers.RepeatedCompositeFieldContainer[Group]
    snoozes: _containers.RepeatedCompositeFieldContainer[Snooze]
    def __init__(self, name: _Optional[str] = ..., head_count: _Optional[int] = ..., feeding: _Optional[_Union[Feeding, str]] = ..., feeding_times_s: _Optional[_Iterable[int]] = ..., zones: _Optional[_Iterable[_Union[Zone, _Mapping]]] = ..., floor: _Optional[_Union[Floor, _Mapping]] = ..., tree: _Optional[str] = ..., id: _Optional[str] = ..., thresholds: _Optional[_Union[Thresholds, _Mapping]] = ..., setups: _Optional[_Iterable[_Union[Setup, _Mapping]]] = ..., groups: _Optional[_Iterable[_Union[Group, _Mapping]]] = ..., snoozes: _Optional[_Iterable[_Union[Snooze, _Mapping]]] = ...) -> None: ...

class Setup(_message.Message):
    __slots__ = ("since_s", "pen")
    SINCE_S_FIELD_NUMBER: _ClassVar[int]
    PEN_FIELD_NUMBER: _ClassVar[int]
    since_s: float
    pen: Pen
    def __init__(self, since_s: _Optional[float] = ..., pen: _Optional[_Union[Pen, _Mapping]] = ...) -> None: ...

class Group(_message.Message):
    __slots__ = ("since_s", "empty", "settled_s")
    SINCE_S_FIELD_NUMBER: _ClassVar[int]
    EMPTY_FIELD_NUMBER: _ClassVar[int]
    SETTLED_S_FIELD_NUMBER: _ClassVar[int]
    since_s: float
    empty: bool
    settled_s: float
    def __init__(self, since_s: _Optional[float] = ..., empty: _Optional[bool] = ..., settled_s: _Optional[float] = ...) -> None: ...

class Thresholds(_message.Message):
    __slots__ = ("serious_fight_s", "repeated_fights", "score_drop", "silent_s", "every_flag")
    SERIOUS_FIGHT_S_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIGHTS_FIELD_NUMBER: _ClassVar[int]
    SCORE_DROP_FIELD_NUMBER: _ClassVar[int]
    SILENT_S_FIELD_NUMBER: _ClassVar[int]
    EVERY_FLAG_FIELD_NUMBER: _ClassVar[int]
    serious_fight_s: int
    repeated_fights: int
    score_drop: int
    silent_s: int
    every_flag: bool
    def __init__(self, serious_fight_s: _Optional[int] = ..., repeated_fights: _Optional[int] = ..., score_drop: _Optional[int] = ..., silent_s: _Optional[int] = ..., every_flag: _Optional[bool] = ...) -> None: ...

class Snooze(_message.Message):
    __slots__ = ("kind", "until_s")
    KIND_FIELD_NUMBER: _ClassVar[int]
    UNTIL_S_FIELD_NUMBER: _ClassVar[int]
    kind: AlertKind
    until_s: float
    def __init__(self, kind: _Optional[_Union[AlertKind, str]] = ..., until_s: _Optional[float] = ...) -> None: ...

class Picture(_message.Message):
    __slots__ = ("camera_id", "time_s", "jpeg", "width", "height", "frame")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    jpeg: bytes
    width: int
    height: int
    frame: Frame
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., jpeg: _Optional[bytes] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ...) -> None: ...

class Zone(_message.Message):
    __slots__ = ("kind", "corners")
    KIND_FIELD_NUMBER: _ClassVar[int]
    CORNERS_FIELD_NUMBER: _ClassVar[int]
    kind: ZoneKind
    corners: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, kind: _Optional[_Union[ZoneKind, str]] = ..., corners: _Optional[_Iterable[float]] = ...) -> None: ...

class Floor(_message.Message):
    __slots__ = ("picture", "metres", "fisheye_degrees", "camera_height_m")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    METRES_FIELD_NUMBER: _ClassVar[int]
    FISHEYE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    CAMERA_HEIGHT_M_FIELD_NUMBER: _ClassVar[int]
    picture: _containers.RepeatedScalarFieldContainer[float]
    metres: _containers.RepeatedScalarFieldContainer[float]
    fisheye_degrees: float
    camera_height_m: float
    def __init__(self, picture: _Optional[_Iterable[float]] = ..., metres: _Optional[_Iterable[float]] = ..., fisheye_degrees: _Optional[float] = ..., camera_height_m: _Optional[float] = ...) -> None: ...

class Run(_message.Message):
    __slots__ = ("id", "camera_id", "width", "height", "pen_id", "models")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    id: str
    camera_id: str
    width: int
    height: int
    pen_id: str
    models: _containers.RepeatedCompositeFieldContainer[Model]
    def __init__(self, id: _Optional[str] = ..., camera_id: _Optional[str] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., pen_id: _Optional[str] = ..., models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ("name", "version", "standing")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: int
    standing: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[int] = ..., standing: _Optional[str] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("index", "time_s", "start_s", "end_s", "view_moving", "inference_ms", "boxes", "scores", "activities", "fight_boxes", "track_ids", "moved_px", "identity_confidences", "moved_m")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    VIEW_MOVING_FIELD_NUMBER: _ClassVar[int]
    INFERENCE_MS_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    ACTIVITIES_FIELD_NUMBER: _ClassVar[int]
    FIGHT_BOXES_FIELD_NUMBER: _ClassVar[int]
    TRACK_IDS_FIELD_NUMBER: _ClassVar[int]
    MOVED_PX_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_CONFIDENCES_FIELD_NUMBER: _ClassVar[int]
    MOVED_M_FIELD_NUMBER: _ClassVar[int]
    index: int
    time_s: float
    start_s: float
    end_s: float
    view_moving: bool
    inference_ms: float
    boxes: _containers.RepeatedScalarFieldContainer[float]
    scores: _containers.RepeatedScalarFieldContainer[float]
    activities: _containers.RepeatedScalarFieldContainer[float]
    fight_boxes: _containers.RepeatedScalarFieldContainer[float]
    track_ids: _containers.RepeatedScalarFieldContainer[int]
    moved_px: _containers.RepeatedScalarFieldContainer[float]
    identity_confidences: _containers.RepeatedScalarFieldContainer[float]
    moved_m: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, index: _Optional[int] = ..., time_s: _Optional[float] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., view_moving: _Optional[bool] = ..., inference_ms: _Optional[float] = ..., boxes: _Optional[_Iterable[float]] = ..., scores: _Optional[_Iterable[float]] = ..., activities: _Optional[_Iterable[float]] = ..., fight_boxes: _Optional[_Iterable[float]] = ..., track_ids: _Optional[_Iterable[int]] = ..., moved_px: _Optional[_Iterable[float]] = ..., identity_confidences: _Optional[_Iterable[float]] = ..., moved_m: _Optional[_Iterable[float]] = ...) -> None: ...

class Episode(_message.Message):
    __slots__ = ("id", "start_s", "end_s", "track_a", "track_b", "confidence", "seen_in_picture", "peak_s", "box", "snapshot", "initiator")
    ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    TRACK_A_FIELD_NUMBER: _ClassVar[int]
    TRACK_B_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SEEN_IN_PICTURE_FIELD_NUMBER: _ClassVar[int]
    PEAK_S_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    INITIATOR_FIELD_NUMBER: _ClassVar[int]
    id: str
    start_s: float
    end_s: float
    track_a: int
    track_b: int
    confidence: float
    seen_in_picture: bool
    peak_s: float
    box: _containers.RepeatedScalarFieldContainer[float]
    snapshot: bytes
    initiator: int
    def __init__(self, id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., track_a: _Optional[int] = ..., track_b: _Optional[int] = ..., confidence: _Optional[float] = ..., seen_in_picture: _Optional[bool] = ..., peak_s: _Optional[float] = ..., box: _Optional[_Iterable[float]] = ..., snapshot: _Optional[bytes] = ..., initiator: _Optional[int] = ...) -> None: ...

class Disturbance(_message.Message):
    __slots__ = ("start_s", "end_s", "cause")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    start_s: int
    end_s: int
    cause: Cause
    def __init__(self, start_s: _Optional[int] = ..., end_s: _Optional[int] = ..., cause: _Optional[_Union[Cause, str]] = ...) -> None: ...
