"""What DINOv2 and DETR add to the corpus. It is stored, so that training needs no download."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.training.example import Example
from penwatch.training.starter import activity_labels
from penwatch.training.starter.crowds import Cutout
from penwatch.training.starter.cutouts import find_masks, surroundings, whole_sheep
from penwatch.training.starter.others import box_others

# Examples, and the cut-outs of some of their boxes, each with its picture's name.
Taught = tuple[list[Example], list[tuple[str, Cutout]]]


def taught_sheep(examples: list[Example], path: Path) -> Taught:
    """The examples gain activities."""
    if not path.exists():
        features = activity_labels.embed(activity_labels.cut_crops(examples))
        spread = activity_labels.spread_labels(examples, features, activity_labels.read_labels())
        activities = np.concatenate([example.activities for example in spread])
        _store(path, find_masks(spread, whole_sheep), activities=activities)
    stored = np.load(path)
    rows = np.split(stored["activities"], np.cumsum([len(e.boxes) for e in examples])[:-1])
    examples = [replace(e, activities=a) for e, a in zip(examples, rows, strict=True)]
    return examples, _cutouts(examples, stored, is_sheep=True)


def taught_others(sheep_free: list[Example], path: Path) -> Taught:
    """The examples gain the boxes of what is no sheep."""
    if not path.exists():
        boxed = box_others(sheep_free)
        masks = find_masks(boxed, lambda example: range(len(example.boxes)))
        names = np.array([example.name for example in boxed for _ in example.boxes])
        _store(path, masks, pictures=names, boxes=np.concatenate([e.boxes for e in boxed]))
    stored = np.load(path)
    examples = [
        replace(example, boxes=boxes, activities=np.zeros((len(boxes), 3), np.float32))
        for example in sheep_free
        if len(boxes := stored["boxes"][stored["pictures"] == example.name])
    ]
    return examples, _cutouts(examples, stored, is_sheep=False)


def _store(path: Path, masks: Mapping[tuple[str, int], NDArray[np.bool_]], **more: Any) -> None:
    names, indexes = zip(*masks, strict=True)
    np.savez_compressed(
        path, mask_pictures=names, mask_boxes=indexes, masks=list(masks.values()), **more
    )


def _cutouts(examples: list[Example], stored: Any, *, is_sheep: bool) -> list[tuple[str, Cutout]]:
    named = {example.name: example for example in examples}
    rows = zip(stored["mask_pictures"], stored["mask_boxes"], stored["masks"], strict=True)
    return [
        (name, Cutout(surroundings(named[name], i), mask, named[name].activities[i], is_sheep))
        for name, i, mask in rows
    ]
