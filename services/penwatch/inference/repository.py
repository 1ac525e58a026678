"""The layout of a model repository: MODEL/VERSION/{model.onnx,manifest.json}."""

from pathlib import Path

from penwatch.errors import PenwatchError
from penwatch.inference.model import TRAINED_PICTURES, Manifest

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the models inside the package; a checkout has them at its root.
_HOME = _PACKAGE if (_PACKAGE / "model_repository").is_dir() else _PACKAGE.parents[1]
SHIPPED_MODELS = _HOME / "model_repository"


def versions(model: Path) -> list[int]:
    folders = (manifest.parent.name for manifest in model.glob("*/manifest.json"))
    return sorted(int(name) for name in folders if name.isdecimal())


def newest_version(model: Path) -> Path:
    """`model` may also be the folder of one version."""
    if (model / "manifest.json").is_file():
        return model
    if not (found := versions(model)):
        raise PenwatchError(f"{model} holds no model: expected VERSION/manifest.json in it")
    return model / str(found[-1])


def read_manifest(version: Path) -> Manifest:
    path = version / "manifest.json"
    return Manifest.from_json(path.read_text(encoding="utf-8"), str(path))


def trained_pictures(model: Path) -> set[str]:
    """`model` is a model's folder, a version's, a run's, or a checkpoint in one of those."""
    folder = (
        model.parent if model.is_file() else newest_version(model) if versions(model) else model
    )
    path = folder / TRAINED_PICTURES
    return set(path.read_text().split()) if path.exists() else set()
