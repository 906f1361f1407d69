"""Times a span up to the point where its output is on disk. The peers import this too."""

from __future__ import annotations

import os
import resource
import time
from pathlib import Path
from typing import Callable, NamedTuple


class Times(NamedTuple):
    wall: float
    client_cpu: float  # Of this process and its children.
    machine_cpu: float  # Of every process, so the server's too.


def timed(work: Callable[[], object], sync: Path | None) -> Times:
    """Times `work` and then an fsync of the folder `sync` and its files."""
    before = _now()
    work()
    for path in [*sync.iterdir(), sync] if sync else []:
        descriptor = os.open(path, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
    return Times(*(end - start for start, end in zip(before, _now())))


def _now() -> Times:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open("/proc/stat") as stat:
        user, nice, system, _idle, _iowait, irq, softirq = map(int, stat.readline().split()[1:8])
    return Times(
        wall=time.perf_counter(),
        client_cpu=time.process_time() + children.ru_utime + children.ru_stime,
        machine_cpu=(user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK"),
    )
