"""Output that appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from penwatch.errors import PenwatchError


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` if the block ends well."""
    if folder.exists() and not folder.is_dir():
        raise PenwatchError(f"{folder} is a file, and the output needs a folder")
    # Renaming is atomic only within one file system, so stay as near as something exists.
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".penwatch-", dir=nearest) as name:
        yield Path(name)
        moves = {
            path: folder / path.relative_to(name)
            for path in Path(name).rglob("*")
            if path.is_file()
        }
        for target in moves.values():
            if target.is_dir():
                raise PenwatchError(
                    f"{target} is a folder, and the output needs that name for a file"
                )
            target.parent.mkdir(parents=True, exist_ok=True)
        for path, target in moves.items():
            path.replace(target)
