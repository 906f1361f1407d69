"""Measures spile beside its peers. Fails if spile's output differs from its source."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench import report
from bench.dataset import Dataset
from bench.delta import STUDIES
from bench.job import Lab, Role, Study
from bench.measure import compete, conduct
from bench.suites import Jobs, all_jobs
from tools.postgres import Postgres, clean_environment, exit_on_termination

# No background work may disturb a timing. All else is at PostgreSQL's defaults.
SERVER_SETTINGS = {"autovacuum": "off", "fsync": "off"}


def parse_arguments(jobs: Jobs, studies: dict[str, Study]) -> argparse.Namespace:
    names = ", ".join([*jobs, *studies])
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, epilog=f"jobs: {names}"
    )
    add = parser.add_argument
    add("--only", nargs="+", default=[""], metavar="TEXT", help="jobs with any TEXT in their name")
    add("--skip", nargs="+", default=[], metavar="TEXT", help="contestants to leave out, likewise")
    add("--rows", type=int, default=1_000_000, help="rows of wide; mixed has 2× and narrow 3×")
    add("--repeat", type=int, default=3, help="runs of each contestant; the fastest counts")
    add("--requests", type=int, default=10_000, help="length of the history in delta-small")
    add("--keep", type=Path, metavar="DIR", help="keep the loaded data here for the next run")
    args = parser.parse_args()
    if args.rows < 10 or args.repeat < 1:
        parser.error("--rows must be at least 10, and --repeat at least 1")
    args.jobs, args.studies = (
        {name: job for name, job in kind.items() if any(t in name for t in args.only)}
        for kind in (jobs, studies)
    )
    if not args.jobs and not args.studies:
        parser.error(f"--only matches none of: {names}")
    return args


def run_jobs(args: argparse.Namespace, data: Dataset, scratch: Path) -> bool:
    """Returns whether all of spile's outputs were right."""
    report.print_heading(data.server.psql("show server_version"), args.repeat)
    if args.jobs:
        report.print_results_header()
    verdicts = []
    correct = True
    for name, make_job in args.jobs.items():
        job = make_job(data)
        contestants = [c for c in job.contestants if not any(t in c.name for t in args.skip)]
        results = compete(contestants, job.source, args.repeat, scratch)
        peers = [result for result in results if result.contestant.role is Role.PEER]
        fastest = min(peers, key=lambda peer: peer.times.wall, default=None)
        for result in results:
            report.print_result(name, job.source.rows, result)
            if result.contestant.role is Role.SPILE:
                correct &= result.difference is None
                verdicts += [(name, v) for judge in job.targets if (v := judge(result, fastest))]
    for name, study in args.studies.items():
        print(f"Measuring {name}", file=sys.stderr)
        lab = Lab(data, scratch / name, args.repeat, args.requests)
        verdicts += [(name, verdict) for verdict in conduct(study, lab)]
        correct &= not lab.differences
    report.print_verdicts(verdicts)
    return correct


def main() -> None:
    args = parse_arguments(all_jobs(), STUDIES)
    exit_on_termination()
    for name in os.environ.keys() - clean_environment().keys():
        del os.environ[name]

    with ExitStack() as stack:
        # Not /tmp, which is often in memory and would make every fsync free.
        temporary = tempfile.TemporaryDirectory(prefix="spile-bench-", dir="/var/tmp")
        scratch = Path(stack.enter_context(temporary))
        scratch.chmod(0o755)  # The server may run as another user.
        folder = (args.keep or scratch).resolve() / f"rows-{args.rows}"
        server = stack.enter_context(Postgres(SERVER_SETTINGS, data=folder / "postgres"))
        if not run_jobs(args, Dataset(server, folder, args.rows), scratch):
            sys.exit("spile's output differs from its source")


if __name__ == "__main__":
    main()
