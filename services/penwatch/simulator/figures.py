"""The shapes of sheep and of visitors, as ellipsoids. A figure faces +x, with z up, in metres."""

from dataclasses import dataclass
from math import cos, sin

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float, float]
# An ellipsoid from one point to another, its half width and half height, and its material.
Part = tuple[float, ...]
WOOL, SKIN, LEGS = range(3)

FLEECES = [
    (232, 226, 210),
    (214, 200, 170),
    (190, 176, 150),
    (160, 156, 150),
    (120, 84, 56),
    (52, 46, 44),
]
FLEECE_CHANCES = [0.33, 0.27, 0.15, 0.08, 0.1, 0.07]
FACES = [(228, 214, 200), (36, 32, 32), (130, 88, 58)]


@dataclass(frozen=True)
class Look:
    """`colours` has a row for each material. `mark` is the colour of patches or of spray paint."""

    colours: NDArray[np.float64]
    mark: NDArray[np.float64]
    mark_share: float
    shagginess: float
    girth: float
    grain_offset: NDArray[np.float64]


def sheep_look(rng: np.random.Generator) -> Look:
    fleece = rng.choice(FLEECES, p=FLEECE_CHANCES) * rng.uniform(0.9, 1.05) + rng.normal(0, 3, 3)
    face = np.minimum(rng.choice(FACES, p=[0.55, 0.3, 0.15]), fleece + 15)
    sprayed = rng.random() < 0.6
    mark = np.array(rng.permutation([200, 70, 80]) if sprayed else rng.choice(FLEECES[3:]))
    share = (0.04 if sprayed else 0.3) * (rng.random() < 0.35)
    colours = np.array([fleece, face, face * 0.9])
    return Look(
        colours, mark, share, rng.uniform(0.4, 1), rng.uniform(0.88, 1.12), rng.random(3) * 64
    )


def visitor_look(kind: str, rng: np.random.Generator) -> Look:
    if kind == "dog":
        coat = rng.choice([(28, 26, 26), (96, 58, 30), (160, 112, 58)])
        colours = np.array([coat, coat * 0.8, rng.choice([coat, np.full(3, 220)])], float)
    else:
        skin = np.array([215, 165, 135]) * rng.uniform(0.3, 1)
        colours = np.array([rng.uniform(20, 210, 3), skin, rng.uniform(20, 90, 3)])
    return Look(colours, colours[LEGS], 0.15 * (kind == "dog"), 0.08, 1, rng.random(3) * 64)


def _part(start: Point, end: Point, half_width: float, half_height: float, material: int) -> Part:
    return (*start, *end, half_width, half_height, material)


def sheep(
    girth: float,
    lowered: float,
    head_drop: float,
    head_turn: float,
    stride: float,
    swing: float,
    limp: float,
) -> list[Part]:
    """`lowered` and `head_drop` run from 0 to 1; `swing` is how far the legs reach, 0 at rest."""
    nod = limp * swing * max(sin(stride), 0)
    back = 0.53 - 0.35 * lowered
    front = back - 0.03 * head_drop * (1 - lowered) - 0.25 * nod
    wide, deep = girth * (0.185 + 0.045 * lowered), girth * (0.195 - 0.02 * lowered)
    curl = 0.07 * lowered
    parts = [
        _part((-0.43, -curl, back), (0.36, 0, front), wide, deep, WOOL),
        _part(
            (-0.44, -curl, back + 0.02), (-0.02, -curl / 2, back), 0.94 * wide, 0.95 * deep, WOOL
        ),
        _part((0, 0, front), (0.37, 0, front + 0.02), 0.8 * wide, 0.93 * deep, WOOL),
        _part((-0.39, -curl, back + 0.1), (-0.5, -curl, back - 0.15), 0.035, 0.035, WOOL),
    ]

    def ahead(point: Point, length: float, pitch: float, turn: float) -> Point:
        level = length * cos(pitch)
        x, y, z = point
        return (x + level * cos(turn), y + level * sin(turn), max(z + length * sin(pitch), 0.05))

    drop = head_drop + 2.5 * nod
    withers, neck_pitch, face_pitch = (0.24, 0, front + 0.04), 0.85 - 1.6 * drop, -0.4 - 0.85 * drop
    poll = ahead(withers, 0.24 + 0.06 * drop, neck_pitch, 0.6 * head_turn)
    neck = [ahead(withers, length, neck_pitch, 0.6 * head_turn) for length in (-0.12, 0.32)]
    face = [ahead(poll, length, face_pitch, head_turn) for length in (-0.06, 0.15, 0.03, 0.22)]
    parts += [
        _part(neck[0], neck[1], 0.085 * girth, 0.1 * girth, WOOL),
        _part(face[0], face[1], 0.066, 0.072, SKIN),
        _part(face[2], face[3], 0.043, 0.048, SKIN),
    ]
    for side in (-1, 1):
        ear = [ahead(poll, length, -0.1, head_turn + side * 1.7) for length in (0.03, 0.165)]
        parts.append(_part(ear[0], ear[1], 0.027, 0.016, SKIN))
        for x, height, beat in ((0.22, front, side), (-0.3, back, -side)):
            foot_x = x + swing * beat * sin(stride) + lowered * (0.26 if x > 0 else 0.2)
            foot_y = side * 0.09 + lowered * (0.04 if x > 0 else 0.2 - 0.05 * side)
            foot_z = 0.03 * lowered - 0.04 * (1 - lowered) + limp * 0.07 * (x > 0 and side > 0)
            hip = (x, side * 0.09, height - 0.06 * lowered)
            parts.append(_part(hip, (foot_x, foot_y, foot_z), 0.033, 0.04, LEGS))
    return parts


def person(stride: float) -> list[Part]:
    parts = [
        _part((0, 0, 0.75), (0.03, 0, 1.55), 0.21, 0.14, WOOL),
        _part((0.02, -0.26, 1.4), (0.02, 0.26, 1.4), 0.1, 0.09, WOOL),
        _part((0.04, 0, 1.5), (0.05, 0, 1.76), 0.085, 0.1, SKIN),
    ]
    for side in (-1, 1):
        reach = 0.28 * side * sin(stride)
        parts.append(_part((0, 0.1 * side, 1.05), (reach, 0.11 * side, -0.08), 0.085, 0.09, LEGS))
        parts.append(_part((0, 0.22 * side, 1.48), (-reach, 0.29 * side, 0.8), 0.05, 0.05, WOOL))
    return parts


def dog(stride: float) -> list[Part]:
    parts = [
        _part((-0.34, 0, 0.42), (0.32, 0, 0.43), 0.095, 0.11, WOOL),
        _part((0.18, 0, 0.43), (0.44, 0, 0.56), 0.062, 0.07, LEGS),
        _part((0.34, 0, 0.56), (0.52, 0, 0.55), 0.06, 0.06, WOOL),
        _part((0.44, 0, 0.54), (0.62, 0, 0.51), 0.027, 0.03, SKIN),
        _part((-0.28, 0, 0.46), (-0.7, 0.12 * sin(stride), 0.5), 0.035, 0.04, WOOL),
    ]
    for side in (-1, 1):
        parts.append(_part((0.39, 0.04 * side, 0.56), (0.37, 0.06 * side, 0.7), 0.02, 0.02, SKIN))
        for x, beat in ((0.2, side), (-0.25, -side)):
            foot = (x + 0.16 * beat * sin(stride), 0.06 * side, -0.03)
            parts.append(_part((x, 0.06 * side, 0.45), foot, 0.025, 0.03, LEGS))
    return parts


def cart(stride: float) -> list[Part]:
    """A barrow, and the person who pushes it."""
    parts = [
        *person(stride),
        _part((0.6, 0, 0.5), (1.6, 0, 0.5), 0.36, 0.16, LEGS),
        _part((0.75, 0, 0.6), (1.45, 0, 0.6), 0.25, 0.14, SKIN),
        _part((1.3, 0, 0.19), (1.68, 0, 0.19), 0.045, 0.19, LEGS),
    ]
    return parts + [_part((0, y, 0.85), (1.1, y, 0.45), 0.025, 0.025, LEGS) for y in (-0.28, 0.28)]


VISITOR_SHAPES = {"person": person, "dog": dog, "cart": cart}
