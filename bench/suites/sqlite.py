"""Full loads from SQLite to files on local disk."""

import shlex
from functools import partial

from bench.contestants import adbc, shell_peer, spile_copy
from bench.dataset import SQLITE_SHELL, TABLES, Dataset
from bench.job import Job
from bench.suites import Jobs
from bench.targets import bounded_memory, faster_by


def to_parquet(table: str, data: Dataset) -> Job:
    url = f"sqlite:{data.sqlite_file(table)}"
    return Job(
        data.contents(table),
        [
            spile_copy(url, table, "--format", "parquet"),
            *adbc(url, table),
        ],
        [faster_by(2.5), bounded_memory],
    )


def to_csv(table: str, data: Dataset) -> Job:
    file = data.sqlite_file(table)
    export = shlex.join([*SQLITE_SHELL, "-csv", "-header", str(file), f"select * from {table}"])
    return Job(
        data.contents(table),
        [
            spile_copy(f"sqlite:{file}", table, "--format", "csv"),
            shell_peer("sqlite3", export, "table.csv"),
        ],
        [faster_by(3), bounded_memory],
    )


JOBS: Jobs = {
    f"sqlite-{output}-{table}": partial(job, table)
    for output, job in {"parquet": to_parquet, "csv": to_csv}.items()
    for table in TABLES
}
