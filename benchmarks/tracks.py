"""Penwatch beside the `trackers` package, by TrackEval: make bench-tracks TRACKS=DIR

It runs in an environment of its own: python tracks.py PENWATCH TRACKS
"""

import contextlib
import io
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from pathlib import Path

import numpy as np
import supervision
import trackeval
from trackers import ByteTrackTracker

HEAD_COUNTS = {"pig-pen": 9}


def score(sequence, path, frames):
    """IDF1, HOTA and the number of ids, over a range of frames."""
    info = ConfigParser()
    info.read(sequence / "seqinfo.ini")
    config = {
        "GT_FOLDER": sequence.parent,
        "TRACKERS_FOLDER": path.parent,
        "TRACKERS_TO_EVAL": [""],
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
        "SEQ_INFO": {sequence.name: info.getint("Sequence", "seqLength")},
    }
    with contextlib.redirect_stdout(io.StringIO()):
        data_set = trackeval.datasets.MotChallenge2DBox(config)
        raw = data_set.get_raw_seq_data("", sequence.name)
        raw |= {key: value[frames] for key, value in raw.items() if isinstance(value, list)}
        raw["num_timesteps"] = len(raw["gt_ids"])
        data = data_set.get_preprocessed_seq_data(raw, "pedestrian")
        idf1 = trackeval.metrics.Identity().eval_sequence(data)["IDF1"]
        hota = trackeval.metrics.HOTA().eval_sequence(data)["HOTA"].mean()
    return f"IDF1 {100 * idf1:.1f}, HOTA {100 * hota:.1f}, {data['num_tracker_ids']} ids"


def byte_track(sequence, path):
    info = ConfigParser()
    info.read(sequence / "seqinfo.ini")
    tracker = ByteTrackTracker(frame_rate=info.getfloat("Sequence", "frameRate"))
    table, lines = np.loadtxt(sequence / "det" / "det.txt", delimiter=","), []
    for frame in range(1, info.getint("Sequence", "seqLength") + 1):
        rows = table[table[:, 0] == frame]
        corners = np.c_[rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]
        found = tracker.update(supervision.Detections(corners, confidence=rows[:, 6]))
        lines += [
            f"{frame},{track + 1},{x},{y},{right - x},{bottom - y},1,-1,-1,-1\n"
            for track, (x, y, right, bottom) in zip(found.tracker_id, found.xyxy, strict=True)
            if track >= 0
        ]
    path.write_text("".join(lines))


def main(penwatch, tracks):
    for sequence in sorted(path.parent for path in tracks.glob("*/seqinfo.ini")):
        runs, spans = [[], ["--online"], ["--method", "centroid"], None], {"": slice(None)}
        if count := HEAD_COUNTS.get(sequence.name):
            given = ["--head-count", str(count)]
            runs, spans = (
                [given, *(["--head-count", str(count + off)] for off in (-2, 3)), *runs],
                spans | {"second half: ": slice(2250, None)},
            )
        for options in runs:
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch) / f"{sequence.name}.txt"
                if options is None:
                    byte_track(sequence, path)
                else:
                    command = [penwatch, "track", sequence, "--out", path, *options]
                    subprocess.run(command, check=True, capture_output=True)
                scores = [title + score(sequence, path, span) for title, span in spans.items()]
                ours = [penwatch, "evaluate", "tracks", sequence, path]
                ours = subprocess.run(ours, check=True, capture_output=True, text=True).stdout
                if ours.rpartition(",")[0] != scores[0].rpartition(",")[0]:
                    sys.exit(f"`penwatch evaluate tracks` gives {ours}TrackEval gives {scores[0]}")
            name = "ByteTrack" if options is None else " ".join(["track", *options])
            print(sequence.name, name, *scores, sep=" | ", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
