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

class AlertState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ALERT_STATE_UNSPECIFIED: _ClassVar[AlertState]
    ALERT_STATE_OPEN: _ClassVar[AlertState]
    ALERT_STATE_ACKNOWLEDGED: _ClassVar[AlertState]
    ALERT_STATE_RESOLVED: _ClassVar[AlertState]

class Label(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LABEL_UNSPECIFIED: _ClassVar[Label]
    LABEL_RIGHT: _ClassVar[Label]
    LABEL_WRONG: _ClassVar[Label]

class Change(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHANGE_UNSPECIFIED: _ClassVar[Change]
    CHANGE_OPENED: _ClassVar[Change]
    CHANGE_ACKNOWLEDGED: _ClassVar[Change]
    CHANGE_RESOLVED: _ClassVar[Change]
    CHANGE_DIGEST: _ClassVar[Change]
    CHANGE_PING: _ClassVar[Change]
ALERT_STATE_UNSPECIFIED: AlertState
ALERT_STATE_OPEN: AlertState
ALERT_STATE_ACKNOWLEDGED: AlertState
ALERT_STATE_RESOLVED: AlertState
LABEL_UNSPECIFIED: Label
LABEL_RIGHT: Label
LABEL_WRONG: Label
CHANGE_UNSPECIFIED: Change
CHANGE_OPENED: Change
CHANGE_ACKNOWLEDGED: Change
CHANGE_RESOLVED: Change
CHANGE_DIGEST: Change
CHANGE_PING: Change

class Alert(_message.Message):
    __slots__ = ("id", "pen_id", "camera_id", "kind", "state", "summary", "start_s", "seen_s", "opened_s", "acknowledged_s", "resolved_s", "acknowledged_by", "resolved_by", "on_trial", "snoozed", "late", "label", "snapshot", "clip", "box", "track_ids", "meal", "models", "pen_name")
    ID_FIELD_NUMBER: _ClassVar[int]
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    SEEN_S_FIELD_NUMBER: _ClassVar[int]
    OPENED_S_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_S_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_S_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_BY_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_BY_FIELD_NUMBER: _ClassVar[int]
    ON_TRIAL_FIELD_NUMBER: _ClassVar[int]
    SNOOZED_FIELD_NUMBER: _ClassVar[int]
    LATE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    TRACK_IDS_FIELD_NUMBER: _ClassVar[int]
    MEAL_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    PEN_NAME_FIELD_NUMBER: _ClassVar[int]
    id: str
    pen_id: str
    camera_id: str
    kind: _common_pb2.AlertKind
    state: AlertState
    summary: str
    start_s: float
    seen_s: float
    opened_s: float
    acknowledged_s: float
    resolved_s: float
    acknowledged_by: str
    resolved_by: str
    on_trial: bool
    snoozed: bool
    late: bool
    label: Label
    snapshot: _evidence_pb2.Evidence
    clip: _evidence_pb2.Evidence
    box: _containers.RepeatedScalarFieldContainer[float]
    track_ids: _containers.RepeatedScalarFieldContainer[int]
    meal: _welfare_pb2.Meal
    models: _containers.RepeatedCompositeFieldContainer[_common_pb2.Model]
    pen_name: str
    def __init__(self, id: _Optional[str] = ..., pen_id: _Optional[str] = ..., camera_id: _Optional[str] = ..., kind: _Optional[_Union[_common_pb2.AlertKind, str]] = ..., state: _Optional[_Union[AlertState, str]] = ..., summary: _Optional[str] = ..., start_s: _Optional[float] = ..., seen_s: _Optional[float] = ..., opened_s: _Optional[float] = ..., acknowledged_s: _Optional[float] = ..., resolved_s: _Optional[float] = ..., acknowledged_by: _Optional[str] = ..., resolved_by: _Optional[str] = ..., on_trial: _Optional[bool] = ..., snoozed: _Optional[bool] = ..., late: _Optional[bool] = ..., label: _Optional[_Union[Label, str]] = ..., snapshot: _Optional[_Union[_evidence_pb2.Evidence, _Mapping]] = ..., clip: _Optional[_Union[_evidence_pb2.Evidence, _Mapping]] = ..., box: _Optional[_Iterable[float]] = ..., track_ids: _Optional[_Iterable[int]] = ..., meal: _Optional[_Union[_welfare_pb2.Meal, _Mapping]] = ..., models: _Optional[_Iterable[_Union[_common_pb2.Model, _Mapping]]] = ..., pen_name: _Optional[str] = ...) -> None: ...

class Notice(_message.Message):
    __slots__ = ("id", "farm_id", "change", "alerts", "more")
    ID_FIELD_NUMBER: _ClassVar[int]
    FARM_ID_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    id: str
    farm_id: str
    change: Change
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    more: int
    def __init__(self, id: _Optional[str] = ..., farm_id: _Optional[str] = ..., change: _Optional[_Union[Change, str]] = ..., alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., more: _Optional[int] = ...) -> None: ...

class ListAlertsRequest(_message.Message):
    __slots__ = ("parent_id", "start_s", "end_s", "page_size", "page_token", "states", "labelled_only")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    LABELLED_ONLY_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    start_s: float
    end_s: float
    page_size: int
    page_token: str
    states: _containers.RepeatedScalarFieldContainer[AlertState]
    labelled_only: bool
    def __init__(self, parent_id: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., states: _Optional[_Iterable[_Union[AlertState, str]]] = ..., labelled_only: _Optional[bool] = ...) -> None: ...

class ListAlertsResponse(_message.Message):
    __slots__ = ("alerts", "next_page_token")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    next_page_token: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetAlertRequest(_message.Message):
    __slots__ = ("alert_id",)
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    def __init__(self, alert_id: _Optional[str] = ...) -> None: ...

class GetAlertResponse(_message.Message):
    __slots__ = ("alert",)
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...

class AcknowledgeAlertRequest(_message.Message):
    __slots__ = ("alert_id",)
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    def __init__(self, alert_id: _Optional[str] = ...) -> None: ...

class AcknowledgeAlertResponse(_message.Message):
    __slots__ = ("alert",)
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...

class ResolveAlertRequest(_message.Message):
    __slots__ = ("alert_id",)
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    def __init__(self, alert_id: _Optional[str] = ...) -> None: ...

class ResolveAlertResponse(_message.Message):
    __slots__ = ("alert",)
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...

class LabelAlertRequest(_message.Message):
    __slots__ = ("alert_id", "label")
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    label: Label
    def __init__(self, alert_id: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ...) -> None: ...

class LabelAlertResponse(_message.Message):
    __slots__ = ("alert",)
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...
