"""The load types `I`, `L`, `D` and `F` under column deltas, and the technical columns."""

import pytest

from tests.support.column_deltas import Extractor, day, each_type
from tests.support.formats import each_format

FORGET = (None, "T")
THREE = [(1, "L"), (2, "L"), (3, "L")]
GLUE_NAMES = {"date": "DATE", "timestamp": "TMSTMP", "increasing": "INCREASING", "value": "VALUE"}


def load_types(spile):
    return "".join(request["LoadType"] for request in spile.container().requests())


@each_type
def test_an_init_then_deltas_and_a_second_init_that_starts_with_t(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    assert t.take() == [(1, "L"), (2, "L")]
    t.add((3, day(3)))
    assert t.take() == [(3, "U")]
    assert t.take("--load=init") == [FORGET, *THREE]
    assert t.last_table().sort_by("_seq")["_op"].to_pylist() == list("TLLL")
    assert t.take("--load=delta") == []
    assert load_types(spile) == "LDLD"
    assert {request["DeltaType"] for request in spile.container().requests()} == {GLUE_NAMES[kind]}


@each_type
def test_init_only_skips_the_present_rows_and_no_later_one(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    t.add((3, None))
    assert t.take("--load=init-only") == []
    t.add((4, day(2)), (5, day(3)))
    t.delivers_once(4, 5)
    assert load_types(spile) == "IDD"


@each_type
def test_repair_leaves_the_position_where_it_is(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    t.ids()
    position = t.status()["position"]
    t.add((3, day(3)))
    assert t.take("--load=repair") == [FORGET, *THREE]
    assert t.status()["position"] == position
    assert t.take() == [(3, "U")]
    assert load_types(spile) == "LFD"


@each_type
def test_a_row_that_a_repair_removed_arrives_when_it_comes_back(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    t.ids()
    source.execute("delete from t where id = 2")
    assert t.take("--load=repair") == [FORGET, (1, "L")]
    t.add((2, day(2)))
    assert t.take() == [(2, "U")]


@each_type
def test_repair_with_no_key_counts_nothing_twice(spile, source, kind):
    t = Extractor.create(spile, source, "id integer, at date", (1, day(1)), type=kind)
    t.ids()
    t.add((2, day(2)), (3, day(3)))
    assert t.take("--load=repair") == [FORGET, *THREE]
    assert t.take() == []
    assert load_types(spile) == "LFD"


def test_an_init_after_a_first_repair_starts_with_t(spile, source):
    t = Extractor.of_days(spile, source, "timestamp")
    t.ids("--load=repair")
    assert t.take() == [FORGET, (1, "L"), (2, "L")]


@each_type
@pytest.mark.parametrize("load", ["init", "repair"])
def test_truncate_replaces_files_at_a_whole_load_but_never_at_a_delta(spile, sqlite, kind, load):
    t = Extractor.of_days(spile, sqlite, kind)
    t.configure({"type": kind, "column": "at", "truncate": True})
    t.ids()
    t.add((3, day(3)))
    t.ids()
    t.ids("--load=init-only")
    assert spile.container().table()["_request"].to_pylist() == [1, 1, 2]
    assert t.take(f"--load={load}") == [FORGET, *THREE]
    assert spile.container().table()["_request"].to_pylist() == [4] * 4


def test_a_delta_needs_a_position(spile, sqlite):
    assert "no position" in Extractor.of_days(spile, sqlite, "date").fails("--load=delta", status=2)
    assert not spile.container().path.exists()


@each_format
def test_technical_columns_end_each_row(spile, source, files):
    t = Extractor.of_days(spile, source, "increasing", files=files)
    t.ids()
    t.add((3, day(3)))
    t.ids()
    assert spile.container().table().column_names == ["id", "at", "_request", "_seq", "_op"]
    assert [row[2:] for row in spile.container().rows()] == [(1, 1, "L"), (1, 2, "L"), (2, 1, "U")]


def test_technical_columns_can_be_renamed_or_left_out(spile, source):
    names = {"_request": "GLREQUEST", "_op": "IUUC_OPERATION", "_seq": False}
    t = Extractor.of_days(spile, source, "date", technical_columns=names)
    assert t.take(columns=("id", "GLREQUEST", "IUUC_OPERATION")) == [(1, 1, "L"), (2, 1, "L")]
    assert t.last_table().column_names == ["id", "at", "GLREQUEST", "IUUC_OPERATION"]


def test_without_an_operation_column_there_is_no_t_row(spile, sqlite):
    t = Extractor.of_days(spile, sqlite, "date", technical_columns={"_op": False})
    t.ids()
    assert t.ids("--load=init") == [1, 2]


def test_a_technical_column_cannot_take_a_source_columns_name(spile, sqlite):
    t = Extractor.of_days(spile, sqlite, "date", technical_columns={"_op": "AT"})
    assert "technical_columns" in t.fails(status=2)
