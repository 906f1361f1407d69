"""The two ends of the scale: memory on a large table, and start-up time on a tiny one."""

from functools import partial

from bench.contents import Contents
from bench.contestants import spile_copy
from bench.dataset import Dataset
from bench.job import Job
from bench.suites import Jobs
from bench.targets import bounded_memory, done_within


def memory(table: str, copies: int, data: Dataset) -> Job:
    """`table` holds each row of narrow `copies` times."""
    spile = spile_copy(data.postgres_url(table), table, "--format", "parquet")
    narrow = data.contents("narrow")
    source = Contents(narrow.columns, copies * narrow.rows, copies * narrow.checksum)
    return Job(source, [spile], [bounded_memory])


def ten_rows(data: Dataset) -> Job:
    spile = spile_copy(data.postgres_url("tiny"), "tiny", "--format", "parquet")
    return Job(data.contents("tiny"), [spile], [done_within(0.15)])


JOBS: Jobs = {
    "memory-1x": partial(memory, "narrow", 1),
    "memory-10x": partial(memory, "narrow_x10", 10),
    "ten-rows": ten_rows,
}
