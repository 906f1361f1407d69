"""SQLite's kinds of table and file, and its columns that can hold anything."""

from datetime import date, datetime, time
from decimal import Decimal

import pytest

from tests.support.databases import MANY, numbered
from tests.support.formats import each_format

COLUMNS = "id integer, amount integer, label text"


@each_format
def test_declared_types_are_delivered(spile, sqlite, files):
    sqlite.execute("""
        create table t (i integer, r real, n decimal(10,2), b boolean, tiny tinyint(1), d date,
                        c time, s datetime, x blob, v varchar(3));
        insert into t values (-9223372036854775808, 0.1 + 0.2, 19.99, 1, 2, '9999-12-31',
                              '23:59:59', '1969-12-31 23:59:59.5', x'610000', 'too long')""")
    assert spile.copy(sqlite, **files).rows() == [
        (
            *(-(2**63), 0.1 + 0.2, Decimal("19.99"), True, 2, date.max, time(23, 59, 59)),
            *(datetime(1969, 12, 31, 23, 59, 59, 500_000), b"a\0\0", "too long"),
        )
    ]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("integer", "''"),
        ("integer", "1.5"),
        ("integer", "x'31'"),
        ("integer", "18446744073709551615"),
        ("real", "'n/a'"),
        ("boolean", "2"),
        ("decimal(5,2)", "1.005"),
        ("decimal(5,2)", "1000"),
        ("date", "'2023-02-29'"),
        ("date", "'2024-01-01 10:00'"),
        ("datetime", "'2024-01-01 10:00:00+02:00'"),
        ("text", "cast(x'61ff' as text)"),
        ("", "x'00'"),
    ],
)
def test_a_value_of_another_kind_is_never_coerced(spile, sqlite, kind, value):
    sqlite.execute(f"create table t (id integer primary key, x {kind})")
    sqlite.execute(f"insert into t values (1, null), (41, {value})")
    error = spile.copy_fails(sqlite)
    assert "table t, column x, row id=41" in error
    assert "types:" in error
    assert spile.container().data_files() == []


@each_format
def test_a_column_of_no_type_gives_each_value_its_exact_text(spile, sqlite, files):
    sqlite.execute("create table t (id integer, x)")
    sqlite.insert("t", enumerate([1, 1.0, 0.1 + 0.2, "0010", "", None]))
    found = [x for _, x in spile.copy(sqlite, **files).rows()]
    assert found == ["1", "1.0", "0.30000000000000004", "0010", "", None]


def test_mixed_storage_classes_survive_as_text_and_blobs_are_counted(spile, sqlite):
    sqlite.execute("create table t (id integer, x integer)")
    sqlite.insert("t", enumerate([7, "", 1.5, b"\xff"]))
    container = spile.copy(sqlite, type="x=text")
    assert container.rows() == [(0, "7"), (1, ""), (2, "1.5"), (3, "ff")]
    assert container.last_request()["ChangedValues"] == {"types": {"x": 1}}


@each_format
def test_a_zero_byte_in_text_is_kept_and_invalid_text_can_go_as_bytes(spile, sqlite, files):
    sqlite.execute("""
        create table t (a text, b text);
        insert into t values (cast(x'610062' as text), cast(x'61ff' as text))""")
    assert spile.copy(sqlite, type="b=bytes", **files).rows() == [("a\0b", b"a\xff")]


@pytest.mark.parametrize(
    "definition",
    [
        f"({COLUMNS}, primary key (label desc, id)) without rowid",
        f"({COLUMNS}, primary key (label collate nocase)) without rowid",
        f"({COLUMNS}) strict",
    ],
)
def test_workers_share_a_table_of_any_structure(spile, sqlite, definition):
    sqlite.execute(f"""
        create table t {definition};
        insert into t select i, i * 7, 'row ' || i from {sqlite.series(MANY)}""")
    spile.copy(sqlite, workers=3, format="parquet").assert_numbered(MANY)


@pytest.mark.parametrize("names", ["rowid", "RowId, _rowid_, oid"])
def test_columns_that_hide_the_row_id_lose_no_row(spile, sqlite, names):
    sqlite.execute(f"""
        create table t ({COLUMNS}, {names});
        insert into t (id, amount, label)
            select i, i * 7, 'row ' || i from {sqlite.series(MANY)}""")
    spile.copy(sqlite, workers=3, format="parquet").assert_numbered(MANY)


def test_row_ids_at_both_extremes_lose_no_row(spile, sqlite):
    sqlite.fill(MANY)
    sqlite.execute(f"""
        update t set rowid = {-(2**63)} where id = 1;
        update t set rowid = {2**63 - 1} where id = 2""")
    spile.copy(sqlite, workers=3, format="parquet").assert_numbered(MANY)


def test_views_generated_columns_and_virtual_tables_are_read(spile, sqlite):
    sqlite.execute("""
        create table t (id integer, twice integer as (id * 2) stored, word text as ('n' || id));
        insert into t values (2);
        create view v as select word, twice + 0.5 more from t;
        create virtual table f using fts5 (body); insert into f values ('hello')""")
    assert spile.copy(sqlite).text() == "id,twice,word\n2,4,n2\n"
    assert spile.copy(sqlite, "v").text() == "word,more\nn2,4.5\n"
    assert spile.copy(sqlite, "f").text() == "body\nhello\n"


def test_the_write_ahead_log_is_read_up_to_its_last_commit(spile, sqlite):
    sqlite.execute("pragma journal_mode = wal; pragma wal_autocheckpoint = 0")
    sqlite.fill(3)
    sqlite.execute("begin; delete from t")
    assert spile.copy(sqlite).rows() == numbered(3)


@pytest.mark.parametrize("encoding", ["UTF-16le", "UTF-16be"])
def test_a_utf16_database_arrives_as_utf8(spile, sqlite, encoding):
    sqlite.execute(f"""
        pragma encoding = '{encoding}';
        create table t (größe text, b blob); insert into t values ('é😀', x'00ff')""")
    assert spile.copy(sqlite).text() == "größe,b\né😀,00ff\n"


def test_the_source_file_is_left_as_it_was(spile, sqlite):
    sqlite.fill(3)
    before = sqlite.path.read_bytes()
    spile.copy(sqlite)
    assert sqlite.path.read_bytes() == before


def test_a_missing_file_is_not_created(spile):
    assert "typo.db" in spile.run("copy", "sqlite:typo.db", "t", "lake", status=2).stderr
    assert list(spile.folder.iterdir()) == []


def test_a_damaged_file_publishes_nothing(spile, sqlite):
    sqlite.fill(50_000)
    size = sqlite.path.stat().st_size
    with sqlite.path.open("r+b") as file:
        file.seek(size // 2)
        file.write(b"\xff" * (size // 8))
    assert "malformed" in spile.copy_fails(sqlite, package_rows=5000)
    assert spile.container().data_files() == []
