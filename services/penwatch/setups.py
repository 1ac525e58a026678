"""What a registered pen was like at any time."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from google.protobuf.field_mask_pb2 import FieldMask
from google.protobuf.message import Message

from penwatch.v1.common_pb2 import Group, Pen, Setup

DATED = ("head_count", "feeding", "feeding_times_s", "zones", "floor")


def copy_fields(source: Message, target: Message, fields: Sequence[str]) -> None:
    FieldMask(paths=fields).MergeMessage(source, target, True, True)
    for name in fields:
        if source.DESCRIPTOR.fields_by_name[name].has_presence and not source.HasField(name):
            target.ClearField(name)


def _in_force(entries: Sequence[Setup] | Sequence[Group], time_s: float) -> int:
    return bisect_right(entries, time_s, key=lambda entry: entry.since_s) - 1


def setup_at(pen: Pen, time_s: float) -> Pen:
    return pen.setups[max(_in_force(pen.setups, time_s), 0)].pen


def group_at(pen: Pen, time_s: float) -> Group:
    at = _in_force(pen.groups, time_s)
    return pen.groups[at] if at >= 0 else Group()


def mean_head_count(pen: Pen, start_s: float, end_s: float) -> float:
    """Over the time for which it is known. An empty pen counts as none."""
    changes = (entry.since_s for entries in (pen.setups, pen.groups) for entry in entries)
    borders = sorted({start_s, end_s, *(s for s in changes if start_s < s < end_s)})
    animal_s = known_s = 0.0
    for first, after in pairwise(borders):
        empty, count = group_at(pen, first).empty, setup_at(pen, first).head_count
        animal_s += (after - first) * count * (not empty)
        known_s += (after - first) * (empty or count > 0)
    return animal_s / known_s if known_s else 0


def set_since(pen: Pen, since_s: float, values: Pen, fields: Sequence[str]) -> None:
    """Those fields take these values from that time on. The others keep their own dates."""
    before = [setup for setup in pen.setups if setup.since_s < since_s]
    after = [
        Setup(
            since_s=since_s if pen.setups else 0,
            pen=setup_at(pen, since_s) if pen.setups else Pen(),
        )
    ]
    after += [Setup(since_s=s.since_s, pen=s.pen) for s in pen.setups if s.since_s > since_s]
    for setup in after:
        copy_fields(values, setup.pen, fields)
    every = before + after
    kept = [every[0], *(new for old, new in pairwise(every) if new.pen != old.pen)]
    copy_fields(Pen(setups=kept), pen, ["setups"])
    copy_fields(kept[-1].pen, pen, DATED)
