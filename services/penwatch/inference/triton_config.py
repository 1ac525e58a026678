"""Triton's config.pbtxt for a model, which also carries the manifests to Triton's clients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig
from tritonclient.utils import np_to_triton_dtype

from penwatch.inference.model import SIZE_STEP_PX, Manifest
from penwatch.inference.repository import read_manifest, versions

# The newest version's manifest. An older one has its number after this.
MANIFEST_KEY = "penwatch_manifest"
USUAL_ASPECT, USUAL_BATCH = 9 / 16, 4


@dataclass(frozen=True)
class Target:
    """`instances` of each version run at once: on a core each, or on every GPU."""

    kind: Literal["cpu", "cuda", "tensorrt"]
    instances: int
    engine_cache: str

    def builds_engine(self, manifest: Manifest) -> bool:
        """The LSTM is too small to gain from one."""
        return self.kind == "tensorrt" and "animals" in manifest.outputs


def servable(model: Path) -> list[Manifest]:
    """Oldest first. Triton has one config for a model, so all must have the newest's tensors."""

    def tensors(manifest: Manifest) -> tuple[object, ...]:
        given = manifest.input_name, manifest.input_type, manifest.input_shape
        return *given, manifest.outputs, manifest.max_batch

    # Triton knows a model by its folders, whatever a manifest that was copied there says.
    found = [
        replace(read_manifest(model / str(number)), name=model.name, version=number)
        for number in versions(model)
    ]
    return [manifest for manifest in found if tensors(manifest) == tensors(found[-1])]


def carried_manifests(parameters: Mapping[str, Any], origin: str) -> dict[int, Manifest]:
    """By version, from the parameters of a served config."""
    keys = {MANIFEST_KEY, *(key for key in parameters if key.startswith(MANIFEST_KEY))}
    manifests = (
        Manifest.from_json(parameters[key].string_value, f"The {key} parameter of {origin}")
        for key in keys
    )
    return {manifest.version: manifest for manifest in manifests}


def triton_config(manifests: Sequence[Manifest], target: Target | None = None) -> str:
    """With no target, Triton chooses the device, and there is no warm-up."""
    *older, newest = manifests
    tensor = {"data_type": "TYPE_" + np_to_triton_dtype(np.dtype(newest.input_type))}
    parameters = {f"{MANIFEST_KEY}_{manifest.version}": manifest.to_json() for manifest in older}
    parameters[MANIFEST_KEY] = newest.to_json()
    if target and target.kind == "cpu":
        # Left alone, ONNX Runtime takes every core of the node, whatever the pod's limit.
        parameters["intra_op_thread_count"] = "1"
    config = ModelConfig(
        name=newest.name,
        backend="onnxruntime",
        version_policy={"specific": {"versions": [manifest.version for manifest in manifests]}},
        max_batch_size=newest.max_batch,
        input=[tensor | {"name": newest.input_name, "dims": newest.input_shape}],
        output=[
            {"name": name, "data_type": "TYPE_FP32", "dims": shape}
            for name, shape in newest.outputs.items()
        ],
        dynamic_batching={},
        parameters={key: {"string_value": value} for key, value in parameters.items()},
    )
    if target:
        on_cpu, shapes = target.kind == "cpu", _input_shapes(manifests)
        config.instance_group.add(kind="KIND_CPU" if on_cpu else "KIND_GPU", count=target.instances)
        sample = {newest.input_name: tensor | {"dims": shapes["opt"][1:], "zero_data": True}}
        for size in sorted({1, 1 if on_cpu else newest.max_batch}):
            config.model_warmup.add(name=f"batch_of_{size}", batch_size=size, inputs=sample)
        if target.builds_engine(newest):
            config.optimization.execution_accelerators.gpu_execution_accelerator.add(
                name="tensorrt", parameters=_engine_options(newest, shapes, target.engine_cache)
            )
    return text_format.MessageToString(config, use_short_repeated_primitives=True)


def _input_shapes(manifests: Sequence[Manifest]) -> dict[str, list[int]]:
    """The least, the usual and the most that Penwatch sends, with the batch axis."""
    newest = manifests[-1]
    least = usual = most = newest.input_shape
    if -1 in newest.input_shape:
        side = max(manifest.settings["long_side_px"] for manifest in manifests)
        long, short = (
            SIZE_STEP_PX * round(side * part / SIZE_STEP_PX) for part in (1, USUAL_ASPECT)
        )
        least, usual, most = [SIZE_STEP_PX, SIZE_STEP_PX, 3], [short, long, 3], [long, long, 3]
    return {
        "min": [1, *least],
        "opt": [min(USUAL_BATCH, newest.max_batch), *usual],
        "max": [newest.max_batch, *most],
    }


def _engine_options(manifest: Manifest, shapes: dict[str, list[int]], cache: str) -> dict[str, str]:
    """There is no precision_mode, as that would let TensorRT decode the boxes in FP16 too."""
    profile = {
        f"trt_profile_{end}_shapes": f"{manifest.input_name}:{'x'.join(map(str, shape))}"
        for end, shape in shapes.items()
    }
    return profile | {"trt_engine_cache_enable": "true", "trt_engine_cache_path": cache}
