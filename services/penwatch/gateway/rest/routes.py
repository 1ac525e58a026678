"""Each method's verb and path. The parts of a path, joined, are the id that it is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from penwatch.runtime.contract import Method, methods

PREFIX = "/api/v1"
FARM = "/farms/{farm}"
PEN = FARM + "/pens/{pen}"
CAMERA, ALERT = PEN + "/cameras/{camera}", PEN + "/alerts/{alert}"
WEBHOOK = FARM + "/webhooks/{webhook}"


def _under(tail: str, *parents: str) -> list[str]:
    return [f"GET {parent}/{tail}" for parent in parents or (FARM, PEN)]


PATHS = {
    "WhoAmI": ["GET /me"],
    "ListStandings": _under("standings", "", FARM, PEN),
    "ListFarms": ["GET /farms"],
    "GetFarm": [f"GET {FARM}"],
    "PutFarm": [f"PUT {FARM}", f"PATCH {FARM}"],
    "DeleteFarm": [f"DELETE {FARM}"],
    "ListPens": _under("pens", "", FARM),
    "GetPen": [f"GET {PEN}"],
    "PutPen": [f"PUT {PEN}", f"PATCH {PEN}"],
    "DeletePen": [f"DELETE {PEN}"],
    "ChangeGroup": [f"POST {PEN}/change-group"],
    "SnoozePen": [f"POST {PEN}/snooze"],
    "ListCameras": _under("cameras", "", FARM, PEN),
    "GetCamera": [f"GET {CAMERA}"],
    "PutCamera": [f"PUT {CAMERA}", f"PATCH {CAMERA}"],
    "DeleteCamera": [f"DELETE {CAMERA}"],
    "ConfirmCamera": [f"POST {CAMERA}/confirm"],
    "GetPicture": [f"GET {CAMERA}/picture"],
    "Upload": [f"POST {CAMERA}/recordings"],
    "Apply": ["POST /apply"],
    "ListAlerts": _under("alerts", "", FARM, PEN),
    "GetAlert": [f"GET {ALERT}"],
    "AcknowledgeAlert": [f"POST {ALERT}/acknowledge"],
    "ResolveAlert": [f"POST {ALERT}/resolve"],
    "LabelAlert": [f"POST {ALERT}/label"],
    "ListScores": _under("scores"),
    "ListPeriods": _under("periods"),
    "ListEpisodes": _under("episodes"),
    "ListEvidence": _under("evidence"),
    "GetEvidence": [f"GET {PEN}/evidence/{{evidence}}"],
    "GetHeatMap": [f"GET {PEN}/heat-map"],
    "GetReport": [f"GET {PEN}/report"],
    "VoidRange": [f"POST {PEN}/void"],
    "ExportCsv": _under("export"),
    "WatchAlerts": _under("watch/alerts"),
    "WatchEpisodes": _under("watch/episodes"),
    "WatchTracks": _under("watch/tracks", PEN),
    "Detect": ["POST /detect"],
    "ListWebhooks": _under("webhooks", FARM),
    "CreateWebhook": [f"POST {WEBHOOK}"],
    "PingWebhook": [f"POST {WEBHOOK}/ping"],
    "DeleteWebhook": [f"DELETE {WEBHOOK}"],
    "ListTokens": ["GET /tokens"],
    "CreateToken": ["POST /tokens"],
    "RevokeToken": ["DELETE /tokens/{token}"],
    "CreateSignInLink": ["POST /sign-in-links"],
    "ListReplicas": ["GET /replicas"],
}
# The field that the body stands for, where that is not the whole request.
BODIES = {
    "PutFarm": "farm",
    "PutPen": "pen",
    "PutCamera": "camera",
    "CreateToken": "token",
    "Detect": "picture",
    "Upload": "data",
}
# These follow from the HTTP request itself, or are for recordings that belong to no pen.
HIDDEN = {"fields", "total_bytes", "camera_id", "day_time_s"}


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    method: Method

    @property
    def parts(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def id_field(self) -> str:
        """With dots, if it is within another."""
        named = self.method.request.DESCRIPTOR.fields_by_name
        found = self.method.access.resource or "parent_id" * ("parent_id" in named)
        return found or "token_id" * bool(self.parts)

    @property
    def body_field(self) -> Any:
        """None if the body is the request's other fields, or if there is no body."""
        return self.method.request.DESCRIPTOR.fields_by_name.get(BODIES.get(self.method.name, ""))

    @property
    def takes_bytes(self) -> bool:
        return bool(self.body_field and not self.body_field.message_type)

    @property
    def takes_fields(self) -> bool:
        return self.verb == "POST" and not self.body_field

    @property
    def fields(self) -> dict[str, Any]:
        """Those of the body if it `takes_fields`, and else those of the query."""
        message: Any = self.method.request.DESCRIPTOR
        if self.method.takes_stream:
            message = message.fields_by_name["options"].message_type
        return {
            field.name: field
            for field in message.fields
            if field.name not in {*HIDDEN, self.id_field}
            and (self.takes_fields or not (field.message_type or field is self.body_field))
        }

    @property
    def answer_field(self) -> Any:
        """A response that only wraps one message is answered as that message."""
        fields: list[Any] = list(self.method.response.DESCRIPTOR.fields)
        wraps = len([field for field in fields if field.name != "created"]) == 1
        return fields[0] if wraps and fields[0].message_type and not fields[0].is_repeated else None

    @property
    def status(self) -> int:
        """Of a success. A PUT that creates gives 201 in its place."""
        if not self.method.response.DESCRIPTOR.fields:
            return 204
        return 201 if self.method.name.startswith("Create") else 200


@cache
def routes() -> list[Route]:
    def found() -> Iterator[Route]:
        by_name = {method.name: method for method in methods().values()}
        for name, lines in PATHS.items():
            for verb, path in map(str.split, lines):
                yield Route(verb, path, by_name[name])

    return list(found())
