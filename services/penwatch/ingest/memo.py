"""What ingest last heard from the registry, kept encrypted for a start with no uplink."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog
from google.protobuf.json_format import MessageToDict, ParseDict

from penwatch.errors import ConflictError, UnauthenticatedError, UnavailableError
from penwatch.sealing import Sealer
from penwatch.v1.leases_pb2 import Assignment
from penwatch.v1.tokens_pb2 import Token

MOST_TOKENS = 1000
log = structlog.get_logger()


class Memo:
    def __init__(self, path: Path, sealer: Sealer) -> None:
        self._path, self._sealer, self._lock = path, sealer, threading.Lock()
        self._kept: dict[str, Any] = {"assignments": [], "tokens": {}, "skew_s": 0, "time_s": 0}
        try:
            self._kept |= json.loads(sealer.open(path.read_bytes(), "it"))
        except FileNotFoundError:
            pass
        except ConflictError:
            log.warning("the cached settings were written with another token, and are not used")
        self.skew_s: float = self._kept["skew_s"]
        self.time_s: float = self._kept["time_s"]

    def assignments(self) -> list[Assignment]:
        return [
            ParseDict(each, Assignment(), ignore_unknown_fields=True)
            for each in self._kept["assignments"]
        ]

    def keep(self, assignments: Iterable[Assignment], skew_s: float, time_s: float) -> None:
        self.time_s = time_s
        self._save(
            assignments=[MessageToDict(each) for each in assignments], skew_s=skew_s, time_s=time_s
        )

    def token(self, secret: str, ask: Callable[[str], Token], *, cut_off: bool) -> Token:
        """While the registry cannot be asked, a token that it once vouched for still works."""
        key = hashlib.sha256(secret.encode()).hexdigest()
        known = self._kept["tokens"].get(key)
        try:
            if not (known and cut_off):
                self._keep_token(key, known := MessageToDict(ask(secret)))
        except UnauthenticatedError:
            self._keep_token(key, None)
            raise
        except UnavailableError:
            if not known:
                raise
        return ParseDict(known, Token(), ignore_unknown_fields=True)

    def _keep_token(self, key: str, token: dict[str, Any] | None) -> None:
        if (tokens := self._kept["tokens"]).get(key) != token:
            others = [pair for pair in tokens.items() if pair[0] != key][-MOST_TOKENS:]
            self._save(tokens=dict(others + [(key, token)] * bool(token)))

    def _save(self, **changes: Any) -> None:
        """On a full disk the old file stays."""
        with self._lock, suppress(OSError):
            self._kept |= changes
            partial = self._path.with_suffix(".partial")
            partial.write_bytes(self._sealer.seal(json.dumps(self._kept).encode()))
            partial.replace(self._path)
