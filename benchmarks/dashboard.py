"""How soon the dashboard answers for 40 farms of 8 cameras, and how much it sends.

Run: python dashboard.py [FOLDER]. A FOLDER keeps the data, for `penwatch serve --data FOLDER`.

An hour of one simulated pen is recorded, and its minutes are copied: over the last eight days for
the first farm's pens, and to the last hour for the others. Every pen is then judged. One pen in
ten has a fight, and every pen has 100 resolved alerts.
"""

import gzip
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from browsing import browser
from penwatch.days import DAY_S, HOUR_S
from penwatch.pipeline.spool import shifted
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.storage import tables
from penwatch.storage.records import Rows
from penwatch.storage.store import Store
from penwatch.trials.false_alerts import records_of
from penwatch.v1.alerts_pb2 import Alert
from penwatch.v1.common_pb2 import Picture, Run
from penwatch.v1.live_pb2 import ListStandingsRequest, PutPictureRequest
from penwatch.v1.welfare_pb2 import RecordRequest
from penwatch.video.pictures import encode_jpeg
from serving import node
from yard import Yard, fight

FARMS, PENS, DAYS, OLD_ALERTS = 40, 8, 8, 100
SCENARIO = Scenario(seed=3, seconds=HOUR_S, animals=12, lame=0, fps=5, fights_per_hour=0)
FIRST = "/farms/farm0"


def stock(store):
    yard, records = Yard(store), [each for each in records_of(SCENARIO) if each.frames]
    yard.now_s = 60 * int(time.time() // 60)
    last = shifted(records.pop(), yard.now_s - HOUR_S)
    shot = Renderer(live(replace(SCENARIO, seconds=10))).shot(5)
    jpeg, hour = encode_jpeg(shot.pixels, 75), []
    for number in range(FARMS * PENS):
        pen_id = f"farm{number // PENS}/pen{number % PENS}"
        run = Run(id="a" * 32, camera_id=f"{pen_id}/camera", pen_id=pen_id)
        yard.stock(run.camera_id, "UTC", head_count=SCENARIO.animals)
        for record in () if hour else records:
            record.run.MergeFrom(run)
            yard(shifted(record, yard.now_s - HOUR_S))
        request = RecordRequest.FromString(last.SerializeToString())
        request.run.MergeFrom(run)
        if number % 10 == 1:
            request.episodes.append(fight(yard.now_s - 30))
            request.episodes[-1].snapshot = jpeg
        yard(request)
        picture = Picture(camera_id=run.camera_id, time_s=yard.now_s, width=640, height=480)
        picture.jpeg = jpeg
        yard(PutPictureRequest(picture=picture))
        with store.database.transaction(writing=True) as connection:
            minutes = Rows(connection, tables.pen_minutes)
            hour = hour or [dict(row._mapping) for row in minutes.select()]
            for back in range(24 * DAYS if number < PENS else 1):
                # The hour begins with a feeding, which only two hours of a day keep.
                rows = hour if back % 12 == 0 else hour[20:30] + hour[10:]
                first = hour[0]["minute"] - 60 * back
                minutes.put(
                    *(r | {"pen_id": pen_id, "minute": first + n} for n, r in enumerate(rows))
                )
        with store.writing() as db:
            db.history(pen_id).mark_span_changed(0, yard.now_s)
            for old in range(OLD_ALERTS):
                alert = Alert(id=f"{pen_id}/{old}", kind=1, state=3, pen_id=pen_id)
                alert.start_s = yard.now_s - (old + 2) * DAY_S
                db.alerts.store(alert, held_s=0)
    yard.judge()
    assert all(each.score.animals for each in yard(ListStandingsRequest()).standings)


def measure(user, path):
    """The server is in this process, so the CPU time holds both ends, and its background jobs."""
    times = []
    for _ in range(3):
        began = time.perf_counter(), time.process_time()
        response = user.get(path).raise_for_status()
        times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
    wall_ms, cpu_ms = (1000 * median(each) for each in zip(*times, strict=True))
    sent_kb = len(gzip.compress(response.content, 5)) / 1000
    return f"{wall_ms:.0f} ms | {cpu_ms:.0f} ms | {sent_kb:.0f} kB"


def main(folder):
    if not (folder / "penwatch.db").exists():
        with Store(folder) as store:
            stock(store)
    yesterday = time.strftime("%F", time.gmtime(time.time() - DAY_S))
    pages = {
        "All farms": "/",
        "One farm": FIRST,
        "A pen": f"{FIRST}/pens/pen0",
        "A live picture": f"{FIRST}/pens/pen0/cameras/camera/live",
        "The same on a slow link": f"{FIRST}/pens/pen0/cameras/camera/live?small=true",
        "The inbox": "/alerts",
        "A farm's daily report": f"{FIRST}/report?day={yesterday}",
        "The stylesheet": "/static/app.css",
        "The script": "/static/app.js",
    }
    with node(folder) as (server, _), browser(server.dashboard) as user:
        print("| Page | Time | CPU | Sent |\n|---|---|---|---|")
        for name, path in pages.items():
            print(f"| {name} | {measure(user, path)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
