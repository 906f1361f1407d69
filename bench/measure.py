"""Runs a job's contestants in turn, and checks what they wrote."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from bench.contents import Contents, changed_types, difference
from bench.job import Contestant, Lab, Result, Role, Study, Verdict
from bench.stopwatch import Times, timed
from tools import ENVS, ROOT


def compete(
    contestants: list[Contestant], source: Contents, repeat: int, scratch: Path
) -> list[Result]:
    """Alternates the contestants, so that a slow spell of the machine hits them all."""
    rounds = [[_run(each, source, scratch) for each in contestants] for _ in range(repeat)]
    return [_best(runs) for runs in zip(*rounds, strict=True)]


def conduct(study: Study, lab: Lab) -> list[Verdict]:
    """The study's figures, and last whether all of its outputs were right."""
    lab.folder.mkdir()
    start = time.monotonic()
    verdicts = study(lab)
    print(f"Took {time.monotonic() - start:.0f} s", file=sys.stderr)
    shutil.rmtree(lab.folder)
    found = "; ".join(lab.differences) or "equal"
    return [*verdicts, Verdict("against the source", found, "equal", not lab.differences)]


def _best(runs: tuple[Result, ...]) -> Result:
    # A wrong output in any run must show, however fast the others were.
    best = min(runs, key=lambda run: (run.difference is None, run.times.wall))
    return dataclasses.replace(best, peak_memory=max(run.peak_memory for run in runs))


def _run(contestant: Contestant, source: Contents, scratch: Path) -> Result:
    output, memory, stdout = scratch / "output", scratch / "memory", scratch / "stdout"
    output.mkdir()
    # A child's peak memory starts from its parent's size, so a small parent has to measure it.
    command = [str(ENVS / "test/bin/time"), "--format=%M", f"--output={memory}"]
    command += contestant.command(output)

    def execute() -> None:
        with stdout.open("w") as file:
            process = subprocess.run(command, cwd=ROOT, stdout=file, stderr=subprocess.PIPE)
        if process.returncode != 0:
            errors = process.stderr.decode(errors="replace")
            raise SystemExit(f"{contestant.name} exited with {process.returncode}:\n{errors}")

    os.sync()
    writes = contestant.role is not Role.FLOOR
    times = timed(execute, sync=output if writes and contestant.role is not Role.SPILE else None)
    if contestant.times_itself:
        times = Times(*json.loads(stdout.read_text()))

    files = sorted(output.glob(contestant.files))
    differs = difference(files, source) if writes else None
    result = Result(
        contestant,
        times,
        peak_memory=int(memory.read_text()) * 1024,
        output_size=sum(file.stat().st_size for file in files),
        difference=differs,
        changed_types=changed_types(files, source.columns) if writes and not differs else [],
    )
    shutil.rmtree(output)
    return result
