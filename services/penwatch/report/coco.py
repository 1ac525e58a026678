"""Detections in still pictures, as one COCO file."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from penwatch.activity import ACTIVITIES, UNKNOWN, main_states
from penwatch.boxes import sizes
from penwatch.ingest.detector import Detections


def coco_document(pictures: Iterable[tuple[str, tuple[int, int], Detections]]) -> dict[str, Any]:
    """From (file name, width and height, detections). The category is the activity, or sheep."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, (name, (width, height), found) in enumerate(pictures, 1):
        fights = np.c_[found.fight_boxes[:, :2], sizes(found.fight_boxes)].round(1).tolist()
        images.append(
            {
                "id": image_id,
                "file_name": name,
                "width": width,
                "height": height,
                "aggression_boxes": fights,
            }
        )
        rectangles = np.c_[found.boxes[:, :2], sizes(found.boxes)].round(1).tolist()
        states = main_states(found.activities).tolist()
        for rectangle, score, state, activities in zip(
            rectangles, found.scores.tolist(), states, found.activities, strict=True
        ):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": state + 1,
                    "bbox": rectangle,
                    "area": round(rectangle[2] * rectangle[3], 1),
                    "iscrowd": 0,
                    "score": round(score, 4),
                    "activity_score": round(float(activities.max()), 4),
                }
            )
    names = ACTIVITIES + ("sheep",) * any(a["category_id"] > UNKNOWN for a in annotations)
    categories = [
        {"id": i, "name": name, "supercategory": "sheep"} for i, name in enumerate(names, 1)
    ]
    return {"images": images, "categories": categories, "annotations": annotations}
