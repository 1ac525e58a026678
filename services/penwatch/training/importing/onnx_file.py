"""Finding out what an ONNX detector takes and gives."""

from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.inference.engine import Engine
from penwatch.training.classes import numbered, read_yaml
from penwatch.training.importing.foreign import OLDEST_OPSET, Foreign, Layout, inputs_of

USUAL_SIDE_PX = 640


def read_onnx(
    path: Path, names: dict[int, str], side_px: int | None, layout: Layout | None
) -> Foreign:
    """Without `names`, those in the file's metadata are used."""
    try:
        model = onnx.load(path, format="protobuf")
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise PenwatchError(f"{path} is not a whole ONNX model") from error
    inputs = inputs_of(model)
    shape = [axis.dim_value for tensor in inputs for axis in tensor.type.tensor_type.shape.dim]
    if len(inputs) != 1 or len(shape) != 4 or shape[0] > 1 or shape[1] not in (0, 3):
        raise PenwatchError(f"{path} must have one input, of shape (1, 3, height, width)")
    number_type = onnx.helper.tensor_dtype_to_np_dtype(inputs[0].type.tensor_type.elem_type)
    opset = max((o.version for o in model.opset_import if o.domain in ("", "ai.onnx")), default=0)
    if opset < OLDEST_OPSET or number_type.kind != "f":
        raise PenwatchError(f"{path} must take floats and use opset {OLDEST_OPSET} or later")
    height, width = (side or side_px or USUAL_SIDE_PX for side in shape[2:])
    if side_px and side_px != max(width, height):
        raise PenwatchError(f"{path} takes only {width}x{height} pictures, so leave out --size")
    if not names:
        stated = {entry.key: entry.value for entry in model.metadata_props}.get("names", "")
        names = numbered(read_yaml(stated, f"The list of names in {path}"))

    probe = np.random.default_rng(0).random((1, 3, height, width)).astype(number_type)
    try:
        output = Engine(path, reduced_precision=False, steady_shape=False).infer(probe)
        first = output.get(model.graph.output[0].name, next(iter(output.values())))
    except RuntimeError as error:
        raise PenwatchError(
            f"{path} cannot be run: {str(error).strip().splitlines()[-1]}"
        ) from error
    if first.ndim != 3 or len(first) != 1:
        raise PenwatchError(
            f"the first output of {path} has shape {first.shape}, not that of a detector"
        )
    layout = layout or _layout_of(first[0], len(names), width * height)
    fields = first.shape[1 if layout == "yolov8" else 2] if layout else 0
    if not layout or fields < 5 + (layout == "yolov5") or (layout == "end-to-end" and fields != 6):
        raise PenwatchError(
            f"the output of {path}, of shape {first.shape},"
            f" does not fit {layout or 'a known layout'}"
            + f" with {len(names)} classes"
            * bool(names)
        )
    boxes = first[0, :4] if layout == "yolov8" else first[0, :, :4]
    if 0 < np.abs(boxes).max(initial=0) < 2:
        raise PenwatchError(f"{path} gives its boxes as shares of the picture, and not in pixels")
    class_count = {"yolov5": fields - 5, "yolov8": fields - 4}.get(layout)
    return Foreign(model, (width, height), layout, class_count, names, letterbox=True)


def _layout_of(output: NDArray[np.floating], classes: int, area_px: int) -> Layout | None:
    rows, columns = output.shape
    if columns == 6:
        # A YOLOv5 of one class also has six columns, but the last is a score and not a number.
        anchors = 3 * sum(area_px // stride**2 for stride in (8, 16, 32))
        is_numbered = rows != anchors and (output[:, 5] == output[:, 5].round()).all()
        return "end-to-end" if is_numbered else "yolov5"
    if classes:
        return "yolov5" if columns == 5 + classes else "yolov8" if rows == 4 + classes else None
    return "yolov8" if rows < columns else "yolov5"
