"""Snapshots, as files in a folder."""

import hashlib
import json
from pathlib import Path


class Evidence:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def put(self, key: tuple[str, ...], jpeg: bytes) -> None:
        partial = self._path(key).with_suffix(".partial")
        partial.write_bytes(jpeg)
        partial.replace(self._path(key))

    def get(self, key: tuple[str, ...]) -> bytes:
        """Empty when there is none."""
        path = self._path(key)
        return path.read_bytes() if path.exists() else b""

    def _path(self, key: tuple[str, ...]) -> Path:
        """Ids come from callers, so they are hashed and never used as names."""
        return self._folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]}.jpg"
