"""Column deltas while the table's columns change."""

import pytest

from tests.support.column_deltas import Extractor, day, each_type

ADD = "alter table t add extra integer"


@each_type
def test_an_added_column_makes_a_version_and_repeats_nothing(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    t.ids()
    source.execute(ADD)
    t.add((3, day(3), 5))
    assert t.take(columns=("id", "extra")) == [(3, 5)]
    assert t.ids() == []
    assert [request["SchemaVersion"] for request in spile.container().requests()] == [1, 2, 2]


def test_a_new_default_counts_no_row_twice_where_there_is_no_key(spile, source):
    t = Extractor.create(spile, source, "id integer, at date", (1, day(1)), type="timestamp")
    t.ids()
    source.execute(f"{ADD} default 5")
    t.add((1, day(1), 5), (2, day(1), 6))
    t.delivers_once(1, 2)


def test_a_new_default_updates_the_windows_rows_where_there_is_a_key(spile, source):
    t = Extractor.of_days(spile, source, "timestamp")
    t.add((3, day(20)))
    t.ids()
    source.execute(f"{ADD} default 5")
    assert t.take(columns=("id", "extra", "_op")) == [(3, 5, "U")]
    assert t.ids() == []


@each_type
def test_widened_columns_repeat_nothing(spile, postgres, kind):
    columns = "id smallint, at date, a numeric(5,1), b real, c varchar(3), d integer"
    t = Extractor.create(spile, postgres, columns, (1, day(1), -1.5, 0.1, "c", 100), type=kind)
    t.ids()
    postgres.execute("""
        alter table t alter id type bigint, alter a type numeric(30,4), alter b type float8,
            alter c type text, alter d type numeric(15,2)""")
    t.add((2**40, day(2), 1, 1, "longer", 1))
    t.delivers_once(2**40)


@pytest.mark.parametrize("kind", ["increasing", "value"])
@pytest.mark.parametrize("before", ["integer", "numeric(5,1)"])
def test_a_widened_delta_column_repeats_nothing(spile, postgres, kind, before):
    rows = (1, 10), (2, 20)
    t = Extractor.create(spile, postgres, f"id int, at {before}", *rows, type=kind, lookback="0")
    t.ids()
    postgres.execute("alter table t alter at type numeric(15,3)")
    t.add((3, 20.001))
    t.delivers_once(3)


@pytest.mark.parametrize("policy", ["evolve", "stop", "ignore"])
def test_a_dropped_column_stops_the_delta_until_an_init(spile, source, policy):
    t = Extractor.create(spile, source, "id integer, at date, x text", (1, day(1), "x"))
    t.configure({"type": "timestamp", "column": "at"}, on_schema_change=policy)
    t.ids()
    source.execute("alter table t drop column x")
    error = t.fails()
    assert "x is gone" in error
    assert "--load init" in error
    assert t.take("--load=init") == [(None, "T"), (1, "L")]
    assert len(spile.container().data_files()) == 2


def test_a_narrowed_column_stops_the_delta_and_loses_nothing(spile, postgres):
    t = Extractor.of_days(spile, postgres, "timestamp")
    t.ids()
    postgres.execute("alter table t alter id type smallint")
    t.add((3, day(3)))
    assert "id was int32 and is now int16" in t.fails()
    postgres.execute("alter table t alter id type integer")
    t.delivers_once(3)


def test_stop_names_the_new_column_and_loses_nothing(spile, source):
    t = Extractor.of_days(spile, source, "timestamp", on_schema_change="stop")
    t.ids()
    source.execute(ADD)
    t.add((3, day(3), 5))
    assert "extra is new" in t.fails()
    t.configure({"type": "timestamp", "column": "at"})
    t.delivers_once(3)


def test_ignore_goes_on_with_the_old_columns(spile, source):
    t = Extractor.of_days(spile, source, "timestamp", on_schema_change="ignore")
    t.ids()
    source.execute(f"{ADD} default 5")
    t.add((3, day(3), 6))
    t.delivers_once(3)
    assert spile.container().table().column_names == ["id", "at", "_request", "_seq", "_op"]
