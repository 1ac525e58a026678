"""A data set made ready for training: decoded, scaled and split."""

import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from penwatch.inference.model import PARALLEL_CALLS
from penwatch.ingest.detector import working_size
from penwatch.training.datasets.copies import Thumbnail, find_copies
from penwatch.training.datasets.reading import Picture
from penwatch.training.datasets.split import source_of, split_pictures
from penwatch.training.example import Example
from penwatch.video.pictures import scaled


@dataclass(frozen=True)
class Item:
    example: Example
    part: str
    digest: str
    set_number: int


def load_and_split(
    pictures: Sequence[Picture], side_px: int, val_share: float, test_share: float
) -> tuple[list[Item], list[str]]:
    """Each picture is at the size at which it would be served. Notes report any leakage."""
    thumbnails: dict[int, Thumbnail] = {}

    def load(index: int) -> Example:
        example = pictures[index].load()
        thumbnails[index] = Thumbnail.of(example.pixels)
        return resized(example, working_size(*example.size, side_px))

    with ThreadPoolExecutor(PARALLEL_CALLS) as pool:
        examples = _on_disk(pool.map(load, range(len(pictures))))
    several = pictures[-1].set_number > 1
    split = split_pictures(
        [
            f"set {p.set_number}/{p.name}" if several and not source_of(p.name) else p.name
            for p in pictures
        ],
        [picture.sheet.split for picture in pictures],
        find_copies([thumbnails[index] for index in range(len(pictures))]),
        val_share,
        test_share,
    )
    rows = zip(examples, split.parts.tolist(), pictures, strict=True)
    return [Item(e, part, p.digest(), p.set_number) for e, part, p in rows], split.notes


def resized(example: Example, size: tuple[int, int]) -> Example:
    scale = np.tile(np.divide(size, example.size, dtype=np.float32), 2)
    return replace(
        example,
        pixels=scaled(example.pixels, size),
        boxes=example.boxes * scale,
        doubtful=example.doubtful * scale,
        fights=None if example.fights is None else example.fights * scale,
    )


def _on_disk(examples: Iterable[Example]) -> list[Example]:
    """The pixels move to a mapped scratch file, as ten thousand pictures outgrow a laptop."""
    with tempfile.TemporaryFile() as file:
        places = []
        for example in examples:
            places.append(
                (replace(example, pixels=np.empty(0, np.uint8)), example.pixels.shape, file.tell())
            )
            file.write(example.pixels.tobytes())
        file.flush()
        store = np.memmap(file, mode="c")
    return [replace(e, pixels=np.ndarray(shape, np.uint8, store, at)) for e, shape, at in places]
