from penwatch.v1 import access_pb2 as _access_pb2
from penwatch.v1 import alerts_pb2 as _alerts_pb2
from penwatch.v1 import common_pb2 as _common_pb2
from penwatch.v1 import history_pb2 as _history_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetPictureRequest(_message.Message):
    __slots__ = ("camera_id", "any_age")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    ANY_AGE_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    any_age: bool
    def __init__(self, camera_id: _Optional[str] = ..., any_age: _Optional[bool] = ...) -> None: ...

class GetPictureResponse(_message.Message):
    __slots__ = ("picture",)
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    picture: _common_pb2.Picture
    def __init__(self, picture: _Optional[_Union[_common_pb2.Picture, _Mapping]] = ...) -> None: ...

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
