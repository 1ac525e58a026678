"""An object in another process. The objects are the standard library's."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from penwatch.errors import UnavailableError
from penwatch.helper import Helper
from serving import eventually

LEAVES_A_HELPER = """
import os, sys
from penwatch.helper import Helper
helper = Helper("tempfile:TemporaryDirectory")
helper.begin(None, None, sys.argv[1])
print(helper.call("strip"), flush=True)
os.kill(os.getpid(), 9)
"""


def holding(thing, **how):
    helper = Helper("contextlib:nullcontext", **how)
    helper.begin(thing)
    return helper


def test_calls_from_many_threads_each_get_their_own_answer():
    answers = {}
    with holding(list(range(40))) as helper:
        threads = [
            threading.Thread(target=lambda n=n: answers.update({n: helper.call("index", n)}))
            for n in range(40)
        ]
        for step in ("start", "join"):
            for thread in threads:
                getattr(thread, step)()
    assert answers == {n: n for n in range(40)}


def test_an_error_comes_back_and_the_helper_goes_on(tmp_path):
    with holding(tmp_path / "absent") as helper:
        with pytest.raises(FileNotFoundError, match="absent"):
            helper.call("read_text")
        with pytest.raises(RuntimeError, match="(?s)Traceback.*ValueError: Invalid suffix"):
            helper.call("with_suffix", "no dot")
        assert helper.call("exists") is False


def test_a_failure_to_begin_is_the_answer_to_every_call(tmp_path):
    with Helper("builtins:open") as helper:
        helper.begin(tmp_path / "absent")
        for method in ("read", "tell"):
            with pytest.raises(FileNotFoundError):
                helper.call(method)


def test_one_that_hangs_is_ended(tmp_path):
    os.mkfifo(tmp_path / "silent")
    with holding(tmp_path / "silent", timeout_s=0.5) as helper:
        for _ in range(2):
            with pytest.raises(UnavailableError, match=f"status -{signal.SIGKILL}"):
                helper.call("read_text")


def test_it_tidies_up_even_when_its_owner_is_killed(tmp_path):
    said = subprocess.run(
        [sys.executable, "-c", LEAVES_A_HELPER, tmp_path], capture_output=True, text=True
    )
    assert Path(said.stdout.strip()).parent == tmp_path
    assert not said.stderr
    eventually(lambda: not any(tmp_path.iterdir()))
