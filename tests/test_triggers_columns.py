"""Columns that are added, widened, dropped or renamed while changes are pending."""

import sqlite3
from decimal import Decimal

import pytest

from tests.support.triggers import KEYED, KEYLESS, follow

PENDING = "insert into t values (3, 'c');"


def test_an_added_column_makes_a_new_version_and_the_delta_goes_on(spile, source):
    feed = follow(spile, source)
    assert feed.after(PENDING + "alter table t add n int; insert into t values (4, 'd', 7)") == [
        ("I", 3, "c", None),
        ("I", 4, "d", 7),
    ]
    assert feed.container.last_request()["SchemaVersion"] == 2
    assert feed.after("update t set n = 8 where id = 1") == [("U", 1, "a", 8)]


def test_a_default_reaches_the_rows_that_no_trigger_saw(spile, source):
    feed = follow(spile, source)
    assert feed.after("alter table t add n int default 5; insert into t values (4, 'd', 7)") == [
        ("I", 4, "d", 7),
        ("U", 1, "a", 5),
        ("U", 2, "b", 5),
    ]
    assert feed.run() == []


def test_a_default_reaches_rows_whose_changes_were_pending(spile, source):
    feed = follow(spile, source)
    feed.after(PENDING + "update t set id = 4 where id = 1; alter table t add n int default 5")
    feed.assert_replays()


def test_a_default_survives_an_activation_and_a_change_that_is_undone(spile, source):
    feed = follow(spile, source)
    source.execute("alter table t add n int default 5; update t set n = 6 where id = 1")
    spile.run("activate")
    feed.after("update t set n = 5 where id = 1")
    feed.assert_replays()


def test_a_default_reloads_a_table_with_no_key(spile, source):
    feed = follow(spile, source, KEYLESS)
    assert feed.after(PENDING + "alter table t add n int default 5")[-4:] == [
        ("T", None, None, None),
        ("L", 1, "a", 5),
        ("L", 2, "b", 5),
        ("L", 3, "c", 5),
    ]
    assert feed.after("delete from t where id = 1") == [("D", 1, "a", 5)]


def test_a_default_that_was_cleared_again_replays_with_no_key(spile, source):
    feed = follow(spile, source, KEYLESS)
    feed.after("alter table t add n int default 5; update t set n = null")
    feed.assert_replays(keyed=False)


def test_a_widened_column_takes_in_pending_changes(spile, postgres):
    feed = follow(spile, postgres, "create table t (id int primary key, n numeric(3,1))")
    assert feed.after("""
        insert into t values (1, 1.5);
        alter table t alter id type bigint, alter n type numeric(9,3);
        insert into t values (5000000000, 1234.567)""") == [
        ("I", 1, Decimal("1.500")),
        ("I", 5_000_000_000, Decimal("1234.567")),
    ]
    assert feed.container.target_types(2)["n"] == "decimal(9,3)"


def test_stop_keeps_the_changes_until_the_new_column_is_accepted(spile, source):
    feed = follow(spile, source, on_schema_change="stop")
    source.execute(PENDING + "alter table t add n int")
    assert "n is new" in feed.fails()
    config = spile.folder / "spile.yaml"
    config.write_text(config.read_text().replace('"stop"', '"evolve"'))
    assert feed.run() == [("I", 3, "c", None)]


def test_ignore_leaves_an_added_column_out(spile, source):
    feed = follow(spile, source, on_schema_change="ignore")
    assert feed.after("alter table t add n int default 5; insert into t values (3, 'c', 1)") == [
        ("I", 3, "c")
    ]


def test_a_renamed_column_stops_the_run_and_not_the_writers(spile, source):
    feed = follow(spile, source)
    source.execute("alter table t rename x to y;" + PENDING)
    assert "x is gone; y is new" in feed.fails()
    spile.run("activate")
    feed.run("init")
    assert feed.after("update t set y = 'z' where id = 3") == [("U", 3, "z")]
    feed.assert_replays()


def test_columns_that_swap_names_stop_the_run(spile, source):
    feed = follow(spile, source, KEYED + "alter table t add y text")
    source.execute("""
        alter table t rename x to z; alter table t rename y to x; alter table t rename z to y""")
    assert "capture is broken" in feed.fails()


def test_a_dropped_column_stops_the_run_and_not_the_writers(spile, postgres):
    feed = follow(spile, postgres)
    postgres.execute(PENDING + "alter table t drop x; insert into t values (4)")
    assert "x is gone" in feed.fails()
    assert feed.run("init") == [("T", None), *(("L", id) for id in (1, 2, 3, 4))]
    assert feed.after("delete from t where id = 4") == [("D", 4)]


@pytest.mark.parametrize(
    "script",
    [
        "alter table t drop x; alter table t add x text",
        "alter table t add a text; update t set a = 'z'; alter table t drop a, add b text",
    ],
)
def test_a_column_in_the_place_of_a_dropped_one_stops_the_run(spile, postgres, script):
    feed = follow(spile, postgres)
    postgres.execute(script)
    assert "capture is broken" in feed.fails()


def test_a_column_that_came_and_went_between_runs_is_harmless(spile, source):
    assert follow(spile, source).after(
        "alter table t add n int; insert into t values (3, 'c', 1); alter table t drop n"
    ) == [("I", 3, "c")]


def test_sqlite_refuses_to_drop_a_captured_column(spile, sqlite):
    feed = follow(spile, sqlite)
    with pytest.raises(sqlite3.OperationalError, match="spile_"):
        sqlite.execute("alter table t drop x")
    assert feed.after(PENDING) == [("I", 3, "c")]


def test_a_column_is_added_to_a_table_with_constraints_of_its_own(spile, source):
    feed = follow(spile, source, "create table t (id int, x text, primary key (id), unique (x))")
    insert = "insert into t (id, x) values (3, 'c')"
    assert feed.after("alter table t add n int; alter table t add m int;" + insert) == [
        ("I", 3, "c", None, None)
    ]
