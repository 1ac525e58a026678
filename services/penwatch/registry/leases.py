"""Sharing cameras between ingest replicas. A replica's cameras are its own while it keeps calling.

Two replicas may read one camera for a moment. That does no harm, as a second counts once.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from penwatch.caller import Caller
from penwatch.camera_status import LEASE_S
from penwatch.errors import ConflictError, ForbiddenError, PenwatchError
from penwatch.measures import BOUNDS_S
from penwatch.names import check_id, check_name
from penwatch.registry.cameras import DIALLED, PUSHED
from penwatch.sealing import Sealer
from penwatch.storage.store import Store, Tables
from penwatch.v1 import leases_pb2 as api
from penwatch.v1.registry_pb2 import CameraStatus
from penwatch.v1.tokens_pb2 import Token

CLIP_WANTED_S, USUAL_PAUSE_S, LONGEST_REASON = 120, 4, 300


class LeaseService:
    def __init__(
        self, store: Store, sealer: Sealer, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._sealer, self._clock = store, sealer, clock

    def heartbeat(self, request: api.HeartbeatRequest, caller: Caller) -> api.HeartbeatResponse:
        replica = request.replica
        check_name(replica.name)
        if not replica.name:
            raise PenwatchError("a replica needs a name")
        if replica.site:
            check_id(replica.site, "site")
        elif not caller.token.all_farms:
            raise ForbiddenError("a replica whose token holds only some farms must name its site")
        me = f"{caller.token.id}/{replica.name}"
        ours: dict[str, Any] = {"site": replica.site, "farm_id": caller.farms}
        with self._store.writing() as db:
            now_s = self._clock()
            if request.leaving:
                db.cameras.update({"owner": ""}, owner=me)
            else:
                _take_share(db, me, ours, caller.token, now_s)
            rows = [
                *db.cameras.select(owner=me, source=DIALLED, order="id", **ours),
                *db.cameras.select(source=PUSHED, order="id", **ours),
            ]
            replica.seen_s, replica.cameras = now_s, sum(row.owner == me for row in rows)
            scope, ids = _scope(caller.token), [row.id for row in rows]
            _vet(replica.measures, set(ids), caller.token)
            db.replicas.store(
                replica, id=me, token=scope, seen_s=now_s - 2 * LEASE_S * request.leaving
            )
            for row in rows:
                # A status about the old address must not answer a test of the new one.
                current = request.revisions.get(row.id, row.revision) == row.revision
                if current and row.id in request.statuses:
                    _report(db, row, request.statuses[row.id], replica)
            wanted = db.evidence.select(
                "id wanted", wanted=ids, stored_s=slice(now_s - CLIP_WANTED_S, None)
            )
            return api.HeartbeatResponse(
                camera_ids=ids,
                assignments=[
                    self._assignment(db, r)
                    for r in rows
                    if request.revisions.get(r.id) != r.revision
                ],
                watched_ids=[row.id for row in rows if row.watched_until_s > now_s],
                wanted_clips=dict(map(tuple, wanted)),
                time_s=self._clock(),
            )

    def list_replicas(self, _: api.ListReplicasRequest, caller: Caller) -> api.ListReplicasResponse:
        with self._store.reading() as db:
            rows = db.replicas.select(order="site id")
            scopes = (Token.FromString(row.token) for row in rows)
            response = api.ListReplicasResponse(
                replicas=[
                    db.replicas.parsed(r)
                    for r, s in zip(rows, scopes, strict=True)
                    if caller.covers(s)
                ]
            )
        for replica in response.replicas:
            replica.ClearField("measures")
        return response

    def _assignment(self, db: Tables, row: Any) -> api.Assignment:
        assignment = api.Assignment(
            camera=db.cameras.parsed(row), pen=db.pens.get(row.pen_id), revision=row.revision
        )
        try:
            if row.sealed:
                assignment.camera.password = self._sealer.open(row.sealed, "its password").decode()
        except ConflictError as error:
            assignment.fault = f"{error}; set it again"
        return assignment


def _scope(token: Token) -> bytes:
    return Token(farm_ids=token.farm_ids, all_farms=token.all_farms).SerializeToString()


def _vet(measures: api.Measures, camera_ids: set[str], token: Token) -> None:
    """Only the known stages and the replica's own cameras are kept."""
    for name, timing in list(measures.timings.items()):
        if name not in BOUNDS_S or len(timing.counts) != len(BOUNDS_S[name]) + 1:
            del measures.timings[name]
    for camera_id in set(measures.sightings) - camera_ids:
        del measures.sightings[camera_id]
    measures.token_expires_s = token.expires_s


def _take_share(db: Tables, me: str, ours: dict[str, Any], token: Token, now_s: float) -> None:
    """First cameras that have no living owner, then some from whoever has the most."""
    before = db.replicas.first("seen_s", id=me)
    # After an outage of the registry itself, the others get one more beat to show that they live.
    as_of_s = min(now_s, before.seen_s + USUAL_PAUSE_S) if before else now_s
    alive = db.replicas.select("id token", site=ours["site"], seen_s=slice(as_of_s - LEASE_S, None))
    held = db.cameras.totals("owner", source=DIALLED, **ours)
    peers = {row.id for row in alive if row.token == _scope(token)} | {me}
    counts = {owner: held.get(owner, 0) for owner in {row.id for row in alive} | {me}}

    def take(owners: list[str], count: int) -> int:
        where = {"owner": owners, "source": DIALLED, **ours}
        ids = [row.id for row in db.cameras.select("id", order="id", limit=count, **where)]
        return db.cameras.update({"owner": me}, id=ids, **where)

    room = math.ceil(sum(held.values()) / len(peers)) - counts[me]
    if room > 0 and (free := [owner for owner in held if owner not in counts]):
        counts[me] += take(free, room)
    while counts[richest := max(counts, key=counts.__getitem__)] > counts[me] + 1 and take(
        [richest], 1
    ):
        counts[richest] -= 1
        counts[me] += 1


def _report(db: Tables, row: Any, status: CameraStatus, replica: api.Replica) -> None:
    old = CameraStatus.FromString(row.status)
    # A pusher has moved on. Two replicas' counters in turn would look like a flood of frames.
    if (
        row.source == PUSHED
        and old.replica != replica.name
        and status.last_frame_s < old.last_frame_s
    ):
        return
    for name in ("last_frame_s", "last_usable_s"):
        given_s = getattr(status, name)
        setattr(
            status,
            name,
            max(getattr(old, name), min(given_s, replica.seen_s) if given_s > 0 else 0),
        )
    status.reason = "".join(filter(str.isprintable, status.reason[:LONGEST_REASON]))
    status.replica, status.reported_s = replica.name, replica.seen_s
    db.cameras.update({"status": status.SerializeToString()}, id=row.id)
