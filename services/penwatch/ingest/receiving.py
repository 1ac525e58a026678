"""Taking in the files of a recording that is sent as a stream."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from penwatch.days import DAY_S
from penwatch.errors import LimitError, PenwatchError
from penwatch.video.recording import Segment

MOST_BYTES, MOST_FILES, LONGEST_S = 32 * 2**30, 20_000, 400 * DAY_S


def check_size(size_bytes: int) -> None:
    if size_bytes > MOST_BYTES:
        raise LimitError("the upload is larger than the limit of 32 GiB")


def check_offsets(segments: Sequence[Segment]) -> None:
    if not all(0 <= (segment.offset_s or 0) <= LONGEST_S for segment in segments):
        raise PenwatchError("the files of one recording must start within 400 days of the first")


def receive(requests: Iterable[Any], folder: Path) -> tuple[Any, list[Segment]]:
    """The options, if any came, and the files, stored under names of our own."""
    options, received, segments = None, 0, list[Segment]()
    for request in requests:
        if request.HasField("options"):
            options = request.options
            continue
        if request.HasField("segment"):
            offset_s = request.segment.offset_s if request.segment.HasField("offset_s") else None
            segments.append(
                Segment(folder / str(len(segments)), request.segment.name[:255], offset_s)
            )
        if not segments:
            raise PenwatchError("data came before any segment")
        if len(segments) > MOST_FILES:
            raise LimitError(f"an upload can have {MOST_FILES} files")
        check_size(received := received + len(request.data))
        try:
            with segments[-1].path.open("ab") as file:
                file.write(request.data)
        except OSError as error:
            raise LimitError(f"the server cannot keep the upload: {error.strerror}") from error
    if not segments:
        raise PenwatchError("no segment was sent")
    return options, segments
