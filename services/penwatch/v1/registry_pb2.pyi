from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Profile(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PROFILE_UNSPECIFIED: _ClassVar[Profile]
    PROFILE_FAST: _ClassVar[Profile]
    PROFILE_PAPER: _ClassVar[Profile]

class CameraState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CAMERA_STATE_UNSPECIFIED: _ClassVar[CameraState]
    CAMERA_STATE_CONNECTING: _ClassVar[CameraState]
    CAMERA_STATE_LIVE: _ClassVar[CameraState]
    CAMERA_STATE_OFFLINE: _ClassVar[CameraState]
    CAMERA_STATE_UNUSABLE: _ClassVar[CameraState]
    CAMERA_STATE_WAITING: _ClassVar[CameraState]
PROFILE_UNSPECIFIED: Profile
PROFILE_FAST: Profile
PROFILE_PAPER: Profile
CAMERA_STATE_UNSPECIFIED: CameraState
CAMERA_STATE_CONNECTING: CameraState
CAMERA_STATE_LIVE: CameraState
CAMERA_STATE_OFFLINE: CameraState
CAMERA_STATE_UNUSABLE: CameraState
CAMERA_STATE_WAITING: CameraState

class Farm(_message.Message):
    __slots__ = ("id", "name", "time_zone")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    time_zone: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., time_zone: _Optional[str] = ...) -> None: ...

class Camera(_message.Message):
    __slots__ = ("id", "name", "url", "username", "password", "certificate_sha256", "site", "profile", "detector", "model_version", "pictures_only", "paused", "on_trial", "has_password", "status")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    USERNAME_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    CERTIFICATE_SHA256_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    PICTURES_ONLY_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    ON_TRIAL_FIELD_NUMBER: _ClassVar[int]
    HAS_PASSWORD_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    url: str
    username: str
    password: str
    certificate_sha256: str
    site: str
    profile: Profile
    detector: str
    model_version: int
    pictures_only: bool
    paused: bool
    on_trial: bool
    has_password: bool
    status: CameraStatus
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., url: _Optional[str] = ..., username: _Optional[str] = ..., password: _Optional[str] = ..., certificate_sha256: _Optional[str] = ..., site: _Optional[str] = ..., profile: _Optional[_Union[Profile, str]] = ..., detector: _Optional[str] = ..., model_version: _Optional[int] = ..., pictures_only: _Optional[bool] = ..., paused: _Optional[bool] = ..., on_trial: _Optional[bool] = ..., has_password: _Optional[bool] = ..., status: _Optional[_Union[CameraStatus, _Mapping]] = ...) -> None: ...

class CameraStatus(_message.Message):
    __slots__ = ("state", "reason", "last_frame_s", "last_usable_s", "frames_decoded", "frames_analysed", "frames_dropped", "replica", "reported_s")
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    LAST_FRAME_S_FIELD_NUMBER: _ClassVar[int]
    LAST_USABLE_S_FIELD_NUMBER: _ClassVar[int]
    FRAMES_DECODED_FIELD_NUMBER: _ClassVar[int]
    FRAMES_ANALYSED_FIELD_NUMBER: _ClassVar[int]
    FRAMES_DROPPED_FIELD_NUMBER: _ClassVar[int]
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    REPORTED_S_FIELD_NUMBER: _ClassVar[int]
    state: CameraState
    reason: str
    last_frame_s: float
    last_usable_s: float
    frames_decoded: int
    frames_analysed: int
    frames_dropped: int
    replica: str
    reported_s: float
    def __init__(self, state: _Optional[_Union[CameraState, str]] = ..., reason: _Optional[str] = ..., last_frame_s: _Optional[float] = ..., last_usable_s: _Optional[float] = ..., frames_decoded: _Optional[int] = ..., frames_analysed: _Optional[int] = ..., frames_dropped: _Optional[int] = ..., replica: _Optional[str] = ..., reported_s: _Optional[float] = ...) -> None: ...

class PutFarmRequest(_message.Message):
    __slots__ = ("farm", "fields", "only_new")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    ONLY_NEW_FIELD_NUMBER: _ClassVar[int]
    farm: Farm
    fields: _containers.RepeatedScalarFieldContainer[str]
    only_new: bool
    def __init__(self, farm: _Optional[_Union[Farm, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ..., only_new: _Optional[bool] = ...) -> None: ...

class PutFarmResponse(_message.Message):
    __slots__ = ("farm", "created")
    FARM_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    farm: Farm
    created: bool
    def __init__(self, farm: _Optional[_Union[Farm, _Mapping]] = ..., created: _Optional[bool] = ...) -> None: ...

class GetFarmRequest(_message.Message):
    __slots__ = ("farm_id",)
    FARM_ID_FIELD_NUMBER: _ClassVar[int]
    farm_id: str
    def __init__(self, farm_id: _Optional[str] = ...) -> None: ...

class GetFarmResponse(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: Farm
    def __init__(self, farm: _Optional[_Union[Farm, _Mapping]] = ...) -> None: ...

class ListFarmsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListFarmsResponse(_message.Message):
    __slots__ = ("farms", "next_page_token")
    FARMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farms: _containers.RepeatedCompositeFieldContainer[Farm]
    next_page_token: str
    def __init__(self, farms: _Optional[_Iterable[_Union[Farm, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteFarmRequest(_message.Message):
    __slots__ = ("farm_id",)
    FARM_ID_FIELD_NUMBER: _ClassVar[int]
    farm_id: str
    def __init__(self, farm_id: _Optional[str] = ...) -> None: ...

class DeleteFarmResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PutPenRequest(_message.Message):
    __slots__ = ("pen", "fields", "since_s", "only_new")
    PEN_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    SINCE_S_FIELD_NUMBER: _ClassVar[int]
    ONLY_NEW_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    fields: _containers.RepeatedScalarFieldContainer[str]
    since_s: float
    only_new: bool
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ..., since_s: _Optional[float] = ..., only_new: _Optional[bool] = ...) -> None: ...

class PutPenResponse(_message.Message):
    __slots__ = ("pen", "created")
    PEN_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    created: bool
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ..., created: _Optional[bool] = ...) -> None: ...

class GetPenRequest(_message.Message):
    __slots__ = ("pen_id",)
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    def __init__(self, pen_id: _Optional[str] = ...) -> None: ...

class GetPenResponse(_message.Message):
    __slots__ = ("pen",)
    PEN_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ...) -> None: ...

class ListPensRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "parent_id")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    parent_id: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., parent_id: _Optional[str] = ...) -> None: ...

class ListPensResponse(_message.Message):
    __slots__ = ("pens", "next_page_token")
    PENS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    pens: _containers.RepeatedCompositeFieldContainer[_common_pb2.Pen]
    next_page_token: str
    def __init__(self, pens: _Optional[_Iterable[_Union[_common_pb2.Pen, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeletePenRequest(_message.Message):
    __slots__ = ("pen_id", "with_history")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    WITH_HISTORY_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    with_history: bool
    def __init__(self, pen_id: _Optional[str] = ..., with_history: _Optional[bool] = ...) -> None: ...

class DeletePenResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ChangeGroupRequest(_message.Message):
    __slots__ = ("pen_id", "empty", "since_s", "head_count", "settling_s")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    EMPTY_FIELD_NUMBER: _ClassVar[int]
    SINCE_S_FIELD_NUMBER: _ClassVar[int]
    HEAD_COUNT_FIELD_NUMBER: _ClassVar[int]
    SETTLING_S_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    empty: bool
    since_s: float
    head_count: int
    settling_s: float
    def __init__(self, pen_id: _Optional[str] = ..., empty: _Optional[bool] = ..., since_s: _Optional[float] = ..., head_count: _Optional[int] = ..., settling_s: _Optional[float] = ...) -> None: ...

class ChangeGroupResponse(_message.Message):
    __slots__ = ("pen",)
    PEN_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ...) -> None: ...

class SnoozePenRequest(_message.Message):
    __slots__ = ("pen_id", "kinds", "duration_s")
    PEN_ID_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    DURATION_S_FIELD_NUMBER: _ClassVar[int]
    pen_id: str
    kinds: _containers.RepeatedScalarFieldContainer[_common_pb2.AlertKind]
    duration_s: float
    def __init__(self, pen_id: _Optional[str] = ..., kinds: _Optional[_Iterable[_Union[_common_pb2.AlertKind, str]]] = ..., duration_s: _Optional[float] = ...) -> None: ...

class SnoozePenResponse(_message.Message):
    __slots__ = ("pen",)
    PEN_FIELD_NUMBER: _ClassVar[int]
    pen: _common_pb2.Pen
    def __init__(self, pen: _Optional[_Union[_common_pb2.Pen, _Mapping]] = ...) -> None: ...

class PutCameraRequest(_message.Message):
    __slots__ = ("camera", "fields", "only_new")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    ONLY_NEW_FIELD_NUMBER: _ClassVar[int]
    camera: Camera
    fields: _containers.RepeatedScalarFieldContainer[str]
    only_new: bool
    def __init__(self, camera: _Optional[_Union[Camera, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ..., only_new: _Optional[bool] = ...) -> None: ...

class PutCameraResponse(_message.Message):
    __slots__ = ("camera", "created")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    camera: Camera
    created: bool
    def __init__(self, camera: _Optional[_Union[Camera, _Mapping]] = ..., created: _Optional[bool] = ...) -> None: ...

class GetCameraRequest(_message.Message):
    __slots__ = ("camera_id",)
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    def __init__(self, camera_id: _Optional[str] = ...) -> None: ...

class GetCameraResponse(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: Camera
    def __init__(self, camera: _Optional[_Union[Camera, _Mapping]] = ...) -> None: ...

class ListCamerasRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "parent_id")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    parent_id: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., parent_id: _Optional[str] = ...) -> None: ...

class ListCamerasResponse(_message.Message):
    __slots__ = ("cameras", "next_page_token")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedCompositeFieldContainer[Camera]
    next_page_token: str
    def __init__(self, cameras: _Optional[_Iterable[_Union[Camera, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteCameraRequest(_message.Message):
    __slots__ = ("camera_id",)
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    def __init__(self, camera_id: _Optional[str] = ...) -> None: ...

class DeleteCameraResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ConfirmCameraRequest(_message.Message):
    __slots__ = ("camera_id",)
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    def __init__(self, camera_id: _Optional[str] = ...) -> None: ...

class ConfirmCameraResponse(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: Camera
    def __init__(self, camera: _Optional[_Union[Camera, _Mapping]] = ...) -> None: ...

class ApplyRequest(_message.Message):
    __slots__ = ("farms", "pens", "cameras", "dry_run")
    FARMS_FIELD_NUMBER: _ClassVar[int]
    PENS_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    farms: _containers.RepeatedCompositeFieldContainer[Farm]
    pens: _containers.RepeatedCompositeFieldContainer[_common_pb2.Pen]
    cameras: _containers.RepeatedCompositeFieldContainer[Camera]
    dry_run: bool
    def __init__(self, farms: _Optional[_Iterable[_Union[Farm, _Mapping]]] = ..., pens: _Optional[_Iterable[_Union[_common_pb2.Pen, _Mapping]]] = ..., cameras: _Optional[_Iterable[_Union[Camera, _Mapping]]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ApplyResponse(_message.Message):
    __slots__ = ("edits", "unlisted_ids")
    EDITS_FIELD_NUMBER: _ClassVar[int]
    UNLISTED_IDS_FIELD_NUMBER: _ClassVar[int]
    edits: _containers.RepeatedCompositeFieldContainer[Edit]
    unlisted_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, edits: _Optional[_Iterable[_Union[Edit, _Mapping]]] = ..., unlisted_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class Edit(_message.Message):
    __slots__ = ("id", "created", "fields")
    ID_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    created: bool
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., created: _Optional[bool] = ..., fields: _Optional[_Iterable[str]] = ...) -> None: ...
