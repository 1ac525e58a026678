"""The whole fleet as Prometheus metrics, read from the database at each scrape.

Heartbeats bring them there, so a farm that cannot be scraped is seen like any other, and what is
removed has no series. Every registry replica gives the same figures: take `max`, never `sum`.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import structlog

from penwatch.camera_status import LEASE_S, current_status
from penwatch.errors import UnavailableError
from penwatch.measures import BOUNDS_S, CAPTURE_TO_RECORD, STAGES
from penwatch.names import farm_of, word_of
from penwatch.setups import group_at
from penwatch.storage.store import Store, Tables
from penwatch.v1.alerts_pb2 import ALERT_STATE_ACKNOWLEDGED, ALERT_STATE_OPEN, Alert
from penwatch.v1.common_pb2 import AlertKind, Pen
from penwatch.v1.leases_pb2 import Replica, Sightings, Timing
from penwatch.v1.registry_pb2 import Camera, CameraStatus
from penwatch.v1.tokens_pb2 import Token

# A farm chooses its replicas' names, and must not be able to make series without end.
MOST_REPLICAS_AT_A_SITE = 32
FAMILIES = {
    "database_up": ("gauge", "Whether the database answered. If not, the rest is missing."),
    "camera_state": ("gauge", "1, with the camera's state as a label."),
    "camera_frames_decoded_total": ("counter", "Frames that came and were decoded."),
    "camera_frames_analysed_total": ("counter", "Frames that were analysed."),
    "camera_frames_dropped_total": (
        "counter",
        "Frames that were due to be analysed, and were not.",
    ),
    "camera_frames_tracked_total": ("counter", "Frames that went on to tracking."),
    "camera_detection_confidence": ("summary", "The detector's scores for tracked animals."),
    "camera_expected_animals": ("gauge", "How many animals the pen is said to hold."),
    "camera_last_frame_timestamp_seconds": ("gauge", "When the newest frame came."),
    "camera_last_recorded_timestamp_seconds": ("gauge", "The end of the pen's stored history."),
    "stage_duration_seconds": ("histogram", "A stage's calls that worked, as ingest timed them."),
    "stage_failures_total": ("counter", "A stage's calls that failed."),
    "capture_to_record_seconds": ("histogram", "From a frame's arrival until it was stored."),
    "spool_bytes": ("gauge", "What waits in the spool."),
    "spool_limit_bytes": ("gauge", "The most that the spool keeps."),
    "spool_age_seconds": ("gauge", "How long the spool's oldest item has waited."),
    "spool_set_aside_seconds": ("gauge", "Camera-seconds that were refused, or cannot be dated."),
    "spool_lost_seconds_total": ("counter", "Camera-seconds that the spool gave up."),
    "spool_lost_evidence_total": ("counter", "Snapshots and clips that the spool gave up."),
    "ingest_last_heartbeat_timestamp_seconds": ("gauge", "When the replica was last heard."),
    "ingest_clock_skew_seconds": ("gauge", "The replica's clock less the registry's."),
    "ingest_credential_expiry_timestamp_seconds": ("gauge", "When a farm's credential expires."),
    "alerts_unresolved": ("gauge", "Welfare and camera alerts that are open or acknowledged."),
    "webhook_backlog_messages": ("gauge", "Messages that wait for the farm's webhooks."),
    "webhook_backlog_age_seconds": ("gauge", "How long the oldest of them has waited."),
}
log = structlog.get_logger()


def fleet_metrics(store: Store, clock: Callable[[], float] = time.time) -> bytes:
    """Prometheus's text format. The client library is several times slower at writing it."""
    try:
        with store.reading() as db:
            lines = _Scrape(db, clock()).lines
    except UnavailableError as error:
        log.warning("the fleet's metrics cannot be read", reason=str(error))
        lines = {"database_up": ["penwatch_database_up 0\n"]}
    return "".join(
        f"# HELP penwatch_{name} {meaning}\n# TYPE penwatch_{name} {kind}\n" + "".join(lines[name])
        for name, (kind, meaning) in FAMILIES.items()
        if name in lines
    ).encode()


def _labels(**values: str) -> str:
    def escaped(text: str) -> str:
        return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")

    return ",".join(f'{name}="{escaped(value)}"' for name, value in values.items())


class _Scrape:
    def __init__(self, db: Tables, now_s: float) -> None:
        self._db, self._now_s = db, now_s
        self.lines: dict[str, list[str]] = defaultdict(list)
        self.lines["database_up"] = ["penwatch_database_up 1\n"]
        cameras = db.cameras.select("id farm_id pen_id site body status changed_s")
        self._sightings = dict[tuple[str, str], Sightings]()
        self._add_replicas(cameras)
        self._add_cameras(cameras)
        self._add_farms()

    def _add(self, name: str, labels: str, value: float, suffix: str = "") -> None:
        self.lines[name].append(f"penwatch_{name}{suffix}{{{labels}}} {value}\n")

    def _add_replicas(self, cameras: Sequence[Any]) -> None:
        farms_at, names_at = defaultdict[str, set[str]](set), defaultdict[Any, set[str]](set)
        for camera in cameras:
            farms_at[camera.site].add(camera.farm_id)
        for row in self._db.replicas.select(order="-seen_s"):
            replica, scope, farm = self._db.replicas.parsed(row), Token.FromString(row.token), ""
            if row.site:
                farms = [f for f in farms_at[row.site] if scope.all_farms or f in scope.farm_ids]
                if not farms:
                    continue
                farm = farms[0] if len(farms) == 1 else ""
            names = names_at[farm, row.site]
            if replica.name in names or (row.site and len(names) >= MOST_REPLICAS_AT_A_SITE):
                continue
            names.add(replica.name)
            labels = _labels(farm=farm, site=row.site, replica=replica.name)
            # An outage's cost comes all at once when it ends, and a rise needs a value before it.
            late = replica.measures.timings[CAPTURE_TO_RECORD]
            self._add_timing("capture_to_record_seconds", labels, BOUNDS_S[CAPTURE_TO_RECORD], late)
            self._add("spool_lost_seconds_total", labels, replica.lost_seconds)
            self._add("spool_lost_evidence_total", labels, replica.lost_evidence)
            self._add("ingest_last_heartbeat_timestamp_seconds", labels, replica.seen_s)
            if self._now_s - row.seen_s <= LEASE_S:
                self._add_living(replica, labels)

    def _add_living(self, replica: Replica, labels: str) -> None:
        measures = replica.measures
        self._add("spool_bytes", labels, replica.spool_bytes)
        self._add("spool_limit_bytes", labels, measures.spool_limit_bytes)
        self._add("spool_age_seconds", labels, replica.spool_age_s)
        self._add("spool_set_aside_seconds", labels, replica.set_aside_seconds)
        self._add("ingest_clock_skew_seconds", labels, replica.clock_skew_s)
        for credential in ("certificate", "token") if replica.site else ():
            if time_s := getattr(measures, f"{credential}_expires_s"):
                named = f'{labels},credential="{credential}"'
                self._add("ingest_credential_expiry_timestamp_seconds", named, time_s)
        for name, timing in measures.timings.items():
            if name in STAGES:
                staged = f'{labels},stage="{name}"'
                self._add_timing("stage_duration_seconds", staged, BOUNDS_S[name], timing)
                self._add("stage_failures_total", staged, timing.failures)
        for camera_id, sightings in measures.sightings.items():
            self._sightings[replica.name, camera_id] = sightings

    def _add_timing(
        self, name: str, labels: str, bounds_s: Sequence[float], timing: Timing
    ) -> None:
        # One of another version, in the middle of an upgrade, may have other buckets.
        if len(timing.counts) == len(bounds_s) + 1:
            bounds = *map(float, bounds_s), "+Inf"
            for bound, count in zip(bounds, accumulate(timing.counts), strict=True):
                self._add(name, f'{labels},le="{bound}"', count, "_bucket")
            self._add(name, labels, sum(timing.counts), "_count")
            self._add(name, labels, timing.sum_s, "_sum")

    def _add_cameras(self, rows: Sequence[Any]) -> None:
        db = self._db
        pens = {pen.id: pen for pen in db.pens.all()}
        recorded_s = dict(map(tuple, db.pen_states.select("pen_id latest_s", registered=True)))
        for row in rows:
            camera, pen = db.cameras.parsed(row), pens.get(row.pen_id, Pen())
            status = current_status(camera, row.status, self._now_s)
            labels = _labels(farm=row.farm_id, site=row.site, camera=row.id)
            self._add("camera_state", f'{labels},state="{_state_of(camera, status)}"', 1)
            if camera.paused:
                continue
            self._add("camera_frames_decoded_total", labels, status.frames_decoded)
            if status.last_frame_s:
                self._add("camera_last_frame_timestamp_seconds", labels, status.last_frame_s)
            if camera.pictures_only or group_at(pen, self._now_s).empty:
                continue
            self._add("camera_frames_analysed_total", labels, status.frames_analysed)
            self._add("camera_frames_dropped_total", labels, status.frames_dropped)
            if camera.url:
                # Nothing is owed from before the camera was added, moved or resumed.
                latest_s = max(recorded_s.get(row.pen_id, 0), row.changed_s)
                self._add("camera_last_recorded_timestamp_seconds", labels, latest_s)
            if pen.head_count:
                self._add("camera_expected_animals", labels, pen.head_count)
            if seen := self._sightings.get((status.replica, row.id)):
                self._add("camera_frames_tracked_total", labels, seen.frames)
                self._add("camera_detection_confidence", labels, seen.animals, "_count")
                self._add("camera_detection_confidence", labels, seen.confidence_sum, "_sum")

    def _add_farms(self) -> None:
        db, backlog, oldest_s = self._db, Counter[str](), dict[str, float]()
        unresolved = [ALERT_STATE_OPEN, ALERT_STATE_ACKNOWLEDGED]
        alerts = Counter(map(tuple, db.alerts.select("farm_id kind", state=unresolved)))
        kinds = {
            kind: word_of(Alert(kind=name), "kind") for name, kind in AlertKind.items() if kind
        }
        for webhook_id, count in db.outbox.totals("webhook_id").items():
            farm_id = farm_of(webhook_id)
            backlog[farm_id] += count
            if first := db.outbox.first("created_s", webhook_id=webhook_id, order="number"):
                oldest_s[farm_id] = min(first.created_s, oldest_s.get(farm_id, self._now_s))
        for (farm_id,) in db.farms.select("id"):
            labels, age_s = _labels(farm=farm_id), self._now_s - oldest_s.get(farm_id, self._now_s)
            self._add("webhook_backlog_messages", labels, backlog[farm_id])
            self._add("webhook_backlog_age_seconds", labels, age_s)
            for kind, word in kinds.items():
                self._add("alerts_unresolved", f'{labels},kind="{word}"', alerts[farm_id, kind])


def _state_of(camera: Camera, status: CameraStatus) -> str:
    """Nobody is bound to push frames, so a camera without a URL is never offline."""
    state = word_of(status, "state") or "unreported"
    if camera.paused:
        return "paused"
    return "idle" if not camera.url and state in ("unreported", "offline") else state
