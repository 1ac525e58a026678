"""Protobuf messages to and from what HTTP carries."""

import json
from typing import Any

from fastapi import HTTPException, Request
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message
from starlette.requests import ClientDisconnect

from penwatch.errors import PenwatchError


def as_json(message: Message) -> str:
    fields = MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise PenwatchError(f"the body is not JSON: {error}") from None
    if not isinstance(found, dict):
        raise PenwatchError("the body must be a JSON object")
    return found


def fill(message: Message, fields: dict[str, Any]) -> None:
    try:
        ParseDict(fields, message)
    except (ParseError, OverflowError) as error:
        raise PenwatchError(" ".join(str(error).split())[:500]) from None


async def body_of(request: Request, most_bytes: int) -> bytes:
    too_large = HTTPException(413, f"a body can have {most_bytes // 1024} KiB")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise too_large
    except ClientDisconnect:
        raise PenwatchError("the body was cut off") from None
    return bytes(body)
