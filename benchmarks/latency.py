"""From a fight in front of an RTSP camera to a client of another replica: python latency.py

Every service is a process of its own, on PostgreSQL, S3 and Triton.
"""

import os
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from penwatch.inference.model import SEQUENCE_MODEL
from penwatch.inference.source import ModelSource
from penwatch.sequence.paths import Grid
from serving import QUARREL, add_camera, pictures
from stack.cluster import Cluster
from stack.servers import Mediamtx, Postgres, Seaweed
from support import encode

CAMERAS, WATCH_S, FPS, LOOP_S = 8, 120, 10, 29.7


def main(stack, folder):
    def place(name):
        (folder / name).mkdir()
        return folder / name

    frames = pictures(replace(QUARREL, seconds=LOOP_S), FPS)
    video = encode(folder / "pen.mp4", frames, np.arange(len(frames)) / FPS)
    postgres, s3 = (stack.enter_context(kind(place(kind.__name__))) for kind in (Postgres, Seaweed))
    os.environ |= s3.variables
    cluster = stack.enter_context(Cluster(place("cluster"), postgres, s3))
    rtsp = stack.enter_context(Mediamtx(place("rtsp"), "viewer"))
    stack.callback(cluster.ingest().start().kill)
    for number in range(CAMERAS):
        stack.enter_context(rtsp.publishing(f"pen{number}", video))
        url = f"rtsp://viewer:viewer@127.0.0.1:{rtsp.port}/pen{number}"
        add_camera(cluster.client, f"farm/pen{number}/camera", url=url)
        time.sleep(0.3)

    episodes, alerts = {}, {}

    def follow(stream, told, found_in):
        for message in stream:
            for key, end_s in found_in(message):
                told.setdefault(key, time.time() - end_s)

    for watch, told, found_in in (
        (
            cluster.client.watch_episodes,
            episodes,
            lambda m: [(m.episode.id, m.episode.episode.end_s)],
        ),
        (
            cluster.client.watch_alerts,
            alerts,
            lambda m: [(a.id, a.seen_s) for a in m.notice.alerts],
        ),
    ):
        threading.Thread(target=follow, args=(watch("farm"), told, found_in), daemon=True).start()
    time.sleep(WATCH_S)
    threading.excepthook = lambda _: None
    context_s = Grid.of(ModelSource().open(SEQUENCE_MODEL).manifest).context_s
    for name, told in (("episodes", episodes), ("alerts", alerts)):
        median_s, p95_s = np.percentile(list(told.values()), [50, 95]) - context_s
        print(
            f"{len(told)} {name} from {CAMERAS} cameras: median {median_s:.2f} s and p95"
            f" {p95_s:.2f} s after the end of the second that confirms the fight, which is"
            f" {context_s} s after the aggressive second that it confirms"
        )


if __name__ == "__main__":
    with ExitStack() as stack:
        main(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())))
