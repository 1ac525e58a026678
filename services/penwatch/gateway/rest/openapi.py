"""The OpenAPI document. Its types, roles and descriptions are those of the protos."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from penwatch.gateway.rest.routes import PREFIX, Route, routes
from penwatch.gateway.streams import EVENTS
from penwatch.runtime.guard import roles_of

Json = dict[str, Any]
SCALARS: dict[int, Json] = {
    Field.TYPE_BOOL: {"type": "boolean"},
    Field.TYPE_STRING: {"type": "string"},
    Field.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
    Field.TYPE_DOUBLE: {"type": "number", "format": "double"},
    Field.TYPE_FLOAT: {"type": "number", "format": "float"},
    Field.TYPE_UINT32: {"type": "integer", "minimum": 0},
    Field.TYPE_INT64: {"type": "string", "format": "int64"},
    Field.TYPE_UINT64: {"type": "string", "format": "uint64"},
}
# The numbers by which descriptor.proto names a file's messages, enums and services.
KINDS = {4: ("message_type", "field"), 5: ("enum_type", "value"), 6: ("service", "method")}
FAILURE = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}


@cache
def _comments() -> dict[str, str]:
    """By full name. Generated Python leaves comments out, so they have a file of their own."""
    stored = (files("penwatch.v1") / "descriptors.binpb").read_bytes()
    found = defaultdict[str, str](str)
    for file in FileDescriptorSet.FromString(stored).file:
        for place in file.source_code_info.location:
            path = place.path
            if place.leading_comments and len(path) in (2, 4) and path[0] in KINDS:
                outer, inner = KINDS[path[0]]
                named = [getattr(file, outer)[path[1]]]
                named += [getattr(named[0], inner)[at] for at in path[3:]]
                name = ".".join([file.package, *(each.name for each in named)])
                found[name] = " ".join(place.leading_comments.split())
    return found


def _described(schema: Json, full_name: str) -> Json:
    if not (text := _comments()[full_name]):
        return schema
    marks = {"readOnly": "Output only", "writeOnly": "Input only"}
    return (
        schema | {"description": text} | {k: True for k, v in marks.items() if text.startswith(v)}
    )


class _Schemas(dict[str, Json]):
    """It gains each message and enum that is referred to."""

    def of_type(self, kind: Any) -> Json:
        if kind.name not in self:
            # A message may hold itself.
            self[kind.name] = {}
            schema = self.of_fields(kind.fields) if hasattr(kind, "fields") else _enum(kind)
            self[kind.name] = _described(schema, kind.full_name)
        return {"$ref": f"#/components/schemas/{kind.name}"}

    def of_fields(self, fields: Iterable[Any]) -> Json:
        return {"type": "object", "properties": {f.name: self.of_field(f) for f in fields}}

    def of_field(self, field: Any) -> Json:
        kind = field.message_type or field.enum_type
        one = self.of_type(kind) if kind else SCALARS[field.type]
        schema = {"type": "array", "items": one} if field.is_repeated else one
        return _described(schema, field.full_name)


def _enum(kind: Any) -> Json:
    names = [value.name for value in kind.values]
    texts = (_comments()[f"{kind.full_name}.{name}"] for name in names)
    lines = [f"- `{name}`: {text}" for name, text in zip(names, texts, strict=True) if text]
    return {"type": "string", "enum": names} | ({"description": "\n".join(lines)} if lines else {})


def _request(route: Route, schemas: _Schemas) -> Json:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in route.parts
    ] + [
        {"name": name, "in": "query", "schema": schemas.of_field(field)}
        for name, field in route.fields.items()
        if not route.takes_fields
    ]
    if route.takes_bytes:
        content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    elif route.body_field:
        content = {"application/json": {"schema": schemas.of_type(route.body_field.message_type)}}
    elif route.takes_fields and route.fields:
        content = {"application/json": {"schema": schemas.of_fields(route.fields.values())}}
    else:
        return {"parameters": parameters}
    body = {"required": bool(route.body_field), "content": content}
    return {"parameters": parameters, "requestBody": body}


def _responses(route: Route, schemas: _Schemas) -> Json:
    method, wrapped = route.method, route.answer_field
    success: Json = {"description": HTTPStatus(route.status).phrase}
    if method.name == "ExportCsv":
        success["content"] = {"text/csv": {"schema": {"type": "string"}}}
    elif route.status != 204:
        schema = schemas.of_type(wrapped.message_type if wrapped else method.response.DESCRIPTOR)
        success["content"] = {
            EVENTS if method.gives_stream else "application/json": {"schema": schema}
        }
    if method.gives_stream and EVENTS in success["content"]:
        success["description"] = "Server-sent events. The schema is that of each event's data."
    created = {"201": success | {"description": "Created"}} if route.verb == "PUT" else {}
    failure = {"$ref": "#/components/responses/Failure"}
    return {str(route.status): success, **created, "4XX": failure, "5XX": failure}


def _operation(route: Route, schemas: _Schemas, shared: bool) -> Json:
    method, name = route.method, route.method.name
    text = _comments()[f"{method.service}.{name}"]
    if route.verb == "PATCH":
        name, text = name.replace("Put", "Patch"), "Changes the fields that the body names."
    elif route.verb == "PUT":
        text = "Creates it, or replaces it whole."
    elif method.takes_stream:
        text = "The body is one video file. Progress comes back once it has all been sent."
    elif shared and route.parts:
        name += f"Of{route.parts[-1].title()}"
    return {
        "operationId": name,
        "summary": re.sub(r"\B([A-Z])", r" \1", name).capitalize().replace(" of ", " of a "),
        "description": f"{text} Roles: {', '.join(roles_of(method))}.".strip(),
        "tags": [method.service.rpartition(".")[2].removesuffix("Service")],
        **_request(route, schemas),
        "responses": _responses(route, schemas),
    }


@cache
def document() -> str:
    schemas, paths = _Schemas(), defaultdict[str, Json](dict)
    uses = Counter(route.method for route in routes())
    for route in routes():
        operation = _operation(route, schemas, uses[route.method] > 1)
        paths[PREFIX + route.path][route.verb.lower()] = operation
    failure = {"description": "A failure", "content": {"application/json": {"schema": FAILURE}}}
    return json.dumps(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "Penwatch",
                "version": version("penwatch"),
                "description": "Sheep welfare monitoring. Times are Unix seconds.",
            },
            "security": [{"token": []}],
            "paths": paths,
            "components": {
                "schemas": dict(sorted(schemas.items())),
                "responses": {"Failure": failure},
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        }
    )
