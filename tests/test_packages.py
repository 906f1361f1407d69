"""How rows are divided among files."""

import random
from contextlib import closing

import pytest

from tests.support.databases import MANY, SqliteDatabase, numbered
from tests.support.formats import each_compression, each_file_ending

# Kind of data: its columns, its number of rows, and how to make one.
SHAPES = {
    "incompressible": (["blob"], 30_000, lambda r: [r.randbytes(100)]),
    "constant": (["text", "integer"], 60_000, lambda r: ["the same in every row", 7]),
    "wide": (["integer"] * 40, 8_000, lambda r: [r.getrandbits(40) for _ in range(40)]),
    "sparse": (
        ["real"] * 8,
        40_000,
        lambda r: [r.random() if r.random() < 0.05 else None for _ in range(8)],
    ),
    "changing": (["blob"], 8_000, lambda r: [r.choice([bytes(500), r.randbytes(500), b""])]),
}
SIZES = [
    *(("incompressible", 64), ("incompressible", 1024), ("constant", 16), ("constant", 100)),
    *(("wide", 128), ("wide", 700), ("sparse", 32), ("changing", 200)),
]


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    with closing(SqliteDatabase(tmp_path_factory.mktemp("shapes") / "source.db")) as database:
        database.execute("begin")
        for name, (types, count, make) in SHAPES.items():
            columns = ", ".join(f"c{i} {kind}" for i, kind in enumerate(types))
            database.connection.execute(f"create table {name} (id integer, {columns})")
            chance = random.Random(1)
            database.insert(name, ([i, *make(chance)] for i in range(count)))
        database.connection.commit()
        yield database


def assert_filled(container, limit, workers):
    sizes = sorted(path.stat().st_size for path in container.data_files())
    least = 0.8 if container.metadata()["Format"] == "parquet" else 0.9
    assert sizes[-1] <= limit
    assert [size for size in sizes[workers:] if size < least * limit] == []


@each_compression
@pytest.mark.parametrize(("shape", "kilobytes"), SIZES)
def test_files_are_nearly_full_and_never_too_large(spile, shapes, files, shape, kilobytes):
    container = spile.copy(shapes, shape, max_file_size=f"{kilobytes}KB", workers=1, **files)
    assert_filled(container, kilobytes * 1024, workers=1)
    assert container.rows() == shapes.rows(f"select * from {shape}")


@each_file_ending
def test_files_of_a_few_kilobytes_are_nearly_full_too(spile, sqlite, files):
    sqlite.execute("create table t (id integer, x blob)")
    sqlite.insert("t", ((i, random.Random(i).randbytes(20)) for i in range(1000)))
    assert_filled(spile.copy(sqlite, max_file_size="4KB", **files), 4096, workers=1)


@each_file_ending
def test_only_each_workers_last_file_is_short(spile, large, files):
    container = spile.copy(large, max_file_size="500KB", workers=3, **files)
    assert_filled(container, 500 * 1024, workers=3)
    container.assert_numbered(MANY)
    numbers = [int(path.name.split(".")[0][-5:]) for path in container.data_files()]
    assert numbers == list(range(1, len(numbers) + 1))


@each_file_ending
def test_only_a_single_row_may_pass_the_smallest_ceiling(spile, sqlite, files):
    sqlite.execute("create table t (id integer, x blob)")
    rows = [(i, random.Random(i).randbytes(5000 if i in (0, 50) else 20)) for i in range(100)]
    sqlite.insert("t", rows)
    container = spile.copy(sqlite, max_file_size="1KB", **files)
    assert [f["Rows"] for f in container.last_request()["Files"] if f["Bytes"] > 1024] == [1, 1]
    assert container.rows() == rows


@each_file_ending
@pytest.mark.parametrize(("rows", "expected"), [(25, [10, 10, 5]), (20, [10, 10])])
def test_package_rows_is_a_ceiling(spile, sqlite, files, rows, expected):
    sqlite.fill(rows)
    container = spile.copy(sqlite, package_rows=10, **files)
    assert [file["Rows"] for file in container.last_request()["Files"]] == expected
    assert container.rows() == numbered(rows)


@each_file_ending
def test_several_workers_write_one_file_of_one_member_or_frame(spile, large, files):
    container = spile.copy(large, one_file=True, workers=4, max_file_size="1MB", **files)
    ending = {"gzip": ".gz", "zstd": ".zst"}.get(files["compression"], "")
    name = f"t_0000000001.{files['format']}{ending}"
    assert [path.name for path in container.data_files()] == [name]
    container.assert_numbered(MANY)


@pytest.mark.parametrize(("compression", "highest"), [("gzip", 9), ("zstd", 12)])
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_compression_level_changes_the_bytes_only(spile, sqlite, kind, compression, highest):
    sqlite.fill(20_000)
    stored = set()
    for level in (1, highest):
        container = spile.copy(
            sqlite, format=kind, compression=compression, compression_level=level, truncate=True
        )
        container.assert_numbered(20_000)
        stored.add(container.data_files()[0].read_bytes())
    assert len(stored) == 2


def test_no_rows_give_a_request_file_and_no_data_file(spile, source):
    source.fill(0)
    container = spile.copy(source)
    assert (container.statuses(), container.data_files()) == ("S", [])
    assert container.last_request()["LinesTransferred"] == 0


@each_file_ending
def test_an_empty_data_file_still_names_the_columns(spile, source, files):
    source.fill(0)
    table = spile.copy(source, empty_data_file=True, **files).table()
    assert (table.column_names, len(table)) == (["id", "amount", "label"], 0)


def test_a_data_file_may_have_no_bytes(spile, sqlite):
    sqlite.fill(0)
    container = spile.copy(sqlite, empty_data_file=True, header=False)
    assert [path.read_bytes() for path in container.data_files()] == [b""]


def test_an_empty_request_without_a_file_still_takes_its_number(spile, sqlite):
    sqlite.fill(0)
    assert spile.copy(sqlite, empty_request_file=False).requests() == []
    sqlite.insert("t", numbered(1))
    requests = spile.copy(sqlite, empty_request_file=False).requests()
    assert [request["Request"] for request in requests] == ["0000000002"]
