"""The bytes of snapshots and clips, in a folder or an S3 bucket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from penwatch.addresses import is_loopback
from penwatch.errors import PenwatchError, UnavailableError


def s3_endpoint() -> str:
    return os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")


class Files:
    """A bucket's endpoint, region and keys come from the usual AWS_ variables."""

    def __init__(self, place: Path | str, *, plaintext: bool = False) -> None:
        self._store: LocalStore | S3Store
        if isinstance(place, str) and place.startswith("file:///"):
            place = Path(unquote(place.removeprefix("file://")))
        if isinstance(place, Path):
            place.mkdir(parents=True, exist_ok=True)
            self._store = LocalStore(place, automatic_cleanup=False)
            return
        endpoint = urlsplit(s3_endpoint())
        if not place.startswith("s3://"):
            raise PenwatchError(
                f"evidence must have the form s3://BUCKET/PREFIX or file:///FOLDER, not {place!r}"
            )
        if endpoint.scheme == "http" and not (plaintext or is_loopback(endpoint.hostname or "")):
            raise PenwatchError("the S3 endpoint must be https, unless you ask for --plaintext")
        with _explained():
            self._store = S3Store.from_url(
                place,
                client_options={"allow_http": endpoint.scheme == "http"},
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
            )

    def put(self, name: str, data: bytes) -> None:
        with _explained():
            self._store.put(name, data, use_multipart=False)

    def get(self, name: str) -> bytes:
        """Empty when there is none."""
        with _explained(), suppress(FileNotFoundError):
            return bytes(self._store.get(name).bytes())
        return b""

    def delete(self, name: str) -> None:
        with _explained(), suppress(FileNotFoundError):
            self._store.delete(name)

    def names(self) -> Iterator[str]:
        with _explained():
            for chunk in self._store.list():
                yield from (entry["path"] for entry in chunk)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise UnavailableError(f"the evidence store failed: {reason}") from error
