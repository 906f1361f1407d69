"""Prints the results as Markdown."""

import os
import re
from pathlib import Path

from bench.job import MB, Result, Role, Verdict


def print_heading(server_version: str, repeat: int) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    print(
        f"{model[1] if model else 'Unknown CPU'}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GB, Linux {os.uname().release}. PostgreSQL {server_version} shares the "
        f"cores. Synthetic data, best of {repeat}."
    )


def print_results_header() -> None:
    _print_header(
        *("job", "rows", "contestant", "wall s", "client CPU s", "machine CPU s"),
        *("peak MB", "output MB", "against the source"),
    )


def print_result(job: str, rows: int, result: Result) -> None:
    writes = result.contestant.role is not Role.FLOOR
    check = "; ".join([result.difference or "equal", *result.changed_types])
    _print_row(
        job,
        f"{rows:,}",
        result.contestant.name,
        *(f"{seconds:.2f}" for seconds in result.times),
        f"{result.peak_memory / MB:.0f}",
        f"{result.output_size / MB:.1f}" if writes else "",
        check if writes else "",
    )


def print_verdicts(verdicts: list[tuple[str, Verdict]]) -> None:
    if not verdicts:
        return
    _print_header("job", "measure", "spile", "target", "result")
    for job, verdict in verdicts:
        outcome = ("met" if verdict.met else "**missed**") if verdict.target else ""
        _print_row(job, verdict.measure, verdict.value, verdict.target, outcome)


def _print_header(*names: str) -> None:
    print()
    _print_row(*names)
    _print_row(*["---"] * len(names))


def _print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
