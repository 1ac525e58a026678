"""Adding a version of a model to a repository."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import onnx

from penwatch.errors import PenwatchError
from penwatch.inference.local import LocalModel
from penwatch.inference.model import INT8_GRAPH, MODEL_NAME, SEQUENCE_MODEL, Manifest
from penwatch.inference.repository import SHIPPED_MODELS, versions
from penwatch.inference.triton_config import servable, triton_config


@dataclass(frozen=True)
class Candidate:
    """A model that is in no repository yet."""

    graph: onnx.ModelProto
    manifest: Manifest
    int8_graph: onnx.ModelProto | None = None

    def open(self, *, steady_shape: bool = False) -> LocalModel:
        with tempfile.TemporaryDirectory(prefix="penwatch-") as scratch:
            self._write(Path(scratch))
            return LocalModel(Path(scratch), steady_shape=steady_shape)

    def publish(self, repository: Path, beside: Iterable[Path] = ()) -> Path:
        """Write the next version, with copies of `beside`, and add it to config.pbtxt."""
        folder = repository / self.manifest.name
        folder.mkdir(parents=True, exist_ok=True)
        manifest = replace(self.manifest, version=max(versions(folder), default=0) + 1)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            staged = Path(scratch) / "version"
            staged.mkdir()
            replace(self, manifest=manifest)._write(staged)
            for path in beside:
                shutil.copyfile(path, staged / path.name)
            version = staged.rename(folder / str(manifest.version))
        (folder / "config.pbtxt").write_text(triton_config(servable(folder)))
        return version

    def _write(self, folder: Path) -> None:
        onnx.save(self.graph, folder / "model.onnx")
        if self.int8_graph:
            onnx.save(self.int8_graph, folder / INT8_GRAPH)
        (folder / "manifest.json").write_text(self.manifest.to_json(indent=2) + "\n")


def check_detector_name(name: str) -> str:
    if not re.fullmatch(MODEL_NAME, name) or name == SEQUENCE_MODEL:
        raise PenwatchError(f"a detector cannot be called {name!r}; use letters, digits, _ and -")
    return name


def add_shipped_models(repository: Path) -> None:
    """With these a new repository can be served as it is, and has a version to go back to."""
    for model in SHIPPED_MODELS.iterdir():
        if versions(model) and not versions(repository / model.name):
            notes = shutil.ignore_patterns("*.md", "*.csv")
            shutil.copytree(model, repository / model.name, ignore=notes, dirs_exist_ok=True)
