"""What running servers use over a stretch of time, from Linux's and PostgreSQL's own counters."""

import os
import re
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

CONNECTION = re.compile(r":(\d+) +(\S+) *\n\t(.*)")
BYTES = re.compile(r"\bbytes_(?:sent|received):(\d+)")


@dataclass(frozen=True)
class Usage:
    """By server. `bytes_per_s` is the TCP payload, both ways, of the connections made to it."""

    cores: dict[str, float]
    memory_mb: dict[str, float]
    bytes_per_s: dict[str, float]
    wal_bytes_per_s: float


def family(pid: int) -> list[Path]:
    found = [Path(f"/proc/{pid}")]
    for children in found[0].glob("task/*/children"):
        with suppress(OSError):
            found += [each for child in children.read_text().split() for each in family(int(child))]
    return found


def listener(port: int) -> int:
    line = subprocess.check_output(["ss", "-Htlnp", f"sport = :{port}"], text=True)
    return int(re.findall(r"pid=(\d+)", line)[0])


def cpu_s(pid: int) -> float:
    """Its own, and that of its children, living or not."""
    ticks = 0
    for process in family(pid):
        with suppress(OSError):
            ticks += sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def memory_mb(pid: int) -> float:
    """Resident. Pages that the processes of one server share count once."""
    processes, kib = family(pid), 0
    field = "Pss" if len(processes) > 1 else "Rss"
    for process in processes:
        with suppress(OSError, IndexError):
            kib += int(re.findall(rf"\n{field}: +(\d+)", (process / "smaps_rollup").read_text())[0])
    return kib * 1024 / 1e6


class Meter:
    def __init__(self, ports: dict[str, int], database) -> None:
        self._names = {port: name for name, port in ports.items()}
        self._pids = {name: listener(port) for name, port in ports.items()}
        self._database = database

    def over(self, duration_s: float) -> Usage:
        began_s, cpu, wal = time.monotonic(), self._cpu_s(), self._wal_bytes()
        before = self._carried()
        # A connection takes its counts with it when it closes, so they are read often.
        after = dict(before)
        while (left_s := began_s + duration_s - time.monotonic()) > 0:
            time.sleep(min(left_s, 0.5))
            after |= self._carried()
        taken_s, carried = time.monotonic() - began_s, Counter()
        for (name, peer), count in after.items():
            carried[name] += count - before.get((name, peer), 0)
        return Usage(
            {name: (used_s - cpu[name]) / taken_s for name, used_s in self._cpu_s().items()},
            {name: memory_mb(pid) for name, pid in self._pids.items()},
            {name: carried[name] / taken_s for name in self._pids},
            (self._wal_bytes() - wal) / taken_s,
        )

    def _cpu_s(self) -> dict[str, float]:
        return {name: cpu_s(pid) for name, pid in self._pids.items()}

    def _wal_bytes(self) -> int:
        query = "SELECT pg_current_wal_insert_lsn() - '0/0'"
        return int(self._database.execute(query).fetchone()[0])

    def _carried(self) -> dict[tuple[str, str], int]:
        ours = " or ".join(f"sport = :{port}" for port in self._names)
        text = subprocess.check_output(["ss", "-Htin", "state", "established", ours], text=True)
        return {
            (self._names[int(port)], peer): sum(map(int, BYTES.findall(details)))
            for port, peer, details in CONNECTION.findall(text)
        }
