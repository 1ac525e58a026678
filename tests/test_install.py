"""The package as users get it: built, installed afresh, and run far from the checkout."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support import read_summary

pytestmark = pytest.mark.install
CHECKOUT = Path(__file__).resolve().parents[1]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_analyses_video_without_torch(tmp_path, source):
    venv.create(tmp_path / "env", with_pip=True)

    def run(program, *arguments):
        return subprocess.run(
            [tmp_path / "env" / "bin" / program, *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    installed = run("pip", "install", "--no-compile", source(tmp_path))
    assert installed.returncode == 0, installed.stderr
    assert "No module named 'torch'" in run("python", "-c", "import torch").stderr
    run("penwatch", "simulate", "--out", "pen", "--seconds", "5", "--animals", "4")
    analysed = run("penwatch", "analyze", "pen/video.mp4", "--out", "report", "--annotate")
    assert analysed.returncode == 0, analysed.stderr
    assert read_summary(tmp_path / "report")["head_count"] == 4
    assert "[train] extra" in run("penwatch", "train", "sequence", "--out", "models").stderr
