"""Live pictures and streams. They are read from the database, so no reader can slow a camera."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from cachetools import TTLCache, cached

from penwatch.caller import Caller
from penwatch.errors import NotFoundError
from penwatch.names import pen_of
from penwatch.storage.records import page_position, page_size, page_token
from penwatch.storage.scopes import visible
from penwatch.storage.store import Store, Tables
from penwatch.v1 import live_pb2 as api
from penwatch.v1.alerts_pb2 import Notice
from penwatch.v1.common_pb2 import ALERT_KIND_CAMERA_MOVED, Episode, Picture
from penwatch.v1.history_pb2 import PenEpisode, PenScore
from penwatch.video.stills import decode_still
from penwatch.welfare.alerts import rules
from penwatch.welfare.alerts.incidents import Incidents
from penwatch.welfare.checks import Checks, check_picture
from penwatch.welfare.events import EPISODES, NOTICES, Events
from penwatch.welfare.exhibits import Exhibits
from penwatch.welfare.links import Links
from penwatch.welfare.standings import standings
from penwatch.welfare.view_shift import compare_view

FRESH_S, LONGEST_WAIT_S, WATCHED_S, POLL_S = 4, 5, 30, 0.2
# A view must differ in so many checks in a row, which a passing tractor does not bring about.
CHECK_EVERY_S, STRIKES = 45, 4
# An episode is recorded some seconds behind the picture.
FIGHT_SHOWN_S = 6


class LiveService:
    def __init__(
        self, store: Store, links: Links, checks: Checks, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._links, self._checks, self._clock = store, links, checks, clock
        self._events = Events(store)
        self._tracks = cached(TTLCache(10_000, POLL_S), lock=threading.Lock())(self._read_tracks)

    def list_standings(
        self, request: api.ListStandingsRequest, caller: Caller
    ) -> api.ListStandingsResponse:
        start = max(page_position(request.page_token, [int])[0], 0) if request.page_token else 0
        end = start + page_size(request)
        with self._store.reading() as db:
            found = standings(db, visible(db, request.parent_id, caller), self._clock())
            response = api.ListStandingsResponse(
                standings=found[start:end], next_page_token=page_token([end]) * (end < len(found))
            )
            gravest = (each.alerts[0] for each in response.standings if each.alerts)
            self._links.fill_alerts(db, gravest, caller.token.id)
        return response

    def get_picture(self, request: api.GetPictureRequest, caller: Caller) -> api.GetPictureResponse:
        camera_id, now_s, asked_s = request.camera_id, self._clock(), time.monotonic()
        with self._store.reading() as db:
            watched_until_s = db.cameras.row(camera_id).watched_until_s
        if not request.any_age and watched_until_s < now_s + WATCHED_S / 2:
            with self._store.writing() as db:
                db.cameras.update({"watched_until_s": now_s + WATCHED_S}, id=camera_id)
        while True:
            with self._store.reading() as db:
                row = db.pictures.first("time_s body", id=camera_id)
            if (
                request.any_age
                or (row and row.time_s > now_s - FRESH_S)
                or time.monotonic() - asked_s > LONGEST_WAIT_S
            ):
                break
            caller.check()
            time.sleep(POLL_S)
        if not row:
            raise NotFoundError(f"{camera_id} has given no picture yet")
        with self._store.reading() as db:
            return _explained(db, Picture.FromString(row.body))

    def put_picture(self, request: api.PutPictureRequest) -> api.PutPictureResponse:
        picture, now_s = request.picture, self._clock()
        check_picture(picture)
        self._checks.check_times([picture.time_s], now_s)
        with self._store.writing() as db:
            db.lock_pen(pen_of(picture.camera_id))
            db.cameras.row(picture.camera_id)
            db.pictures.add(
                id=picture.camera_id, time_s=0, checked_s=0, strikes=0, body=b"", view=b""
            )
            latest = {"time_s": picture.time_s, "body": picture.SerializeToString()}
            if db.pictures.update(latest, id=picture.camera_id, time_s=slice(None, picture.time_s)):
                due = db.pictures.first(
                    "view strikes",
                    id=picture.camera_id,
                    checked_s=slice(None, picture.time_s - CHECK_EVERY_S),
                )
                if due and picture.HasField("frame"):
                    self._check_view(db, picture, due, now_s)
        return api.PutPictureResponse()

    def watch_tracks(
        self, request: api.WatchTracksRequest, caller: Caller
    ) -> Iterator[api.WatchTracksResponse]:
        sent = b""
        while True:
            caller.check()
            if (live := self._tracks(request.pen_id)) != sent:
                yield api.WatchTracksResponse.FromString(sent := live)
            time.sleep(POLL_S)

    def watch_episodes(
        self, request: api.WatchEpisodesRequest, caller: Caller
    ) -> Iterator[api.WatchEpisodesResponse]:
        parent_id = request.parent_id
        for cursor, row in self._events.follow(parent_id, EPISODES, request.cursor, caller):
            if not row:
                yield api.WatchEpisodesResponse(cursor=cursor)
            elif parent_id in (row.farm_id, row.pen_id):
                episode = PenEpisode.FromString(row.body)
                with self._store.reading() as db:
                    self._links.fill(db, (episode.snapshot, episode.clip), caller.token.id)
                yield api.WatchEpisodesResponse(cursor=cursor, episode=episode)

    def watch_alerts(
        self, request: api.WatchAlertsRequest, caller: Caller
    ) -> Iterator[api.WatchAlertsResponse]:
        parent_id = request.parent_id
        for cursor, row in self._events.follow(parent_id, NOTICES, request.cursor, caller):
            if not row:
                yield api.WatchAlertsResponse(cursor=cursor)
                continue
            notice = Notice.FromString(row.body)
            if ours := [
                alert for alert in notice.alerts if parent_id in (row.farm_id, alert.pen_id)
            ]:
                notice = Notice(
                    id=notice.id,
                    farm_id=notice.farm_id,
                    change=notice.change,
                    alerts=ours,
                    more=notice.more,
                )
                with self._store.reading() as db:
                    self._links.fill_alerts(db, notice.alerts, caller.token.id)
                yield api.WatchAlertsResponse(cursor=cursor, notice=notice)

    def _read_tracks(self, pen_id: str) -> bytes:
        with self._store.reading() as db:
            if not (state := db.pen_states.first("live", pen_id=pen_id, registered=True)):
                raise NotFoundError(f"there is no pen {pen_id[:200]!r}")
        return state.live

    def _check_view(self, db: Tables, picture: Picture, before: Any, now_s: float) -> None:
        camera_id, still = picture.camera_id, decode_still(picture.jpeg)
        differs, view = compare_view(before.view, still.rgb(still.size), picture)
        strikes = (before.strikes + 1) * differs
        db.pictures.update(
            {"view": view, "strikes": strikes, "checked_s": picture.time_s}, id=camera_id
        )
        if max(strikes, before.strikes) >= STRIKES:
            incidents = Incidents(db, db.pens.get(pen_of(camera_id)), now_s)
            if differs:
                finding = rules.moved(db.cameras.get(camera_id).name or camera_id, picture.time_s)
                incidents.report(finding, camera_id, (), Exhibits(self._store.files))
                return
            for alert in incidents.unresolved(ALERT_KIND_CAMERA_MOVED):
                if alert.camera_id == camera_id:
                    incidents.resolve(alert)


def _explained(db: Tables, picture: Picture) -> api.GetPictureResponse:
    """Track ids hold only within a run, which is that of the pen's newest frame."""
    pen_id, response = pen_of(picture.camera_id), api.GetPictureResponse(picture=picture)
    state = db.pen_states.first("live", pen_id=pen_id)
    run = api.WatchTracksResponse.FromString(state.live if state else b"").run
    if run.camera_id == picture.camera_id:
        judged, tracks = db.scores.find(pen_id) or PenScore(), set(picture.frame.track_ids)
        response.animals.extend(
            each for each in judged.animals if each.run_id == run.id and each.track_id in tracks
        )
        lately = Episode(start_s=picture.time_s - FIGHT_SHOWN_S, end_s=picture.time_s)
        response.fights.extend(
            fight for run_id, fight in db.history(pen_id).overlapping(lately) if run_id == run.id
        )
    return response
