"""A fleet as Prometheus would scrape it, minute by minute, for promtool's tests."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from penwatch.measures import STAGES

NAMESPACE = "barn"
JOBS = ("ingest", "tracking", "sequence", "welfare", "registry", "gateway", "triton")
DAY_S = 86_400


@dataclass
class Camera:
    state: str = "live"
    fps: float = 5
    dropped: float = 0
    stale: bool = False
    confidence: float = 0.9
    animals: float = 10


@dataclass
class Site:
    """Its one ingest replica, and the cameras that it reads."""

    cameras: dict[str, Camera]
    heard: bool = True
    installed: bool = True
    failing: str = ""
    late: float = 0
    spool_age_s: float = 0
    catching_up: float = 0
    spool_fill: float = 0
    lost_s: float = 0
    set_aside_s: float = 0
    skew_s: float = 0
    token_days: float = 90

    def set_cameras(self, **values):
        for camera in self.cameras.values():
            vars(camera).update(values)


def cameras(farm, count):
    return {f"{farm}/pen-{number}/north": Camera() for number in range(count)}


@dataclass
class Fleet:
    """The centre reads the farm `home`. The others have a site each. `up` is for each pod."""

    sites: dict[str, Site] = field(
        default_factory=lambda: {
            "": Site(cameras("home", 4)),
            "shed": Site(cameras("hill", 8)),
            "byre": Site(cameras("dale", 2)),
            "fold": Site(cameras("moor", 2)),
        }
    )
    up: dict[str, list[int]] = field(default_factory=lambda: {job: [1, 1] for job in JOBS})
    database: int = 1
    certificate_days: float = 300
    errors: dict[str, float] = field(default_factory=dict)
    judging_failures_per_s: float = 0
    webhook_age_s: float = 0
    queue_s: float = 0.001

    def __post_init__(self):
        self._totals, self._samples = Counter(), defaultdict(dict)

    def series(self, minutes, changes, step_s):
        """`changes` are functions of the fleet, by the minute at which they happen."""
        self._step_s, count = step_s, 60 * minutes // step_s + 1
        for self._step in range(count):
            self._now_s = self._step * step_s
            changes.get(self._now_s / 60, lambda _: None)(self)
            for site in self.sites.values():
                site.spool_age_s = max(site.spool_age_s - site.catching_up * step_s, 0)
            for job, pods in self.up.items():
                for number, up in enumerate(pods):
                    self._target = {"job": f"penwatch-{job}", "instance": f"{job}-{number}"}
                    self._gauge("up", up)
                    if up:
                        self._scrape(job)
        return [
            {
                "series": name,
                "values": " ".join(
                    str(values.get(n, "stale" if n - 1 in values else "_")) for n in range(count)
                ),
            }
            for name, values in self._samples.items()
        ]

    def _name(self, name, labels):
        pairs = ({"namespace": NAMESPACE} | self._target | labels).items()
        return name + "{" + ",".join(f'{key}="{value}"' for key, value in pairs if value) + "}"

    def _gauge(self, name, value, **labels):
        self._samples[self._name(name, labels)][self._step] = value

    def _counter(self, name, rate, **labels):
        self._totals[key := self._name(name, labels)] += rate * self._step_s
        self._gauge(name, self._totals[key], **labels)

    def _scrape(self, job):
        errors = self.errors.get(job, 0)
        if job == "triton":
            self._counter("nv_inference_request_success", 1 - errors, model="ghost_yolo")
            self._counter("nv_inference_request_failure", errors, model="ghost_yolo")
            self._counter("nv_inference_queue_duration_us", 1e6 * self.queue_s, model="ghost_yolo")
            return
        if job == "gateway":
            self._counter("penwatch_http_requests_total", 1 - errors, code="200")
            self._counter("penwatch_http_requests_total", errors, code="500")
        else:
            self._counter("penwatch_rpcs_total", 1 - errors, method="Any", code="OK")
            self._counter("penwatch_rpcs_total", errors, method="Any", code="UNAVAILABLE")
        expires_s = self._now_s + self.certificate_days * DAY_S
        self._gauge("penwatch_certificate_expiry_timestamp_seconds", expires_s, file="tls_cert")
        if job == "welfare":
            failed = self.judging_failures_per_s if self.database else 1
            self._counter("penwatch_task_runs_total", failed, task="judge_due", outcome="failed")
            self._counter("penwatch_task_runs_total", 1 - failed, task="judge_due", outcome="done")
        if job == "registry":
            self._gauge("penwatch_database_up", self.database)
            if self.database:
                self._gauge("penwatch_webhook_backlog_age_seconds", self.webhook_age_s, farm="hill")
                for name, site in self.sites.items():
                    self._scrape_site(name, site)

    def _scrape_site(self, name, site):
        for camera_id, camera in site.cameras.items():
            farm = camera_id.partition("/")[0]
            self._scrape_camera(site, camera, farm=farm, site=name, camera=camera_id)
        labels = {"farm": farm * bool(name), "site": name, "replica": "ingest-0"}
        if site.installed:
            self._gauge("penwatch_ingest_last_heartbeat_timestamp_seconds", 0, **labels)
            self._gauge("penwatch_spool_lost_seconds_total", site.lost_s, **labels)
            frames = 5 * len(site.cameras) * (site.heard and not site.failing)
            for le, rate in {"5.0": frames * (1 - site.late), "+Inf": frames}.items():
                self._counter("penwatch_capture_to_record_seconds_bucket", rate, le=le, **labels)
        if not site.heard:
            return
        for metric, value in {
            "spool_age_seconds": site.spool_age_s,
            "spool_bytes": site.spool_fill * 1000,
            "spool_limit_bytes": 1000,
            "spool_set_aside_seconds": site.set_aside_s,
            "ingest_clock_skew_seconds": site.skew_s,
        }.items():
            self._gauge(f"penwatch_{metric}", value, **labels)
        expires_s = self._now_s + site.token_days * DAY_S
        self._gauge("penwatch_ingest_credential_expiry_timestamp_seconds", expires_s, **labels)
        for stage in STAGES[1:]:
            failed, done = 2 * (stage == site.failing), 5 * (not site.failing)
            self._counter("penwatch_stage_failures_total", failed, stage=stage, **labels)
            self._counter("penwatch_stage_duration_seconds_count", done, stage=stage, **labels)

    def _scrape_camera(self, its_site, its, **labels):
        state = its.state if its_site.heard else "unreported"
        if state == "live" and its_site.failing not in ("", "record"):
            state = "waiting"
        fps = its.fps * (state == "live")
        stale = its.stale or state != "live" or its_site.failing
        self._gauge("penwatch_camera_state", 1, state=state, **labels)
        self._gauge("penwatch_camera_expected_animals", 10, **labels)
        recorded_s = self._now_s - (100 if stale else 2)
        self._gauge("penwatch_camera_last_recorded_timestamp_seconds", recorded_s, **labels)
        for metric, rate in {
            "frames_analysed_total": fps,
            "frames_dropped_total": 5 if state == "waiting" else its.dropped,
            "frames_tracked_total": fps,
            "detection_confidence_count": fps * its.animals,
            "detection_confidence_sum": fps * its.animals * its.confidence,
        }.items():
            self._counter(f"penwatch_camera_{metric}", rate, **labels)
