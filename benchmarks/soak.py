"""One `penwatch serve` while cameras come and go: python soak.py [MINUTES]

Every 20 seconds the oldest of ten RTSP cameras is removed with its pen and a new one is added,
one that never answers is swapped too, and a client opens its streams and leaves.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from live import served
from usage import family, memory_mb

from penwatch.v1.live_pb2 import WatchAlertsRequest, WatchTracksRequest
from penwatch.v1.registry_pb2 import DeletePenRequest
from serving import QUARREL, add_camera, pictures
from support import encode

CAMERAS, TURN_S, FPS, PARTS = 10, 20, 10, 6


def held_by(pid):
    counts = (sum(len(list(p.glob(f"{kind}/*"))) for p in family(pid)) for kind in ("task", "fd"))
    return memory_mb(pid), *counts


def main(folder, minutes):
    frames = pictures(replace(QUARREL, seconds=30), FPS)
    video = encode(folder / "pen.mp4", frames, np.arange(len(frames)) / FPS)
    samples, alerts, began_s = [], set(), time.monotonic()
    with served(video) as (server, client, (url,)):
        for turn in range(round(minutes * 60 / TURN_S)):
            pen = add_camera(client, f"farm/pen{turn}/camera", url=url)
            add_camera(client, f"farm/dark{turn}/camera", url=f"{url}-nothing")
            for name, age in (("pen", CAMERAS), ("dark", 1)):
                if turn >= age:
                    gone = f"farm/{name}{turn - age}"
                    client.call(DeletePenRequest(pen_id=gone, with_history=True))
            time.sleep(max(began_s + (turn + 1) * TURN_S - time.monotonic(), 0))
            for request in (WatchAlertsRequest(parent_id=pen), WatchTracksRequest(pen_id=pen)):
                stream = client.stream(request)
                next(stream, None)
                stream.close()
            alerts |= {alert.id for alert in client.alerts("farm")}
            samples.append(held_by(server.process.pid))
    print(f"{len(samples)} cameras came and went, and raised {len(alerts)} alerts.\n")
    print("| Until minute | Memory, MB | Threads | Open files |\n|---|---|---|---|")
    for number, part in enumerate(np.array_split(samples, PARTS), 1):
        cells = (f"{value:.0f}" for value in (minutes * number / PARTS, *np.median(part, 0)))
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 30)
