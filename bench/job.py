"""What a suite declares, and what comes of running it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from bench.contents import Contents
from bench.dataset import Dataset
from bench.stopwatch import Times

MB = 1 << 20


class Role(Enum):
    SPILE = auto()  # Syncs its own output, which must equal the source.
    PEER = auto()  # The targets are set against the fastest of these.
    REFERENCE = auto()  # Shown for comparison; no target depends on it.
    FLOOR = auto()  # A reference that writes nothing.


@dataclass(frozen=True)
class Contestant:
    name: str
    role: Role
    command: Callable[[Path], list[str]]  # Given an empty folder to write into.
    files: str = "*"  # The data files' pattern within that folder.
    times_itself: bool = False  # Prints its `Times` as JSON, which leaves out its start-up.


@dataclass(frozen=True)
class Result:
    """A contestant's fastest run, with the highest peak of memory among its runs."""

    contestant: Contestant
    times: Times
    peak_memory: int
    output_size: int
    difference: str | None
    changed_types: list[str]


@dataclass(frozen=True)
class Verdict:
    measure: str
    value: str
    target: str = ""  # A figure without one is shown for comparison.
    met: bool = True


# Judges spile's result, given the fastest peer's. Gives no verdict if it needs a peer and none ran.
Target = Callable[[Result, Result | None], Verdict | None]


@dataclass(frozen=True)
class Job:
    source: Contents
    contestants: list[Contestant]
    targets: list[Target]


@dataclass(frozen=True)
class Lab:
    """What a study works with."""

    data: Dataset
    folder: Path  # Empty, and deleted afterwards.
    repeat: int
    requests: int
    differences: list[str] = field(default_factory=list)  # Between outputs and their sources.


# A job that is no race between contestants: it takes its own measurements.
Study = Callable[[Lab], list[Verdict]]
