"""Runs in the peer's environment: exports YOLO26n, or tracks a video with one of its exports.

Its weights are untrained. They cost the same to run, and leave ByteTrack no boxes to spend time on.
"""

import os
import shutil
import sys
from pathlib import Path

os.environ |= {
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "false",
    "NNCF_CI": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
SIZE = (480, 640)


def export(folder, video):
    import cv2
    import nncf
    import openvino
    from ultralytics import YOLO

    os.chdir(folder)
    exported = Path(YOLO("yolo26n.yaml").export(format="openvino", imgsz=SIZE)).rename(
        "float_openvino_model"
    )
    capture = cv2.VideoCapture(video)
    samples = [cv2.dnn.blobFromImage(capture.read()[1], 1 / 255) for _ in range(20)]
    quantised = nncf.quantize(
        openvino.Core().read_model(exported / "yolo26n.xml"), nncf.Dataset(samples)
    )
    openvino.save_model(
        quantised, shutil.copytree(exported, Path("int8_openvino_model")) / "yolo26n.xml"
    )


def track(model, video, stride):
    from ultralytics import YOLO

    options = {
        "tracker": "bytetrack.yaml",
        "imgsz": SIZE,
        "vid_stride": int(stride),
        "verbose": False,
    }
    for _ in YOLO(model, task="detect").track(video, stream=True, **options):
        pass


if __name__ == "__main__":
    {"export": export, "track": track}[sys.argv[1]](*sys.argv[2:])
