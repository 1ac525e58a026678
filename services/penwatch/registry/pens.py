"""Changing farms and pens within a transaction."""

import math
import secrets
from collections.abc import Callable, Sequence

from google.protobuf.message import Message

from penwatch.days import DAY_S, zone_name
from penwatch.errors import ConflictError, LimitError, NotFoundError, PenwatchError
from penwatch.floor import check_floor
from penwatch.frames import MOST_ANIMALS
from penwatch.names import check_id, check_name, farm_of
from penwatch.setups import DATED, copy_fields, set_since
from penwatch.storage.store import NEW_PEN, Tables
from penwatch.v1.common_pb2 import FEEDING_AD_LIB, Feeding, Group, Pen
from penwatch.v1.registry_pb2 import Edit, Farm
from penwatch.zones import check_zones

FARM_FIELDS = ("name", "time_zone")
PEN_FIELDS = ("name", "tree", "thresholds", *DATED)
MOST_PENS, MOST_DATES, MOST_FEEDINGS, LARGEST_TREE = 500, 500, 48, 65_536
SHORTEST_SILENCE_S = 20
FOR_EVER_S = 1e11


def chosen(fields: Sequence[str], known: Sequence[str]) -> Sequence[str]:
    if unknown := set(fields) - set(known):
        raise PenwatchError(f"{min(unknown)[:60]!r} is not one of the fields {', '.join(known)}")
    return fields or known


def differing(old: Message, new: Message, fields: Sequence[str]) -> list[str]:
    return [name for name in fields if getattr(old, name) != getattr(new, name)]


def put_farm(db: Tables, given: Farm, fields: Sequence[str]) -> Edit:
    check_id(given.id, "farm")
    old = db.farms.get(given.id) if fields else db.farms.find(given.id)
    farm = Farm(id=given.id)
    farm.MergeFrom(old or Farm())
    copy_fields(given, farm, chosen(fields, FARM_FIELDS))
    farm.time_zone = zone_name(farm.time_zone)
    check_name(farm.name)
    db.farms.store(farm)
    if old and old.time_zone != farm.time_zone:
        for pen in db.pens.select("id", farm_id=farm.id, order="id"):
            db.lock_pen(pen.id)
            if (first_s := db.history(pen.id).first_s()) is not None:
                db.periods.delete(pen_id=pen.id, start_s=slice(first_s - DAY_S, None))
                _judge_again(db, pen.id, 0)
    return Edit(
        id=farm.id, created=not old, fields=differing(old, farm, FARM_FIELDS) if old else ()
    )


def put_pen(
    db: Tables,
    given: Pen,
    fields: Sequence[str],
    since_s: float,
    check_tree: Callable[[str], object],
) -> Edit:
    check_id(given.id, "pen")
    farm_id = db.farms.get(farm_of(given.id)).id
    if not (fields or db.pens.first("id", id=given.id)):
        if len(db.pens.select("id", farm_id=farm_id)) >= MOST_PENS:
            raise LimitError(f"a farm can have {MOST_PENS} pens")
        db.pen_states.put({"pen_id": given.id, "registered": True, **NEW_PEN})
    db.lock_pen(given.id)
    old, pen = db.pens.find(given.id), db.pens.find(given.id) or Pen(id=given.id)
    named = chosen(fields, PEN_FIELDS)
    copy_fields(given, pen, named)
    _check(pen, check_tree)
    # A field that was named is set since then, even if it has that value now.
    dated = [name for name in (fields or differing(old or Pen(), pen, named)) if name in DATED]
    if dated or not old:
        set_since(pen, since_s, given, dated)
    if pen != old:
        save_pen(db, pen, since_s if dated else FOR_EVER_S)
    return Edit(id=pen.id, created=not old, fields=differing(old, pen, PEN_FIELDS) if old else ())


def change_group(db: Tables, pen_id: str, group: Group, head_count: int) -> None:
    db.lock_pen(pen_id)
    pen = db.pens.get(pen_id)
    others = [each for each in pen.groups if each.since_s != group.since_s]
    copy_fields(Pen(groups=sorted([*others, group], key=lambda g: g.since_s)), pen, ["groups"])
    if head_count:
        _check(Pen(head_count=head_count), lambda _: None)
        set_since(pen, group.since_s, Pen(head_count=head_count), ["head_count"])
    save_pen(db, pen, group.since_s)


def save_pen(db: Tables, pen: Pen, changed_since_s: float) -> None:
    del pen.setups[:-MOST_DATES], pen.groups[:-MOST_DATES]
    db.pens.store(pen)
    db.cameras.update({"revision": secrets.token_hex(8)}, pen_id=pen.id)
    _judge_again(db, pen.id, changed_since_s)


def delete_pen(db: Tables, pen_id: str, *, with_history: bool) -> None:
    db.lock_pen(pen_id)
    cameras, history = (
        [row.id for row in db.cameras.select("id", pen_id=pen_id)],
        db.history(pen_id),
    )
    if not with_history and (cameras or history.first_s() is not None):
        raise ConflictError(f"{pen_id} has cameras or history; confirm that they go with it")
    history.delete(0, FOR_EVER_S)
    db.discard_evidence(pen_id=pen_id)
    for rows in (db.cameras, db.alerts, db.periods, db.changes, db.pen_states):
        rows.delete(pen_id=pen_id)
    db.pictures.delete(id=cameras)
    db.scores.delete(id=pen_id)
    db.pens.delete(id=pen_id)


def delete_farm(db: Tables, farm_id: str) -> None:
    if not db.farms.delete(id=farm_id):
        raise NotFoundError(f"there is no farm {farm_id[:200]!r}")
    if db.pens.first("id", farm_id=farm_id):
        raise ConflictError(f"{farm_id} still has pens")
    db.outbox.delete(webhook_id=[row.id for row in db.webhooks.select("id", farm_id=farm_id)])
    for rows in (db.webhooks, db.events, db.counters):
        rows.delete(farm_id=farm_id)
    for token in db.tokens.all(lock=True):
        if farm_id in token.farm_ids:
            token.farm_ids.remove(farm_id)
            token.revoked |= not token.farm_ids
            db.tokens.store(token)


def past_time(given_s: float, now_s: float) -> float:
    if not 0 <= given_s <= now_s + 60:
        raise PenwatchError("since_s must be a time that has passed")
    return given_s or math.floor(now_s)


def _judge_again(db: Tables, pen_id: str, since_s: float) -> None:
    db.history(pen_id).mark_span_changed(since_s, FOR_EVER_S)
    db.pen_states.update({"due_s": 0}, pen_id=pen_id)


def _check(pen: Pen, check_tree: Callable[[str], object]) -> None:
    check_name(pen.name)
    check_zones(pen.zones)
    if pen.HasField("floor"):
        check_floor(pen.floor)
    if len(pen.tree) > LARGEST_TREE:
        raise PenwatchError("the tree is too large; the limit is 64 KiB")
    if pen.tree:
        check_tree(pen.tree)
    if pen.head_count > MOST_ANIMALS:
        raise PenwatchError(f"a pen can have {MOST_ANIMALS} animals, not {pen.head_count}")
    if len(pen.feeding_times_s) > MOST_FEEDINGS or max(pen.feeding_times_s, default=0) >= DAY_S:
        raise PenwatchError(f"a pen can have {MOST_FEEDINGS} feeding times, each under {DAY_S} s")
    if pen.feeding not in Feeding.values() or (
        pen.feeding == FEEDING_AD_LIB and pen.feeding_times_s
    ):
        raise PenwatchError("a pen is fed at set times or ad lib, and then has no feeding_times")
    if 0 < pen.thresholds.silent_s < SHORTEST_SILENCE_S:
        raise PenwatchError(f"silent_s must be at least {SHORTEST_SILENCE_S}")
