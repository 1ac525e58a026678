from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import alerts_pb2 as _alerts_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from penwatch.v1 import history_pb2 as _history_pb2
from penwatch.v1 import registry_pb2 as _registry_pb2
from penwatch.v1 import welfare_pb2 as _welfare_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Urgency(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    URGENCY_UNSPECIFIED: _ClassVar[Urgency]
    URGENCY_GO: _ClassVar[Urgency]
    URGENCY_WATCH: _ClassVar[Urgency]
    URGENCY_UNKNOWN: _ClassVar[Urgency]
    URGENCY_FINE: _ClassVar[Urgency]
    URGENCY_EMPTY: _ClassVar[Urgency]
URGENCY_UNSPECIFIED: Urgency
URGENCY_GO: Urgency
URGENCY_WATCH: Urgency
URGENCY_UNKNOWN: Urgency
URGENCY_FINE: Urgency
URGENCY_EMPTY: Urgency

class Standing(_message.Message):
    __slots__ = ("pen_id", "pen_name", "urgency", "reason", "score", "stale", "alerts", "cameras", "down_camera_ids")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    PEN_NAME_FIELD_NUMBER: _ClassVar[int]
    URGENCY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    DOWN_CAMERA_IDS_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    pen_name: str
    urgency: Urgency
    reason: str
    score: _history_pb2.PenScore
    stale: bool
    alerts: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.Alert]
    cameras: _containers.RepeatedCompositeFieldContainer[_registry_pb2.Camera]
    down_camera_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, pen_id: _Optional[str] = ..., pen_name: _Optional[str] = ..., urgency: _Optional[_Union[Urgency, str]] = ..., reason: _Optional[str] = ..., score: _Optional[_Union[_history_pb2.PenScore, _Mapping]] = ..., stale: _Optional[bool] = ..., alerts: _Optional[_Iterable[_Union[_alerts_pb2.Alert, _Mapping]]] = ..., cameras: _Optional[_Iterable[_Union[_registry_pb2.Camera, _Mapping]]] = ..., down_camera_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ListStandingsRequest(_message.Message):
    __slots__ = ("parent_id", "page_size", "page_token")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    page_size: int
    page_token: str
    def __init__(self, parent_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListStandingsResponse(_message.Message):
    __slots__ = ("standings", "next_page_token")
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    standings: _containers.RepeatedCompositeFieldContainer[Standing]
    next_page_token: str
    def __init__(self, standings: _Optional[_Iterable[_Union[Standing, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetPictureRequest(_message.Message):
    __slots__ = ("camera_id", "any_age")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    ANY_AGE_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    any_age: bool
    def __init__(self, camera_id: _Optional[str] = ..., any_age: _Optional[bool] = ...) -> None: ...

class GetPictureResponse(_message.Message):
    __slots__ = ("picture", "animals", "fights")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    FIGHTS_FIELD_NUMBER: _ClassVar[int]
    picture: _common_pb2.Picture
    animals: _containers.RepeatedCompositeFieldContainer[_welfare_pb2.Animal]
    fights: _containers.RepeatedCompositeFieldContainer[_common_pb2.Episode]
    def __init__(self, picture: _Optional[_Union[_common_pb2.Picture, _Mapping]] = ..., animals: _Optional[_Iterable[_Union[_welfare_pb2.Animal, _Mapping]]] = ..., fights: _Optional[_Iterable[_Union[_common_pb2.Episode, _Mapping]]] = ...) -> None: ...

class PutPictureRequest(_message.Message):
    __slots__ = ("picture",)
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    picture: _common_pb2.Picture
    def __init__(self, picture: _Optional[_Union[_common_pb2.Picture, _Mapping]] = ...) -> None: ...

class PutPictureResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WatchTracksRequest(_message.Message):
    __slots__ = ("pen_id",)
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    def __init__(self, pen_id: _Optional[str] = ...) -> None: ...

class WatchTracksResponse(_message.Message):
    __slots__ = ("run", "frame")
    RUN_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    run: _common_pb2.Run
    frame: _common_pb2.Frame
    def __init__(self, run: _Optional[_Union[_common_pb2.Run, _Mapping]] = ..., frame: _Optional[_Union[_common_pb2.Frame, _Mapping]] = ...) -> None: ...

class WatchEpisodesRequest(_message.Message):
    __slots__ = ("parent_id", "cursor")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    cursor: str
    def __init__(self, parent_id: _Optional[str] = ..., cursor: _Optional[str] = ...) -> None: ...

class WatchEpisodesResponse(_message.Message):
    __slots__ = ("cursor", "episode")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    EPISODE_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    episode: _history_pb2.PenEpisode
    def __init__(self, cursor: _Optional[str] = ..., episode: _Optional[_Union[_history_pb2.PenEpisode, _Mapping]] = ...) -> None: ...

class WatchAlertsRequest(_message.Message):
    __slots__ = ("parent_id", "cursor")
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    parent_id: str
    cursor: str
    def __init__(self, parent_id: _Optional[str] = ..., cursor: _Optional[str] = ...) -> None: ...

class WatchAlertsResponse(_message.Message):
    __slots__ = ("cursor", "notice")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    notice: _alerts_pb2.Notice
    def __init__(self, cursor: _Optional[str] = ..., notice: _Optional[_Union[_alerts_pb2.Notice, _Mapping]] = ...) -> None: ...
