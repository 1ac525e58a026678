"""The share of DETR's sure sheep that a detector finds: python crowds.py CLIP... [--model DIR]

One frame a second is compared, one to one at an IoU of 0.5.
"""

import argparse
from pathlib import Path

from penwatch.cli.data_options import open_detector
from penwatch.cli.shared import model_path
from penwatch.training.evaluation.precision import IOUS, claims
from penwatch.training.labelling.hub import HubDetector
from penwatch.video.recording import Recording, Segment


def main(clips, model):
    detector, teacher = open_detector(model_path(model)), HubDetector("facebook/detr-resnet-50", {})
    for clip in clips:
        sure = found = boxes = confirmed = second = 0
        for frame in Recording([Segment(clip, clip.name)]).frames():
            if frame.time_s < second - 1e-3:
                continue
            second, pixels = second + 1, frame.rgb(frame.size)
            ours = detector.detect_picture(pixels, detector.manifest.settings["min_score"]).boxes
            theirs, scores, _ = teacher.candidates(pixels, 0.5)
            sure, boxes = sure + (scores >= 0.9).sum(), boxes + len(ours)
            found += (claims(ours, theirs[scores >= 0.9], IOUS[:1]) >= 0).sum()
            confirmed += (claims(ours, theirs, IOUS[:1]) >= 0).sum()
        print(
            f"{clip.name}: found {found} of DETR's {sure} boxes from 0.9 ({found / sure:.0%});"
            f" {confirmed} of our {boxes} boxes are among its boxes from 0.5"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--model", type=Path)
    main(**vars(parser.parse_args()))
