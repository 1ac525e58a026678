import shutil

import numpy as np
import pytest

from penwatch.inference import compiled, engine
from penwatch.inference.model import DETECTOR
from penwatch.inference.repository import SHIPPED_MODELS
from penwatch.inference.source import ModelSource
from repositories import add_version

PICTURE = np.random.default_rng(0).integers(0, 255, (1, 64, 96, 3), np.uint8)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "penwatch"


def answer(repository=None, picture=PICTURE, *, cached=True):
    model = ModelSource(repository, cached=cached).open(DETECTOR, steady_shape=True)
    return model.infer(picture)["animals"]


def test_the_second_start_compiles_nothing_and_answers_the_same(cache, monkeypatch):
    first = answer()
    monkeypatch.setattr(engine.openvino.Core, "compile_model", None)
    assert (answer() == first).all()


def test_a_damaged_entry_is_made_anew(cache):
    first, (entry,) = answer(), cache.iterdir()
    data = bytearray(entry.read_bytes())
    data[400_000:600_000] = bytes(200_000)
    entry.write_bytes(data)
    assert (answer() == first).all()
    assert entry.read_bytes() != data


def test_other_weights_and_shapes_have_their_own_entries_up_to_a_limit(
    cache, tmp_path, monkeypatch
):
    monkeypatch.setattr(compiled, "MOST_ENTRIES", 2)
    repository = shutil.copytree(SHIPPED_MODELS, tmp_path / "models")
    add_version(repository, 9, gain=1.1)
    assert not np.allclose(answer(), answer(repository))
    assert answer(picture=PICTURE[:, :32]).shape != answer(cached=False).shape
    assert len(list(cache.iterdir())) == 2


def test_a_cache_that_cannot_be_written_changes_nothing(cache):
    cache.parent.write_text("a file")
    assert (answer() == answer(cached=False)).all()
