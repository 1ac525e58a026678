import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
_cache = tempfile.TemporaryDirectory(prefix="penwatch-cache-")
os.environ["XDG_CACHE_HOME"] = _cache.name
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    from stack.servers import Postgres

    with tempfile.TemporaryDirectory() as folder, Postgres(Path(folder)) as server:
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    from stack.servers import Seaweed

    with Seaweed(tmp_path_factory.mktemp("s3")) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.variables.items():
            patch.setenv(name, value)
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.stack)])
def open_store(request, tmp_path):
    """Every test that stores anything through this runs on both kinds of storage."""
    from penwatch.storage.store import Store

    places = []
    if request.param == "postgres":
        places = [request.getfixturevalue(name).new() for name in ("postgres", "s3")]
    return lambda: Store(tmp_path / "store", *places)


@pytest.fixture
def store(open_store):
    with open_store() as store:
        yield store


@pytest.fixture
def yard(store):
    from yard import Yard

    return Yard(store)
