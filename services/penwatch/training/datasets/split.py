"""Dividing pictures into train, val and test, so that no video and no copy is on two sides."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from penwatch.errors import PenwatchError
from penwatch.training.classes import kind_of
from penwatch.training.datasets.folder import split_named_in

MOST_GIVEN_UP = 0.25
_ROBOFLOW_ENDING = re.compile(r"(_(jpe?g|png|bmp|webp))?\.rf\.[0-9a-z]+$", re.IGNORECASE)
_COPY_ENDING = re.compile(
    r"([ _-]+([hv]?flip|mirror|reflect|rot|blur|aug|copy)(ped|ed|ion|ated?|ation|mented)?"
    r"([ _-]?(\d+|[xyhv]{1,2}))?)+$",
    re.IGNORECASE,
)
_FRAME_NUMBER = re.compile(r"(.*?)(?:[ _.-]*frame[ _.-]*|[ _.-]+|^)\d+", re.IGNORECASE)
_NO_SOURCE = {"img", "image", "images", "jpegimages", "dsc", "photo", "pic", "picture", "default"}


@dataclass(frozen=True)
class Split:
    """For each picture train, val, test, or "" if it is left out. `notes` report any leakage."""

    parts: NDArray[np.str_]
    notes: list[str]


def original_of(name: str) -> str:
    """The path less its ending, the marks of a copy, and folders that only name a split."""
    path = PurePosixPath(name)
    folders = [p for p in path.parts[:-1] if not split_named_in([p]) and _is_telling(p)]
    return "/".join([*folders, _COPY_ENDING.sub("", _ROBOFLOW_ENDING.sub("", path.stem))])


def source_of(name: str) -> str | None:
    """The video: the name before a frame number, or the folder of files that are only numbered."""
    folder, _, stem = original_of(name).rpartition("/")
    if not (match := _FRAME_NUMBER.fullmatch(stem)):
        return None
    return "/".join(filter(None, [folder, match[1] if _is_telling(match[1]) else ""])) or None


def _is_telling(word: str) -> bool:
    return word.casefold() not in _NO_SOURCE and kind_of(word, {}) is None


def split_pictures(
    names: Sequence[str],
    declared: Sequence[str | None],
    copies: Collection[tuple[int, int]],
    val_share: float,
    test_share: float = 0,
) -> Split:
    """A picture that the set declares as val or test is never trained on."""
    parts, notes = np.array([part or "train" for part in declared], "<U5"), []
    twins = _twins(names, copies)
    sources = [source_of(name) for name in names]
    groups, by_source = _groups(sources, list(enumerate(twins.tolist()))), True
    if len(set(groups[parts == "train"])) < 2 and not _is_clean(parts, groups):
        groups, by_source = twins, False
        if any(sources):
            notes.append(
                "Leakage: the pictures come from one video, or from videos that look the same, so"
                " the scores will flatter. Label another day's video too."
            )

    trained = parts == "train"
    for part in ("val", "test"):
        held = parts == part
        if (leaked := held & np.isin(groups, groups[trained])).any():
            copied = (held & np.isin(twins, twins[trained])).sum()
            # The test pictures are the set's own yardstick, so they stay whole if training can pay.
            culprits = trained & np.isin(groups, groups[leaked])
            if part == "val":
                parts[leaked], remedy = "", "They are not scored as val."
            elif culprits.sum() <= MOST_GIVEN_UP * trained.sum():
                parts[culprits], remedy = "", f"Training leaves out {culprits.sum()} for that."
            else:
                remedy = "Scores on the test pictures will flatter."
            notes.append(
                f"Leakage: of {held.sum()} {part} pictures, {copied} are copies of training"
                f" pictures, and {leaked.sum() - copied} more share their video. {remedy}"
            )
    pool = (parts == "train").sum()
    for part, share in (("test", test_share), ("val", val_share)):
        if share and 2 * (parts == part).sum() < max(declared.count(part), 1):
            chosen = _choose(
                groups[parts == "train"], share * pool, names, by_source and any(sources)
            )
            parts[np.isin(groups, chosen) & (parts != "test")] = part
    if not ((parts == "train").any() and (parts == "val").any()):
        raise PenwatchError(
            "training needs a picture to learn from and a different one to check on, and these"
            f" {len(names)} are too few, copies of one, or all marked val or test"
        )
    return Split(parts, notes)


def _twins(names: Sequence[str], copies: Collection[tuple[int, int]]) -> NDArray[np.int64]:
    """Any folder can have its own 0001.jpg, so only Roboflow's names mark copies across folders."""
    beside = _groups(
        [f"{PurePosixPath(name).parent}/{original_of(name)}" for name in names], copies
    )
    exported = [original_of(name) if ".rf." in name else None for name in names]
    return _groups(exported, list(enumerate(beside.tolist())))


def _is_clean(parts: NDArray[np.str_], groups: NDArray[np.int64]) -> bool:
    return bool(
        (parts == "val").any() and not {*groups[parts == "val"]} & {*groups[parts == "train"]}
    )


def _groups(keys: Sequence[str | None], links: Collection[tuple[int, int]]) -> NDArray[np.int64]:
    """For each picture, the first of those that share a key with it or are linked to it."""
    sets, first = DisjointSet(range(len(keys))), dict[str, int]()
    for index, key in enumerate(keys):
        if key:
            sets.merge(index, first.setdefault(key, index))
    for link in links:
        sets.merge(*link)
    leaders: dict[int, int] = {}
    return np.array([leaders.setdefault(sets[i], i) for i in range(len(keys))], np.int64)


def _choose(
    groups: NDArray[np.int64], wanted: float, names: Sequence[str], shuffle: bool
) -> list[int]:
    """Whole groups of about `wanted` pictures, never all of them.

    Numbered pictures of no known source may be neighbouring frames, so the last ones are taken.
    """
    sizes = Counter(groups.tolist())
    numbered = all(_FRAME_NUMBER.fullmatch(original_of(names[g]).rpartition("/")[2]) for g in sizes)

    def rank(group: int) -> tuple[int, str]:
        original = original_of(names[group])
        return zlib.crc32(original.encode()) if shuffle or not numbered else len(original), original

    chosen, count = [], 0
    for group in sorted(sizes, key=rank, reverse=True):
        if abs(count + sizes[group] - wanted) < abs(count - wanted):
            chosen.append(group)
            count += sizes[group]
    return chosen or sorted(sizes, key=sizes.__getitem__)[: len(sizes) > 1]
