"""An account of the seconds that ingest has taken, to hold against what is stored."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from cluster.kube import until
from penwatch.errors import NotFoundError, UnavailableError
from serving import jpegs, minutes_ago, timed

CLIP_S = 2


class Ledger:
    """Pushes one clip again and again, each time into a minute of its own.

    Ingest's reply says that a clip has reached the spool. Each such minute must then hold just
    what the first one does, which was pushed in calm: less is a loss, and more is a repeat.
    """

    def __init__(self, client, pen):
        self._client, self.pen, self._frames = client, pen, jpegs()[: 5 * CLIP_S]
        self._minutes = itertools.count(int(minutes_ago(24 * 60)), 60)
        self.spooled, self.broken = [], []
        until(self.push)
        self._whole = until(lambda: self._complete(self.spooled[0]))
        assert self._whole[1] == pytest.approx(6 * CLIP_S, rel=0.2)

    def push(self, start_s=None):
        start_s, safe_s = start_s or next(self._minutes), [0]
        with suppress(UnavailableError, NotFoundError):
            safe_s += self._client.push_frames(f"{self.pen}/top", timed(start_s, self._frames))
        is_spooled = safe_s[-1] >= start_s + CLIP_S
        (self.spooled if is_spooled else self.broken).append(start_s)
        return is_spooled

    @contextmanager
    def pushing(self):
        stop = threading.Event()

        def keep():
            while not stop.wait(0.5):
                self.push()

        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(keep)
            try:
                yield
            finally:
                stop.set()
            work.result()

    def wait_for_more(self):
        before = len(self.spooled)
        until(lambda: len(self.spooled) > before + 1)

    def audit(self):
        # The spool is carried oldest first, so this one is the last to arrive.
        until(self.push)
        until(lambda: self._complete(self.spooled[-1]))
        assert {self._stored(start_s) for start_s in self.spooled} == {self._whole}
        assert all(self._stored(start_s)[1] <= self._whole[1] for start_s in self.broken)
        print(f"{len(self.spooled)} clips were spooled and stored once; {len(self.broken)} broke")

    def _complete(self, start_s):
        return (stored := self._stored(start_s))[0] >= CLIP_S and stored

    def _stored(self, start_s):
        """Seconds, and animal-seconds."""
        with suppress(NotFoundError):
            report = self._client.report(self.pen, start_s, start_s + 60)
            budget = report.budget
            animal_s = budget.standing_s + budget.lying_s + budget.eating_s
            return round(report.observed_s, 3), round(animal_s, 3)
        return 0, 0
