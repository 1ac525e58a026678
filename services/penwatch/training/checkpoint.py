"""A detector's weights and how far its training got, as safetensors, which cannot hold code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from penwatch.errors import PenwatchError
from penwatch.inference.model import CHECKPOINT
from penwatch.inference.repository import newest_version, versions
from penwatch.networks.catalogue import Design
from penwatch.networks.heads import Network

FACTS = ("design", "card", "spent_s", "pictures")


@dataclass(frozen=True)
class Card:
    """What a detector was taught. The defaults describe the starter recipe."""

    knows_activity: bool = True
    knows_fights: bool = True
    trained_on: str = (
        "Real photographs of sheep and goats, mostly model-labelled, and simulated pens."
    )
    standing: str = "Checked on real photographs and on simulated pens, never on a real pen camera."


@dataclass(frozen=True)
class Checkpoint:
    design: Design
    network: Network
    card: Card = Card()
    spent_s: float = 0.0
    pictures: int = 0

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        path = find_checkpoint(path)
        try:
            with safe_open(path, "pt") as file:
                facts = {
                    key: json.loads(value)
                    for key, value in (file.metadata() or {}).items()
                    if key in FACTS
                }
            design = Design(**facts.pop("design", {}))
            network = design.build().eval()
            network.load_state_dict(load_file(path))
            return cls(design, network, Card(**facts.pop("card", {})), **facts)
        except (SafetensorError, RuntimeError, TypeError, ValueError) as error:
            raise PenwatchError(
                f"{path} is not a Penwatch checkpoint. Only safetensors are read, never pickles"
                " (.pt, .pth); export such a model to ONNX and use `penwatch import`"
            ) from error

    def save(self, path: Path, kernels: torch.dtype = torch.float32) -> None:
        facts = (asdict(self.design), asdict(self.card), self.spent_s, self.pictures)
        tensors = {
            name: tensor.to("cpu", kernels if tensor.ndim > 1 else None).contiguous()
            for name, tensor in self.network.state_dict().items()
        }
        partial = path.with_suffix(".partial")
        save_file(tensors, partial, dict(zip(FACTS, map(json.dumps, facts), strict=True)))
        partial.replace(path)


def find_checkpoint(path: Path) -> Path:
    """`path` may be the file, a run's folder, or a model's folder in a repository."""
    if not path.exists():
        raise PenwatchError(f"{path} does not exist")
    if path.is_file():
        return path
    folder = newest_version(path) if versions(path) else path
    if not (folder / CHECKPOINT).is_file():
        raise PenwatchError(f"{folder} has no {CHECKPOINT}, as only a model trained here has")
    return folder / CHECKPOINT
