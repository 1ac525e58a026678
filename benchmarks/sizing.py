"""From the steps of capacity.py's ramps to the tables of docs/sizing.md."""

import math
from dataclasses import dataclass

from usage import Usage

from penwatch.pipeline.courier import LONGEST_BATCH_S

FARM, CENTRE = ("ingest", "Triton", "tracking", "sequence"), ("welfare", "registry", "PostgreSQL")
FLEETS = (8, 320, 5000)
PLANNED_LOAD, HISTORY_DAYS = 0.6, 400
MOST_LAG_S, MOST_DROPPED = 3, 0.01
BATCHED = f"`batch_s` {LONGEST_BATCH_S}"


@dataclass(frozen=True)
class Step:
    """`lag_s` is how much further behind the slowest pen is than it would be on an idle system."""

    cameras: int
    usage: Usage
    lag_s: float
    dropped: float = 0
    looks_per_s: float = 0

    @property
    def held(self) -> bool:
        return self.lag_s <= MOST_LAG_S and self.dropped <= MOST_DROPPED


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def figure(value: float) -> str:
    """Two significant digits, or three from 100 up."""
    return f"{float(f'{value:.{3 if value >= 100 else 2}g}'):,g}"


def ramp_table(live: list[Step], replayed: list[Step], batched: Step) -> str:
    rows = [
        [
            name,
            str(step.cameras),
            f"{sum(step.usage.cores[server] for server in servers):.2f}",
            f"{step.lag_s:.1f} s",
            f"{step.dropped:.1%}" if step.looks_per_s else "",
            "yes" if step.held else "no",
        ]
        for name, steps, servers in (
            ("Live", live, FARM + CENTRE),
            ("Replayed", replayed, CENTRE),
            (f"Replayed, {BATCHED}", [batched], CENTRE),
        )
        for step in steps
    ]
    return table(["Ramp", "Cameras", "Cores busy", "Lag", "Frames dropped", "Held"], rows)


class Costs:
    """Of one camera-second, at the highest step of each ramp that held, less the idle cost."""

    def __init__(
        self, idle: Usage, live: Step, replayed: Step, batched: Step, minute_bytes: float
    ) -> None:
        self._idle, self._live, self._minute_bytes = idle, live, minute_bytes
        self._steps = dict.fromkeys(FARM, live) | dict.fromkeys(CENTRE, replayed)
        self._cores = {
            name: (step.usage.cores[name] - idle.cores[name]) / step.cameras
            for name, step in self._steps.items()
        }
        self._bits = {
            name: 8 * (step.usage.bytes_per_s[name] - idle.bytes_per_s[name]) / step.cameras
            for name, step in (self._steps | {"camera": live}).items()
        }
        self._wal_bytes, self._batched_wal_bytes = (
            step.usage.wal_bytes_per_s / step.cameras for step in (replayed, batched)
        )
        self._batched_cores = {
            name: (batched.usage.cores[name] - idle.cores[name]) / batched.cameras
            for name in CENTRE
        }

    def table(self) -> str:
        rows = [
            [
                name,
                f"{figure(1000 * self._cores[name])} ms",
                f"{figure(self._bits['camera' if name == 'ingest' else name] / 1e3)} kbit",
                f"{figure(1000 * self._idle.cores[name])} ms",
                f"{self._idle.memory_mb[name]:.0f} MB",
                f"{step.usage.memory_mb[name]:.0f} MB at {step.cameras}",
            ]
            for name, step in self._steps.items()
        ]
        header = ["CPU a camera-second", "Traffic a camera-second", "Idle CPU a second"]
        return (
            f"{table(['Server', *header, 'Idle memory', 'Memory, with cameras'], rows)}\n\n"
            f"A camera-second writes {figure(self._wal_bytes)} bytes of WAL, and the detector"
            f" looks at {figure(self._live.looks_per_s)} frames of it.\nA stored minute takes"
            f" {figure(self._minute_bytes)} bytes.\nWith {BATCHED}, a camera-second costs welfare"
            f" {figure(1000 * self._batched_cores['welfare'])} ms and PostgreSQL"
            f" {figure(1000 * self._batched_cores['PostgreSQL'])} ms, and writes"
            f" {figure(self._batched_wal_bytes)} bytes of WAL."
        )

    def sizing_table(self, gpu_frames_per_s: float) -> str:
        def row(label, each, unit="", fixed=0.0, shown=figure):
            return [label, *(f"{shown(fixed + each * cameras)}{unit}" for cameras in FLEETS)]

        def cores(label, *names):
            each, idle = (sum(of[name] for name in names) for of in (self._cores, self._idle.cores))
            return row(f"Cores: {label}", each / PLANNED_LOAD, fixed=idle / PLANNED_LOAD)

        def traffic(label, *names):
            return row(label, sum(self._bits[name] for name in names) / 1e6, " Mbit/s")

        live, idle_mb = self._live, self._idle.memory_mb["ingest"]
        gpus = live.looks_per_s / gpu_frames_per_s / PLANNED_LOAD
        day_gb = 1440 * self._minute_bytes / 1e9
        rows = [
            cores("ingest", "ingest"),
            cores("tracking and sequence", "tracking", "sequence"),
            cores("welfare and registry", "welfare", "registry"),
            cores("PostgreSQL", "PostgreSQL"),
            cores("Triton, with no GPU", "Triton"),
            row(
                f"Or GPUs, assuming {gpu_frames_per_s:g} frames a second each",
                gpus,
                shown=math.ceil,
            ),
            row(
                "Ingest's memory, beyond each replica's idle",
                (live.usage.memory_mb["ingest"] - idle_mb) / live.cameras / 1e3,
                " GB",
            ),
            row("Database: WAL a day", 86_400 * self._wal_bytes / 1e9, " GB"),
            row(f"The same with {BATCHED}", 86_400 * self._batched_wal_bytes / 1e9, " GB"),
            row(f"Database: minutes kept for {HISTORY_DAYS} days", HISTORY_DAYS * day_gb, " GB"),
            traffic("Cameras to ingest", "camera"),
            traffic("Ingest to Triton, tracking and sequence", "Triton", "tracking", "sequence"),
            traffic("Farms to the centre", "welfare", "registry"),
        ]
        return table(["Estimated", *(f"{cameras:,} cameras" for cameras in FLEETS)], rows)
