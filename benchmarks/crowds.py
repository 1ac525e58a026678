"""The share of DETR's sure sheep that a detector finds: python crowds.py CLIP... [--model NAME]

One frame a second is compared, one to one at an IoU of 0.5.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from penwatch.cli.data_options import open_detector
from penwatch.cli.shared import model_path
from penwatch.training.evaluation.precision import IOUS, claims
from penwatch.training.labelling.hub import HubDetector
from penwatch.video.recording import Recording, Segment


def tracked_boxes(clip, model):
    """By frame, from `penwatch analyze`."""
    boxes = defaultdict(list)
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "penwatch", "analyze", clip, "--out", out]
        subprocess.run([*command, "--detector", model], check=True, capture_output=True)
        with Path(out, "tracks.csv").open() as file:
            for row in csv.DictReader(file):
                boxes[int(row["frame"])].append(
                    [row[c] for c in ("x_min", "y_min", "x_max", "y_max")]
                )
    return boxes


def main(clips, model):
    detector, teacher = (
        open_detector(model_path(Path(model))),
        HubDetector("facebook/detr-resnet-50", {}),
    )
    for clip in clips:
        tracked, second = tracked_boxes(clip, model), 0
        tallies = {"detect": Counter(), "analyze": Counter()}
        for frame in Recording([Segment(clip, clip.name)]).frames():
            if frame.time_s < second - 1e-4:
                continue
            second, pixels = second + 1, frame.rgb(frame.size)
            theirs, scores, _ = teacher.candidates(pixels, 0.5)
            still = detector.detect_picture(pixels, detector.manifest.settings["min_score"]).boxes
            moving = np.array(tracked[frame.index], float).reshape(-1, 4)
            for tally, ours in zip(tallies.values(), (still, moving), strict=True):
                tally.update(
                    sure=(scores >= 0.9).sum(),
                    found=(claims(ours, theirs[scores >= 0.9], IOUS[:1]) >= 0).sum(),
                    ours=len(ours),
                    confirmed=(claims(ours, theirs, IOUS[:1]) >= 0).sum(),
                )
        for command, tally in tallies.items():
            print(
                f"{clip.name}, {command}: found {tally['found']} of DETR's {tally['sure']} boxes"
                f" from 0.9; {tally['confirmed']} of our {tally['ours']} match its boxes from 0.5"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--model", default="ghost_yolo")
    main(**vars(parser.parse_args()))
