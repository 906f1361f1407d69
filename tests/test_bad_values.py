"""`on_bad_value` and `types:`."""

from decimal import Decimal

import pytest

from tests.support.databases import MANY
from tests.support.formats import each_format


@pytest.fixture
def orders(source):
    source.execute("create table t (id integer primary key, x text not null, note text)")
    source.insert("t", [(1, "1.5", "a"), (2, "n/a", None), (3, "1.005", "c"), (4, "-2", "d")])
    return source


def run(spile, source, policy, files, status=0):
    keys = {"types": {"x": "decimal(5,2)"}, "on_bad_value": policy, "files": files}
    spile.configure(source, t=keys)
    return spile.run("run", status=status).stderr


@each_format
def test_fail_names_the_table_column_key_and_remedy(spile, orders, files):
    error = run(spile, orders, "fail", files, status=1)
    assert "t, column x, row id=2: the value 'n/a' does not fit the type decimal(5,2)" in error
    assert "on_bad_value" in error
    assert (spile.container().statuses(), spile.container().data_files()) == ("E", [])


@each_format
def test_set_null_counts_each_use(spile, orders, files):
    assert "2 values in column x" in run(spile, orders, "set_null", files)
    container = spile.container()
    assert [x for _, x, _ in container.rows()] == [Decimal("1.50"), None, None, Decimal(-2)]
    assert container.last_request()["ChangedValues"] == {"set_null": {"x": 2}}


@each_format
def test_reject_keeps_the_whole_row_in_a_rejects_file(spile, orders, files):
    assert "rejected 2 rows" in run(spile, orders, "reject", files)
    container = spile.container()
    assert container.rows() == [(1, Decimal("1.50"), "a"), (4, Decimal(-2), "d")]
    assert [reject["Row"] for reject in container.rejects()] == [
        {"id": "2", "x": "n/a", "note": None},
        {"id": "3", "x": "1.005", "note": "c"},
    ]
    request = container.last_request()
    assert [request[f"Lines{what}"] for what in ("Read", "Transferred", "Rejected")] == [4, 2, 2]


def test_a_key_is_never_set_to_null(spile, orders):
    spile.configure(orders, t={"types": {"x": "int64"}, "key": ["x"], "on_bad_value": "set_null"})
    assert "column x" in spile.run("run", status=1).stderr


def test_rejecting_every_row_writes_no_data_file(spile, orders):
    container = spile.copy(orders, type="x=date", on_bad_value="reject", empty_request_file=False)
    assert (container.statuses(), container.data_files(), len(container.rejects())) == ("S", [], 4)


def test_the_counts_of_all_workers_add_up(spile, large):
    container = spile.copy(large, type="amount=int16", on_bad_value="set_null", workers=3)
    too_large = MANY - 32_767 // 7
    assert container.table()["amount"].null_count == too_large
    assert container.last_request()["ChangedValues"] == {"set_null": {"amount": too_large}}


@each_format
def test_an_unbounded_numeric_takes_a_decimal_type_only_where_it_fits(spile, postgres, files):
    postgres.execute("create table t (id int, x numeric)")
    postgres.insert("t", enumerate(["20", "17.685", "1e-30", "1234567890" * 5]))
    container = spile.copy(postgres, type="x=decimal(38,10)", on_bad_value="reject", **files)
    assert container.rows() == [(0, Decimal(20)), (1, Decimal("17.685"))]
    assert [reject["Row"]["id"] for reject in container.rejects()] == ["2", "3"]


@pytest.mark.parametrize(
    ("kind", "value", "target"),
    [
        ("bigint", "2147483648", "int32"),
        ("bigint", "9007199254740993", "float64"),
        ("double precision", "1.5", "int64"),
        ("double precision", "0.1234567890123", "float32"),
        ("timestamp", "'2024-01-02 03:04:05'", "date"),
        ("text", "''", "int64"),
    ],
)
def test_an_override_never_rounds_or_wraps(spile, source, kind, value, target):
    source.execute(f"create table t (x {kind}); insert into t values ({value})")
    assert f"does not fit the type {target}" in spile.copy_fails(source, type=f"x={target}")
