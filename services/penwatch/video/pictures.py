"""Still pictures from disk."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.errors import PenwatchError

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"})


def find_pictures(paths: Sequence[Path]) -> dict[Path, str]:
    """The pictures named or in the folders named, each with its name below their common folder."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise PenwatchError(f"{path} does not exist")
        inside = [
            p
            for p in sorted(path.rglob("[!.]*"))
            if p.suffix.lower() in PICTURE_SUFFIXES and p.is_file()
        ]
        if path.is_dir() and not inside:
            raise PenwatchError(f"{path} holds no pictures")
        found += inside or [path]
    root = os.path.commonpath(
        [path.absolute() if path.is_dir() else path.absolute().parent for path in paths]
    )
    return {path: path.absolute().relative_to(root).as_posix() for path in found}


def read_picture(path: Path) -> NDArray[np.uint8]:
    """The picture as (height, width, 3) RGB, turned upright by its EXIF orientation."""
    return decode_picture(path.read_bytes(), str(path))


def decode_picture(data: bytes, name: str) -> NDArray[np.uint8]:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise PenwatchError(f"{name} is not a picture that can be read")
    return np.asarray(pixels, np.uint8)


def scaled(pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    if pixels.shape[1::-1] == size:
        return pixels
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)


def encode_jpeg(pixels: NDArray[np.uint8], quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
