"""Memory is bounded by the budget, not by the rows."""

import pyarrow.compute as pc

from tests.support.binary import flags
from tests.support.databases import SqliteDatabase
from tests.support.formats import each_file_ending
from tools import ENVS

BUDGET_MB = 256


def peak_megabytes(spile, source, files):
    report = spile.folder / "peak"
    words = ["copy", source.url, "t", "lake", *flags(workers=2, memory=f"{BUDGET_MB}MB", **files)]
    spile.run(*words, wrapper=[ENVS / "test/bin/time", "-f", "%M", "-o", report])
    return int(report.read_text()) / 1024


@each_file_ending
def test_huge_rows_after_tiny_ones_stay_in_budget(spile, source, files):
    tiny, huge, size = 100_000, 28, 10_000_000
    if isinstance(source, SqliteDatabase):
        text = f"i || hex(zeroblob({size // 2 - 3}))"
    else:
        text = f"i || repeat(repeat('0', 1000), {size // 1000 - 1}) || repeat('0', 994)"
    source.execute(f"""
        create view t as select i id, case when i <= {tiny} then 'x' else {text} end body
        from {source.series(tiny + huge)}""")
    assert peak_megabytes(spile, source, files) <= BUDGET_MB
    lengths = pc.binary_length(spile.container().table()["body"])
    assert lengths.to_pylist() == [1] * tiny + [size] * huge
    for path in spile.container().data_files():
        path.unlink()


@each_file_ending
def test_five_hundred_columns_stay_in_budget(spile, source, files):
    rows = 6000
    columns = ", ".join(f"c{n} bigint" for n in range(500))
    values = ", ".join(f"i * {n + 1}" for n in range(500))
    source.execute(
        f"create table t ({columns}); insert into t select {values} from {source.series(rows)}"
    )
    assert peak_megabytes(spile, source, files) <= BUDGET_MB
    sums = [pc.sum(column).as_py() for column in spile.container().table().columns]
    assert sums == [(n + 1) * rows * (rows + 1) // 2 for n in range(500)]


def test_a_small_budget_carries_fewer_workers_and_says_so(spile, sqlite):
    sqlite.fill(1)
    result = spile.run("copy", sqlite.url, "t", "lake", "--workers=8", "--memory=80MB")
    assert "2 of the 8 workers" in result.stderr
    assert "at least" in spile.copy_fails(sqlite, memory="1MB", status=2)
