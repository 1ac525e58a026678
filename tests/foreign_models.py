"""Detectors as other programs write them."""

import warnings

import numpy as np
import onnx
import torch

from penwatch.inference.repository import SHIPPED_MODELS
from penwatch.training.checkpoint import Checkpoint


class _InLayout(torch.nn.Module):
    """The shipped network as a model of three classes, which finds every sheep as the second."""

    def __init__(self, layout):
        super().__init__()
        self.network, self.layout = Checkpoint.load(SHIPPED_MODELS / "ghost_yolo").network, layout

    def forward(self, images):
        rows = self.network(images)[0].transpose(1, 2)
        corners, score = rows[..., :4], rows[..., 4:5].sigmoid()
        if self.layout == "end-to-end":
            return torch.cat([corners, score, 0 * score + 1], 2)[:, score[0, :, 0].topk(300)[1]]
        box = torch.cat([(rows[..., :2] + rows[..., 2:4]) / 2, rows[..., 2:4] - rows[..., :2]], 2)
        if self.layout == "yolov5":
            return torch.cat([box, score.sqrt(), 0 * score, score.sqrt(), score / 9], 2)
        return torch.cat([box, 0 * score, score, score / 9], 2).transpose(1, 2)


def write_onnx(path, layout, names=None, opset=12):
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(1, 3, 640, 640),)
        torch.onnx.export(
            _InLayout(layout).eval(), example, path, opset_version=opset, dynamo=False
        )
    if names:
        model = onnx.load(path)
        onnx.helper.set_model_props(model, {"names": str(dict(enumerate(names)))})
        onnx.save(model, path)
    return path


class Darknet:
    """YOLOv4 as Darknet layers with random weights. It shares no code with the network."""

    def __init__(
        self,
        classes,
        narrowing=1,
        size=(416, 416),
        anchors=(12, 16, 19, 36, 40, 28, 36, 75, 76, 55, 72, 146, 142, 110, 192, 243, 459, 401),
    ):
        self.text = [f"[net]\n# Training\nwidth = {size[0]}\nheight={size[1]}\nchannels=3\n"]
        self.channels, self.weights, self.rng = [], [], np.random.default_rng(0)
        self.narrowing, self.activation = narrowing, "mish"
        self.conv(32, 3)
        ends = []
        for filters, depth in ((64, 1), (128, 2), (256, 8), (512, 8), (1024, 4)):
            path = filters if filters == 64 else filters // 2
            down, bypass = self.conv(filters, 3, 2), self.conv(path)
            self.route(down)
            self.conv(path)
            for _ in range(depth):
                self.conv(filters // 2)
                self.conv(path, 3, gain=0.3)
                self.add("shortcut", self.channels[-1], {"from": -3, "activation": "linear"})
            self.route(self.conv(path), bypass)
            ends.append(self.conv(filters))
        assert ends[2:] == [54, 85, 104]

        self.activation = "leaky"
        pools = [self.alternate(512, 3)]
        for window in (5, 9, 13):
            pools.append(self.add("maxpool", self.channels[-1], {"stride": 1, "size": window}))
            self.route(*([pools[0]] if window < 13 else pools[::-1]))
        downward = [self.alternate(512, 3)]
        for filters, end in ((256, 85), (128, 54)):
            self.conv(filters)
            grown = self.add("upsample", self.channels[-1], {"stride": 2})
            self.route(end)
            self.route(self.conv(filters), grown)
            downward.append(self.alternate(filters, 5))
        level = downward.pop()
        for index, (filters, spread) in enumerate(((256, 1.2), (512, 1.1), (1024, 1.05))):
            self.conv(filters, 3)
            self.conv(3 * (5 + classes), last=True)
            mask = ",".join(str(3 * index + n) for n in range(3))
            head = {"mask": mask, "anchors": ", ".join(map(str, anchors)), "classes": classes}
            self.add("yolo", 0, head | {"num": 9, "scale_x_y": spread})
            if downward:
                self.route(level)
                self.route(self.conv(filters, 3, 2), downward.pop())
                level = self.alternate(filters, 5)

    def add(self, kind, channels, fields):
        self.text.append(f"[{kind}]\n" + "".join(f"{k}={v}\n" for k, v in fields.items()))
        self.channels.append(channels)
        return len(self.channels) - 1

    def route(self, *layers):
        channels = sum(self.channels[layer] for layer in layers)
        return self.add("route", channels, {"layers": ",".join(map(str, layers))})

    def alternate(self, filters, count):
        return [self.conv(2 * filters, 3) if n % 2 else self.conv(filters) for n in range(count)][
            -1
        ]

    def conv(self, filters, size=1, stride=1, gain=1.5, last=False):
        filters = filters if last else max(8, filters // self.narrowing)
        inputs = (self.channels or [3])[-1] * size * size
        self.weights.append(self.rng.normal(0, 0.1, filters))
        if not last:
            self.weights += [
                self.rng.uniform(*span, filters) for span in ((0.8, 1.2), (-0.1, 0.1), (0.8, 1.2))
            ]
        self.weights.append(
            self.rng.standard_normal(filters * inputs, "f4") * (0.3 if last else gain) / inputs**0.5
        )
        fields = {"filters": filters, "size": size, "stride": stride, "pad": 1}
        kind = (
            {"activation": "linear"}
            if last
            else {"batch_normalize": 1, "activation": self.activation}
        )
        return self.add("convolutional", filters, fields | kind)

    def write(self, weights, cfg):
        cfg.write_text("\n".join(self.text))
        with weights.open("wb") as file:
            for table in (
                np.array([0, 2, 5, 64_000, 0], "<i4"),
                *(w.astype("<f4") for w in self.weights),
            ):
                file.write(table.tobytes())
        return weights
