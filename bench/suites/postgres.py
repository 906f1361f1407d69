"""Full loads from PostgreSQL to files on local disk."""

import shlex
from functools import partial

from bench.contestants import adbc, floor, python_peer, shell_peer, spile_copy
from bench.dataset import TABLES, Dataset
from bench.job import Job
from bench.suites import Jobs
from bench.targets import bounded_memory, faster_by, no_larger, size_within
from tools import ENVS


def to_parquet(table: str, data: Dataset) -> Job:
    url = data.postgres_url(table)
    return Job(
        data.contents(table),
        [
            spile_copy(url, table, "--format", "parquet"),
            *adbc(url, table),
            python_peer("connectorx", "connectorx", [url, *data.halves(table)]),
            floor(data, table),
        ],
        [faster_by(2.5 if table == "wide" else 2), no_larger, bounded_memory],
    )


def to_csv(table: str, data: Dataset) -> Job:
    url = data.postgres_url(table)
    return Job(
        data.contents(table),
        [
            spile_copy(url, table, "--format", "csv"),
            shell_peer("psql", data.csv_command(table), "table.csv"),
            floor(data, table),
        ],
        [faster_by(1.5), bounded_memory],
    )


def to_gzip(table: str, data: Dataset) -> Job:
    url = data.postgres_url(table)
    igzip = shlex.quote(str(ENVS / "test/bin/igzip"))
    return Job(
        data.contents(table),
        [
            spile_copy(url, table, "--format", "csv", "--compression", "gzip"),
            shell_peer("psql and igzip", f"{data.csv_command(table)} | {igzip} -c", "table.csv.gz"),
            floor(data, table),
        ],
        [faster_by(1.3), size_within(1.35, "gzip -6", data.gzip_size(table)), bounded_memory],
    )


JOBS: Jobs = {
    f"postgres-{output}-{table}": partial(job, table)
    for output, job in {"parquet": to_parquet, "csv": to_csv, "gzip": to_gzip}.items()
    for table in TABLES
}
