"""What query engines rely on inside a Parquet file."""

import math
from datetime import date
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from tests.support.databases import MANY
from tests.support.formats import arrow_type

LONG = "é" * 5000
VALUES = {
    "smallint": [-1, 1, 0],
    "bigint": [2**63 - 1, -(2**63), 0],
    "numeric(5,2)": [Decimal(-1), Decimal(1)],
    "numeric(15,2)": [Decimal(1), Decimal(-1)],
    "numeric(30,2)": [Decimal(-1), Decimal(1), Decimal("1.28"), Decimal(-(10**25))],
    "float8": [math.nan, 1.0, -2.0, -0.0, math.inf],
    "text": ["z", "é", "", LONG, LONG + "z", "\U0010ffff" * 100],
    "bytea": [b"\x7f", b"\x80", b"\xff" * 5000, b""],
    "date": [date.min, date.max, date(1969, 12, 31)],
    "boolean": [True, False],
}


def literal(value):
    if isinstance(value, bytes):
        return f"unhex('{value.hex()}')"
    return f"'{value}'"


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("package_rows", [2, 100])
def test_statistics_never_hide_a_row_from_a_filter(spile, postgres, kind, package_rows):
    values = VALUES[kind]
    postgres.execute(f"create table t (id int, x {kind})")
    postgres.insert("t", enumerate([*values, None]))
    container = spile.copy(postgres, format="parquet", package_rows=package_rows)
    conditions = [*(f"x = {literal(value)}" for value in values), "x is null"]
    lookups = [f"(select list(id) from data where {condition})" for condition in conditions]
    assert container.query("select " + ", ".join(lookups)) == [
        tuple([i] for i in range(len(conditions)))
    ]
    for i, value in enumerate(values):
        if value == value:
            found = pq.read_table(container.path / "data", filters=[("x", "=", value)])
            assert found["id"].to_pylist() == [i]


def test_the_schema_is_that_of_the_table_metadata(spile, postgres):
    kinds = [*VALUES, "int", "real", "time", "timestamp", "timestamptz"]
    columns = ", ".join(f"c{i} {kind}" for i, kind in enumerate(kinds))
    postgres.execute(f"create table t ({columns}); insert into t default values")
    container = spile.copy(postgres, format="parquet")
    types = [arrow_type(name) for name in container.target_types().values()]
    assert container.table().schema.types == types
    assert container.rows() == [(None,) * len(kinds)]


def test_a_dictionary_that_outgrows_its_page_falls_back_to_plain(spile, sqlite):
    sqlite.execute(f"""
        create table t (id integer, few text, later text, number integer);
        insert into t select i, 'v' || (i % 5),
            case when i % 11 = 0 then null when i < 70000 then 'same' else 'value ' || i end,
            case when i < 70000 then i % 3 else i * 1000003 end
        from {sqlite.series(200_000)}""")
    container = spile.copy(sqlite, format="parquet", workers=1)
    assert container.rows() == sqlite.rows("select * from t")
    assert container.query("select id from data where later = 'value 199999'") == [(199_999,)]
    group = pq.read_metadata(container.data_files()[0]).row_group(0)
    encodings = [set(group.column(i).encodings) for i in range(4)]
    assert group.column(1).has_dictionary_page
    assert "PLAIN" in encodings[2]
    assert set().union(*encodings) <= {"PLAIN", "RLE", "PLAIN_DICTIONARY", "RLE_DICTIONARY"}


def test_a_small_budget_gives_several_row_groups_with_true_statistics(spile, large):
    container = spile.copy(large, format="parquet", compression="none", memory="64MB")
    container.assert_numbered(MANY)
    file = pq.ParquetFile(container.data_files()[0])
    assert file.num_row_groups > 1
    for index in range(file.num_row_groups):
        ids = file.read_row_group(index, ["id"])["id"].to_pylist()
        statistics = file.metadata.row_group(index).column(0).statistics
        assert (statistics.min, statistics.max, statistics.null_count) == (min(ids), max(ids), 0)
    assert container.query("select amount from data where id = 654321") == [(654_321 * 7,)]
