import numpy as np
import pytest

from serving import QUARREL, pictures
from stack.cluster import Cluster
from stack.servers import Mediamtx
from support import encode


@pytest.fixture(scope="package")
def cluster(tmp_path_factory, postgres, s3):
    with Cluster(tmp_path_factory.mktemp("cluster"), postgres, s3) as running:
        yield running


@pytest.fixture(scope="package")
def mediamtx(tmp_path_factory):
    with Mediamtx(tmp_path_factory.mktemp("mediamtx"), "ca@na#ry%2 7/x") as server:
        yield server


@pytest.fixture(scope="package")
def videos(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("videos"), pictures(QUARREL, 10)
    return {
        name: encode(folder / f"{name}.mp4", frames, np.arange(len(frames)) / 10, codec)
        for name, codec in (("h264", "libx264"), ("hevc", "libx265"))
    }
