"""Runs in the peer's environment: exports YOLO26n, or tracks a video with one of its exports.

Its weights are untrained. They cost the same to run, and leave ByteTrack no boxes to spend time on.
"""

import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

os.environ |= {
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "false",
    "NNCF_CI": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


def export(folder, video, height, width):
    import cv2
    import nncf
    import openvino
    from ultralytics import YOLO

    os.chdir(folder)
    size = int(height), int(width)
    exported = Path(YOLO("yolo26n.yaml").export(format="openvino", imgsz=size))
    capture = cv2.VideoCapture(video)
    samples = [cv2.dnn.blobFromImage(capture.read()[1], 1 / 255, size[::-1]) for _ in range(20)]
    graph = openvino.Core().read_model(exported / "yolo26n.xml")
    graph.output(0).set_names({"boxes"})
    graphs = {"float": graph.clone(), "int8": nncf.quantize(graph, nncf.Dataset(samples))}
    for name, variant in graphs.items():
        copy = shutil.copytree(exported, Path(f"{name}_openvino_model"))
        openvino.save_model(variant, copy / "yolo26n.xml")


def track(model, video, stride, height, width):
    from ultralytics import YOLO
    from ultralytics.utils.nms import TorchNMS

    # torchvision does not load beside a CPU-only torch, and only its NMS is wanted.
    sys.modules["torchvision"] = SimpleNamespace(ops=TorchNMS)
    options = {
        "tracker": "bytetrack.yaml",
        "imgsz": (int(height), int(width)),
        "vid_stride": int(stride),
        "verbose": False,
    }
    for _ in YOLO(model, task="detect").track(video, stream=True, **options):
        pass


if __name__ == "__main__":
    {"export": export, "track": track}[sys.argv[1]](*sys.argv[2:])
