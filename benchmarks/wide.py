"""Each job on a usual input and on one ten times its size: python wide.py [WORD...]

Only the groups named are run: video, pictures, tracks, served. Inputs are kept in out/bench/wide.
"""

import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import av
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from speed import FOLDER, PENWATCH, SMALL, run, video_of

from browsing import browser, program
from penwatch import mot
from penwatch.client import Client, File
from penwatch.days import DAY_S
from penwatch.frames import Frame
from penwatch.pipeline.run import Stages, run_pipeline
from penwatch.simulator.detections import simulated_detections
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.storage import tables
from penwatch.storage.records import Rows
from penwatch.storage.store import Store
from penwatch.v1.common_pb2 import Run
from penwatch.v1.history_pb2 import TABLE_HOURS
from penwatch.v1.ingest_pb2 import AnalyzeOptions
from serving import ADMIN, SERVICE, Serve, add_camera, eventually, free_port

INPUTS, FLOCK_S, FPS = FOLDER / "wide", 600, 5
YESTERDAY_S = DAY_S * int(time.time() // DAY_S - 1)
penwatch = partial(run, *PENWATCH)


def row(title, work, *inputs):
    times_s = []
    for each in inputs:
        began = time.perf_counter()
        work(each)
        times_s.append(time.perf_counter() - began)
    print(f"| {title} | {' | '.join(f'{s:.2f} s' for s in times_s)} |", flush=True)


def looped(minutes):
    if (path := INPUTS / f"{minutes}.mp4").exists():
        return path
    with av.open(video_of(SMALL)) as source, av.open(path, "w") as output:
        video = source.streams.video[0]
        copy = output.add_stream_from_template(video)
        for shift in range(0, minutes * video.duration, video.duration):
            source.seek(0)
            for packet in filter(lambda packet: packet.size, source.demux(video)):
                packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                output.mux(packet)
    return path


def filmed(size, animals):
    if not (video := INPUTS / f"{size}-{animals}" / "video.mp4").exists():
        options = ("--seconds", 20, "--fps", 25, "--seed", 5, "--animals", animals)
        penwatch("simulate", "--out", video.parent, "--size", size, *options)
    return video


@cache
def flock(pens):
    """Simulated detections of that many pens of 20, side by side in one picture."""
    pen = Scenario(seconds=FLOCK_S, animals=20, fps=FPS)
    lives = (simulated_detections(live(replace(pen, seed=n)), FPS) for n in range(pens))
    return [
        Frame(
            *(getattr(parts[0], name) for name in ("index", "time_s", "start_s", "end_s")),
            np.concatenate([p.boxes + [640 * n, 0, 640 * n, 0] for n, p in enumerate(parts)]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.activities for part in parts]),
        )
        for parts in zip(*lives, strict=True)
    ]


def video(out):
    def analyze(path, *options):
        penwatch("analyze", path, "--out", out / "report", *options)

    def simulate(animals):
        penwatch("simulate", "--out", out / "pen", "--seconds", 20, "--animals", animals)

    analyze(looped(1))
    row("`analyze`: 6 and 60 minutes", analyze, looped(6), looped(60))
    row("… 20 s at 720p and at 4K", analyze, filmed("1280x720", 8), filmed("3840x2160", 8))
    row("… 20 s of 5 and of 50 animals", analyze, filmed(SMALL, 5), filmed(SMALL, 50))
    row("… `--annotate`, 1 and 10 minutes", lambda n: analyze(looped(n), "--annotate"), 1, 10)
    row("`simulate`: 20 s of 5 and of 50 animals", simulate, 5, 50)


def pictures(out):
    def label(count):
        penwatch("label", looped(count // 20), "--out", out / f"set{count}", "--frames", count)

    def train(folder):
        penwatch("train", "detector", folder, "--out", f"{folder}.run", "--epochs", 1)

    def sequence(pens):
        penwatch("train", "sequence", "--out", out / f"models{pens}", "--pens", pens)

    sets = out / "set20", out / "set200"
    # Filming is not what is timed.
    for minutes in (1, 10):
        looped(minutes)
    row("`label`: 20 pictures of 1 minute, and up to 200 of 10", label, 20, 200)
    row("`detect`: those", lambda each: penwatch("detect", each, "--out", out / "a.json"), *sets)
    row("`train detector`: one epoch of those", train, *sets)
    row("`train sequence`: 2 and 20 simulated pens", sequence, 2, 20)


def tracks(out):
    for pens in (1, 10):
        (out / str(pens) / "det").mkdir(parents=True)
        rows = [
            mot.rows_of(replace(f, index=f.index + 1, track_ids=-np.ones(len(f.scores))))
            for f in flock(pens)
        ]
        mot.write_rows(np.concatenate(rows), out / str(pens) / "det" / "det.txt")

    def track(pens):
        penwatch("track", out / str(pens), "--fps", FPS, "--out", out / f"{pens}.txt")

    def classify(pens):
        given = ("--fps", FPS, "--tracks", out / f"{pens}.txt")
        penwatch("classify", out / str(pens), *given, "--out", out / "scores.csv")

    row("`track`: 10 minutes of 20 and of 200 animals", track, 1, 10)
    row("`classify`: those", classify, 1, 10)


def send(address, pens):
    """As ingest does, a second at a time."""
    pen_id, start_s = f"farm/pen{pens}", YESTERDAY_S
    times = ("time_s", "start_s", "end_s")
    batches = (
        [replace(f, **{n: getattr(f, n) + start_s for n in times}).to_message() for f in frames]
        for _, frames in groupby(flock(pens), lambda frame: int(frame.time_s))
    )
    run = Run(id="run", camera_id=f"{pen_id}/camera", pen_id=pen_id, width=640 * pens, height=480)
    with Client(address, SERVICE) as client:
        pen, stages = client.pen(pen_id), Stages(*[client.call] * 4)
        for _ in run_pipeline(run, lambda _: pen, batches, stages, lambda _: b""):
            pass


def copy_to_a_day(store, pen_id):
    with store.database.transaction(writing=True) as connection:
        minutes = Rows(connection, tables.pen_minutes)
        rows = [dict(each._mapping) for each in minutes.select(pen_id=pen_id, order="minute")]
        # The first minutes are a feeding, which comes twice a day.
        day = [rows[n % 720 if n % 720 < 10 else 7 + n % 3] for n in range(1440)]
        minutes.put(*(each | {"minute": rows[0]["minute"] + n} for n, each in enumerate(day)))
    with store.writing() as db:
        db.history(pen_id).mark_span_changed(0, time.time())


def served(out):
    base, pens = f"http://127.0.0.1:{free_port()}", ("farm/pen1", "farm/pen10")
    server = Serve("--http", base.removeprefix("http://"), folder=out).start()
    span = {"start_s": YESTERDAY_S, "end_s": YESTERDAY_S + DAY_S}
    try:
        with Client(server.address, ADMIN) as client, program(base) as rest, browser(base) as user:

            def upload(minutes):
                add_camera(client, camera := f"other/pen{minutes}/camera")
                list(client.upload(camera, YESTERDAY_S, [File(looped(minutes))]))

            def analyze(minutes):
                list(client.analyze(AnalyzeOptions(), [File(looped(minutes))]))

            def get(who, path, query):
                return lambda pen: who.get(
                    f"/farms/{pen[:4]}/{path.format(pen[5:])}", params=query(pen[5:])
                ).raise_for_status()

            row("Client, `analyze`: 1 and 10 minutes", analyze, 1, 10)
            row("… `upload`: those", upload, 1, 10)
            for count, pen in zip((1, 10), pens, strict=True):
                add_camera(client, f"{pen}/camera", pen={"head_count": len(flock(count)[0].scores)})
            title = "gRPC, `Track`, `Classify` and `Record`: 600 seconds of 20 and of 200 animals"
            row(title, partial(send, server.address), 1, 10)
            with Store(server.data) as store:
                for pen in pens:
                    copy_to_a_day(store, pen)
                eventually(lambda: is_judged(store), 120)
            row(
                "Client, `report`: a day of those",
                lambda p: client.report(p, *span.values()),
                *pens,
            )
            row(
                "… `csv` of its hours",
                lambda p: list(client.csv(p, TABLE_HOURS, *span.values())),
                *pens,
            )
            row("REST: that report", get(rest, "pens/{}/report", lambda _: span), *pens)
            row("Page: the pen", get(user, "pens/{}", lambda _: {}), *pens)
            day = time.strftime("%F", time.gmtime(YESTERDAY_S))
            row("… its daily report", get(user, "report", lambda p: {"day": day, "pen": p}), *pens)
    finally:
        server.kill()


def is_judged(store):
    with store.reading() as db:
        return not db.changes.select()


if __name__ == "__main__":
    INPUTS.mkdir(parents=True, exist_ok=True)
    print("| | Usual | Large |\n|---|---|---|")
    for group in (video, pictures, tracks, served):
        if group.__name__ in sys.argv or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                group(Path(scratch))
