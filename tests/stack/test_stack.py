import json
from collections import Counter

import pytest
from tritonclient.grpc import InferenceServerClient

from foreign_models import write_onnx
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.video.pictures import encode_jpeg
from serving import ADMIN, Serve, free_port
from stack.triton_server import triton_server
from support import comparable_outputs, penwatch, read_summary

pytestmark = pytest.mark.stack


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    coco = write_onnx(folder / "coco.onnx", "yolov8", ["person", "sheep", "cow"])
    penwatch("import", coco, "--out", folder / "own")
    penwatch("export", folder / "own", "--target", "cpu", "--out", folder / "cpu")
    return folder / "cpu"


@pytest.fixture(scope="module")
def triton(repository):
    with triton_server(repository.parent, free_port(), repository) as url:
        yield url


@pytest.fixture(scope="module")
def embedded(tmp_path_factory, repository):
    folder = tmp_path_factory.mktemp("pen")
    penwatch("simulate", "--out", folder, "--seed", 1, "--seconds", 300, "--fights-per-hour", 50)
    penwatch("analyze", folder / "video.mp4", "--out", folder, "--models", repository)
    tracks, episodes, summary = outputs = comparable_outputs(folder)
    assert len(tracks) > 7 * 300
    assert len(episodes) >= 2
    assert summary["score"] is not None
    return folder / "video.mp4", outputs


def inferences(url):
    with InferenceServerClient(url) as client:
        counts = Counter()
        for version in client.get_inference_statistics().model_stats:
            counts[version.name] += version.inference_count
        return counts


def test_four_processes_and_triton_give_the_embedded_tracks_and_episodes(
    triton, embedded, tmp_path
):
    video, expected = embedded
    before = inferences(triton)
    with (
        Serve("tracking", folder=tmp_path) as tracking,
        Serve("sequence", "--triton", triton, folder=tmp_path) as sequence,
        Serve("welfare", "registry", folder=tmp_path) as welfare,
    ):
        others = [
            "--tracking",
            tracking.address,
            "--sequence",
            sequence.address,
            "--welfare",
            welfare.address,
        ]
        with Serve("ingest", "--triton", triton, *others, folder=tmp_path) as ingest:
            penwatch("analyze", video, "--out", tmp_path, "--server", ingest.address, token=ADMIN)
    assert comparable_outputs(tmp_path) == expected
    after = inferences(triton)
    assert after["ghost_yolo"] - before["ghost_yolo"] == expected[2]["video"]["frames_analysed"]
    assert after["aggression_lstm"] > before["aggression_lstm"]


def test_one_process_and_triton_give_them_too(triton, embedded, tmp_path):
    penwatch("analyze", embedded[0], "--out", tmp_path, "--triton", triton)
    assert comparable_outputs(tmp_path) == embedded[1]


def test_the_paper_profile_runs_yolov4_beside_ghost_yolo_on_triton(triton, repository, tmp_path):
    penwatch("simulate", "--out", tmp_path, "--seed", 1, "--seconds", 60, "--animals", 6)
    job = ["analyze", tmp_path / "video.mp4", "--profile", "paper", "--out"]
    penwatch(*job, tmp_path / "here", "--models", repository)
    before = inferences(triton)
    with Serve("--triton", triton, folder=tmp_path) as server:
        penwatch(*job, tmp_path / "there", "--server", server.address, token=ADMIN)
    after = inferences(triton)
    *_, summary = outputs = comparable_outputs(tmp_path / "there")
    for name in ("yolov4", "ghost_yolo"):
        assert after[name] - before[name] == summary["video"]["frames_analysed"] >= 60
    assert outputs == comparable_outputs(tmp_path / "here")
    assert [model["name"] for model in summary["models"][:2]] == ["yolov4", "ghost_yolo"]
    assert summary["budget"]["seen_s"] > 0.9 * 6 * 60
    # The narrow YOLOv4 can take a shadow or a second box for one more.
    assert summary["head_count"] <= 7


def test_an_imported_model_runs_on_triton(triton, tmp_path):
    penwatch("simulate", "--out", tmp_path, "--seconds", 4, "--animals", 4)
    penwatch(
        "analyze",
        tmp_path / "video.mp4",
        "--out",
        tmp_path,
        "--triton",
        triton,
        "--detector",
        "coco",
    )
    assert [animal["unknown_share"] for animal in read_summary(tmp_path)["animals"]] == [1] * 4


def test_detect_runs_on_triton(triton, tmp_path):
    shot = Renderer(live(Scenario(seconds=1, animals=4))).shot(0)
    (tmp_path / "pen.jpg").write_bytes(encode_jpeg(shot.pixels))
    penwatch("detect", tmp_path / "pen.jpg", "--out", tmp_path / "found.json", "--triton", triton)
    assert len(json.loads((tmp_path / "found.json").read_text())["annotations"]) == 4


def test_classify_runs_on_triton(triton, embedded, tmp_path):
    before, sequence = inferences(triton), embedded[0].parent
    penwatch("classify", sequence, "--out", tmp_path / "here.csv")
    penwatch("classify", sequence, "--out", tmp_path / "there.csv", "--triton", triton)
    assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text()
    assert inferences(triton)["aggression_lstm"] > before["aggression_lstm"]
