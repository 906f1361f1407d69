"""What the look-back window remembers, and where."""

import shutil
from contextlib import closing

from tests.support.binary import Spile
from tests.support.column_deltas import Extractor, day, each_type

COLUMNS = "id integer, at date"


@each_type
def test_identical_rows_with_no_key_are_counted(spile, source, kind):
    twin = (1, day(1))
    t = Extractor.create(spile, source, COLUMNS, twin, twin, type=kind)
    assert t.ids() == [1, 1]
    t.add(twin, twin, twin)
    t.delivers_once(1, 1, 1)


def test_rows_that_differ_only_in_where_a_value_stands_are_told_apart(spile, source):
    columns = f"{COLUMNS}, a text, b text"
    t = Extractor.create(spile, source, columns, type="timestamp")
    for a, b in [("x", None), (None, "x"), ("x", ""), ("", "x")]:
        source.execute("delete from t")
        t.add((1, day(1), a, b))
        assert t.take(columns=("a", "b")) == [(a, b)]


def test_one_row_joins_a_million_with_the_same_stamp(spile, source):
    stamp = "2024-01-10 10:00:00"
    t = Extractor.create(spile, source, "id integer, at timestamp", type="timestamp")
    source.execute(f"insert into t select i, '{stamp}' from {source.series(1_000_000)}")
    spile.run("run")
    assert spile.container().last_request()["LinesTransferred"] == 1_000_000
    t.add((0, stamp))
    t.delivers_once(0)


def test_a_full_window_stops_the_run_and_loses_nothing(spile, source):
    t = Extractor.create(spile, source, COLUMNS, (0, day(1)), type="timestamp")
    t.ids()
    source.execute(f"insert into t select i, '{day(2)}' from {source.series(320_000)}")
    error = t.fails("--memory=64MB")
    assert "would have to remember more than" in error
    assert "more --memory" in error
    assert (spile.container().statuses(), len(spile.container().table())) == ("SE", 1)
    spile.run("run")
    assert t.last_table()["id"].sort().to_pylist() == list(range(1, 320_001))
    assert t.ids() == []


@each_type
def test_a_rejected_row_is_rejected_once_and_arrives_when_mended(spile, source, kind):
    t = Extractor.create(spile, source, f"{COLUMNS}, x text", (1, day(1), "n/a"), (2, day(1), "2"))
    t.configure({"type": kind, "column": "at"}, types={"x": "int32"}, on_bad_value="reject")
    assert t.ids() == [2]
    t.add((3, day(1), "3"), (4, day(1), "?"))
    t.delivers_once(3)
    source.execute("update t set x = null where id = 1")
    t.delivers_once(1)
    assert [reject["Row"]["id"] for reject in spile.container().rejects()] == ["1", "4"]


@each_type
def test_a_fresh_machine_with_only_the_config_carries_on(spile, sqlite, kind, closed_port):
    t = Extractor.of_days(spile, sqlite, kind)
    config = spile.folder / "spile.yaml"
    lake = spile.folder.parent / "lake"
    spile.write_config(config.read_text().replace('"url": "lake"', f'"url": "{lake}"'))
    spile.run("run")
    folder = spile.folder.parent / "other"
    folder.mkdir()
    shutil.copy(config, folder)
    shutil.rmtree(spile.folder)
    t.add((3, day(2)), (4, day(3)))
    with closing(Spile(folder, closed_port)) as other:
        other.lake = lake
        Extractor(other, sqlite).delivers_once(3, 4)
