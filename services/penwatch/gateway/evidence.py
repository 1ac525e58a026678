"""Evidence links. The welfare service checks each one, so the gateway holds no key."""

import hashlib
import tempfile
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from penwatch.runtime.switchboard import Switchboard
from penwatch.v1.evidence_pb2 import ReadEvidenceRequest


class Ranged(FileResponse):
    """Starlette answers Range requests only from a file."""

    def __init__(self, name: str, data: bytes, caching: str = "no-cache") -> None:
        self._file = tempfile.NamedTemporaryFile(prefix="penwatch-", buffering=0)  # noqa: SIM115
        self._file.write(data)
        headers = {
            "ETag": f'"{hashlib.sha256(data).hexdigest()[:32]}"',
            "Cache-Control": f"private, {caching}",
        }
        super().__init__(
            self._file.name, headers=headers, filename=name, content_disposition_type="inline"
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file:
            await super().__call__(scope, receive, send)


def evidence_routes(board: Switchboard) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.api_route("/evidence/{evidence_id:path}", methods=["GET", "HEAD"])
    def evidence(evidence_id: str, key: str = "") -> FileResponse:
        data = board.call(ReadEvidenceRequest(evidence_id=evidence_id, key=key)).data
        return Ranged(Path(evidence_id).name, data)

    return router
