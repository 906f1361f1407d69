"""`reset`."""

from datetime import datetime, timedelta

import pytest

from tests.support.column_deltas import Extractor, day, each_form, each_type

NOON = datetime(2024, 1, 10, 12)


def reset(spile, *words, status=0):
    return spile.run("reset", "t", *words, status=status)


@each_type
def test_a_cleared_position_makes_the_next_run_an_init(spile, sqlite, kind):
    t = Extractor.of_days(spile, sqlite, kind)
    t.ids()
    assert "the next run is an init" in reset(spile, "--yes").stdout
    assert t.status()["position"] is None
    assert t.take() == [(None, "T"), (1, "L"), (2, "L")]


@pytest.mark.parametrize("words", [[], ["--to", day(1)]])
def test_without_yes_it_shows_the_meaning_and_changes_nothing(spile, sqlite, words):
    t = Extractor.of_days(spile, sqlite, "date")
    t.ids()
    result = reset(spile, *words, status=2)
    assert f"t stands at '{day(2)}'" in result.stdout
    assert "--yes" in result.stderr
    assert (spile.container().statuses(), t.ids()) == ("S", [])


@pytest.mark.parametrize("kind", ["date", "timestamp", "increasing"])
def test_a_position_can_be_set_back_and_forward(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    t.ids()
    reset(spile, "--to", day(1), "--yes")
    assert t.status()["position"] == day(1)
    t.delivers_once(2)
    t.add((3, day(3)), (4, day(4)))
    reset(spile, "--to", day(3), "--yes")
    t.delivers_once(4)


@each_form("timestamptz", "iso-space", "14-number")
def test_every_later_stamp_of_the_same_day_arrives(spile, source, form):
    rows = [(n, form.write(NOON + timedelta(seconds=n))) for n in (-1, 0, 1, 7200)]
    t = Extractor.create(spile, source, f"id integer, at {form.type}", *rows, type="timestamp")
    reset(spile, "--to", NOON, "--yes")
    t.delivers_once(1, 7200)


@each_form("timestamp", "iso-t", "21-text", "unix-millis")
def test_a_later_stamp_of_the_same_second_arrives(spile, source, form):
    rows = [(n, form.write(NOON + timedelta(milliseconds=n))) for n in (100, 200, 201)]
    t = Extractor.create(spile, source, f"id integer, at {form.type}", *rows, type="timestamp")
    reset(spile, "--to", rows[1][1], "--yes")
    t.delivers_once(201)


def test_a_date_delta_stands_at_the_end_of_the_named_day(spile, source):
    rows = (1, "2024-01-10 23:59:59.5"), (2, "2024-01-11 00:00:00")
    t = Extractor.create(spile, source, "id integer, at timestamp", *rows, type="date")
    reset(spile, "--to", NOON, "--yes")
    t.delivers_once(2)


def test_numbers_in_a_fallback_list_are_compared_as_numbers(spile, source):
    rows = (1, 0, 9), (2, 10, 1), (3, 0, 11)
    columns = "id integer, a integer, b integer"
    t = Extractor.create(spile, source, columns, *rows, type="increasing", column=["a", "b"])
    reset(spile, "--to", 9, "--yes")
    t.delivers_once(2, 3)


@pytest.mark.parametrize(
    ("kind", "message"), [("date", "is no date or timestamp"), ("value", "init-only")]
)
def test_a_position_that_means_nothing_is_refused(spile, sqlite, kind, message):
    Extractor.of_days(spile, sqlite, kind).ids()
    assert message in reset(spile, "--to", "soon", "--yes", status=2).stderr
    assert spile.container().statuses() == "S"


def test_an_increasing_number_cannot_stand_at_a_word(spile, source):
    t = Extractor.create(spile, source, "id integer, at integer", (1, 1), type="increasing")
    t.ids()
    t.add((2, 2))
    assert "'1O' is not one" in reset(spile, "--to", "1O", "--yes", status=1).stderr
    t.delivers_once(2)
