"""Mistakes in a column delta's settings, and edits to them."""

import pytest

from tests.support.column_deltas import Extractor, day


@pytest.mark.parametrize(
    ("delta", "message"),
    [
        ({"type": "date"}, "has no column"),
        ({"type": "timestmp", "column": "at"}, "timestamp"),
        ({"type": "full", "column": "at"}, "takes no column"),
        ({"type": "date", "column": "missing"}, "missing"),
        ({"type": "date", "column": []}, "column"),
        ({"type": "date", "column": {"date": "at"}}, "{date: COLUMN, time: COLUMN}"),
        ({"type": "date", "column": "at", "lookbak": "1d"}, "lookback"),
        ({"type": "date", "column": "at", "lookback": "3"}, "'3'"),
        ({"type": "date", "column": "at", "lookback": "-1d"}, "'-1d'"),
        ({"type": "date", "column": "at", "time_zone": "Mars/Base"}, "is not a time zone"),
        ({"type": "value", "column": "at", "before_images": True}, "has no before images"),
    ],
)
def test_a_mistake_names_its_line_and_touches_nothing(spile, sqlite, delta, message):
    t = Extractor.of_days(spile, sqlite, "date")
    t.configure(delta)
    error = t.fails(status=2)
    assert message in error
    assert "spile.yaml:" in error
    assert not spile.container().path.exists()


def test_a_column_that_holds_no_dates_is_a_mistake_that_touches_nothing(spile, source):
    t = Extractor.of_days(spile, source, "date")
    t.configure({"type": "timestamp", "column": "id"})
    error = t.fails(status=2)
    assert "no date or timestamp" in error
    assert "type: increasing" in error
    assert not spile.container().path.exists()


@pytest.mark.parametrize("edit", [{"column": "id"}, {"type": "value"}])
def test_an_edited_delta_asks_for_a_new_init(spile, source, edit):
    t = Extractor.of_days(spile, source, "increasing")
    t.ids()
    t.configure({"type": "increasing", "column": "at", **edit})
    t.add((3, day(3)))
    assert "--load init" in t.fails()
    assert t.take("--load=init") == [(None, "T"), (1, "L"), (2, "L"), (3, "L")]
    assert t.ids() == []


def test_another_letter_case_is_no_edit(spile, source):
    t = Extractor.of_days(spile, source, "timestamp")
    t.ids()
    t.configure({"type": "TMSTMP", "column": "AT"})
    t.add((3, day(3)))
    t.delivers_once(3)
