"""Compiled graphs, kept on disk, as compiling takes as long as analysing twenty seconds of video.

OpenVINO's own cache loads a damaged file without complaint. Entries here have ZIP's checksum.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

MOST_ENTRIES = 16


class CompiledCache:
    """Of one graph. It is only a saving, so a folder that cannot be used is no error."""

    def __init__(self, graph: Path) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self._folder, self._name = Path(home, "penwatch"), _digest(graph.read_bytes())

    def has_any(self) -> bool:
        with suppress(OSError):
            return any(self._folder.glob(f"{self._name}-*"))
        return False

    def get(self, key: str) -> bytes | None:
        with suppress(OSError, BadZipFile, KeyError, EOFError), ZipFile(self._path(key)) as entry:
            return entry.read("compiled")
        return None

    def put(self, key: str, compiled: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with ZipFile(self._path(key), "w") as entry:
                entry.writestr("compiled", compiled)
            for old in sorted(self._folder.glob("*.zip"), key=os.path.getmtime)[:-MOST_ENTRIES]:
                old.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{self._name}-{_digest(key.encode())}.zip"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
