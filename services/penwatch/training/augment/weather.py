"""Changes of light, air and encoding, which move no box.

Each of WEATHER takes and gives one (3, height, width) picture in 0..1.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def blur(x: Tensor, rng: np.random.Generator) -> Tensor:
    """The lamb paper's kernel, which is the 3x3 mean."""
    return functional.avg_pool2d(x, 3, 1, 1, count_include_pad=False)


def fog(x: Tensor, rng: np.random.Generator) -> Tensor:
    """The aggression paper's Algorithm 1: thickest at the centre."""
    depth = math.sqrt(max(x.shape[1:])) - 0.04 * _from_centre_px(x)
    transmission = torch.exp(-rng.uniform(0.015, 0.06) * depth).clamp(0, 1)
    return x * transmission + rng.uniform(0.5, 0.9) * (1 - transmission)


def rain(x: Tensor, rng: np.random.Generator) -> Tensor:
    return _falling(x, rng, density=rng.uniform(0.001, 0.005), length_px=5, width_px=0.5, glow=0.5)


def snow(x: Tensor, rng: np.random.Generator) -> Tensor:
    return _falling(x, rng, density=rng.uniform(0.001, 0.005), length_px=2, width_px=1.2, glow=0.9)


def night(x: Tensor, rng: np.random.Generator) -> Tensor:
    """As under an infrared lamp: grey, darker away from the centre, and grainy."""
    mix = torch.tensor(rng.dirichlet([3, 3, 1]), dtype=x.dtype, device=x.device)
    lamp = 1 - rng.uniform(0, 1.2) * (_from_centre_px(x) / max(x.shape[1:])) ** 2
    grey = (x * mix[:, None, None]).sum(0) ** rng.uniform(0.8, 1.4) * lamp * rng.uniform(0.5, 1)
    return (grey + torch.randn_like(grey) * rng.uniform(0, 0.035)).expand_as(x)


def compression(x: Tensor, rng: np.random.Generator) -> Tensor:
    """A codec's blocks and ringing: the 8x8 cosine transform, coarsely rounded."""
    _, height, width = x.shape
    n = torch.arange(8, device=x.device)
    basis = functional.normalize(torch.cos(math.pi * n[:, None] * (n + 0.5) / 8), dim=1)
    padded = functional.pad(x, (0, -width % 8, 0, -height % 8), mode="replicate")
    blocks = padded.unfold(1, 8, 8).unfold(2, 8, 8)
    step = rng.uniform(0.02, 0.07) * (1 + n[:, None] + n)
    blocks = basis.T @ ((basis @ blocks @ basis.T / step).round() * step) @ basis
    return blocks.transpose(2, 3).reshape(padded.shape)[:, :height, :width]


WEATHER = {change.__name__: change for change in (fog, rain, snow, night, blur, compression)}


def _falling(
    x: Tensor,
    rng: np.random.Generator,
    *,
    density: float,
    length_px: float,
    width_px: float,
    glow: float,
) -> Tensor:
    """Specks of noise, each drawn out into a slanting Gaussian streak."""
    specks = (torch.rand_like(x[:1]) < density).to(x.dtype)
    slant, reach = rng.uniform(-0.6, 0.6), round(2 * length_px)
    span = torch.arange(-reach, reach + 1, device=x.device)
    along = span[:, None] * math.cos(slant) + span * math.sin(slant)
    across = span * math.cos(slant) - span[:, None] * math.sin(slant)
    streak = torch.exp(-((along / length_px) ** 2 + (across / width_px) ** 2) / 2)
    cover = functional.conv2d(specks, streak[None, None], padding=reach).clamp(max=1)
    return x + glow * cover * (1 - x)


def _from_centre_px(x: Tensor) -> Tensor:
    rows, columns = (torch.arange(n, device=x.device) - n / 2 for n in x.shape[1:])
    return torch.hypot(rows[:, None], columns)


def vary_light(pictures: Tensor) -> Tensor:
    """uint8 pictures to 0..1, with other colours, exposure and noise; one in six turns grey."""
    count, _, height, width = pictures.shape

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return torch.rand(count, channels, 1, 1, device=pictures.device) * (high - low) + low

    colour = uniform(0, 1) > 1 / 6
    x = pictures / 255
    grey = x.mean(1, keepdim=True)
    x = (grey + (x - grey) * uniform(0.5, 1.5) * colour) * (1 + uniform(-0.1, 0.1, 3) * colour)
    x = (x - 0.45) * uniform(0.65, 1.25) + 0.45
    grain = torch.randn(1, 1, height, width, device=pictures.device) * uniform(0, 0.17) ** 2
    return (x * uniform(0.6, 1.3) + grain).clamp(0, 1)
