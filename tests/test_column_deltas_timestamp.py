"""The `timestamp` delta."""

from datetime import datetime, timedelta

import pytest

from tests.support.column_deltas import STAMP_FORMS, Extractor, ago, each_form

TEN = "2024-01-10 10:00:00"


def stamped(spile, source, *rows, column="timestamp", **delta):
    columns = f"id integer primary key, at {column}"
    return Extractor.create(spile, source, columns, *rows, **{"type": "timestamp", **delta})


@each_form(*STAMP_FORMS)
def test_newer_tied_and_late_rows_arrive_once(spile, source, form):
    def row(number, minutes):
        return number, form.write(datetime(2024, 1, 10, 0, 30) + timedelta(minutes=minutes))

    t = stamped(spile, source, row(1, -600), row(2, 0), column=form.type)
    assert t.take() == [(1, "L"), (2, "L")]
    t.add(row(3, 0), row(4, 1), row(5, -64), row(6, -3000), (7, None))
    assert t.take() == [(3, "U"), (4, "U"), (5, "U"), (7, "U")]
    assert t.take() == []


@each_form("timestamp", "iso-space", "14-number", "unix")
def test_a_stamp_in_the_future_does_not_move_the_position(spile, source, form):
    stamps = [ago(minutes=1), ago(minutes=-5), datetime(9999, 12, 31)]
    rows = enumerate(map(form.write, stamps), 1)
    t = stamped(spile, source, *rows, column=form.type, lookback="1m")
    assert t.ids() == [1, 2, 3]
    t.add((4, form.write(ago(seconds=30))))
    t.delivers_once(4)


@pytest.mark.parametrize("spelling", ["TMSTMP", "tmstmp", "Timestamp"])
def test_the_type_has_several_spellings(spile, sqlite, spelling):
    assert stamped(spile, sqlite, (1, TEN), type=spelling).ids() == [1]
    assert spile.container().last_request()["DeltaType"] == "TMSTMP"


def test_each_version_of_an_updated_row_arrives(spile, source):
    t = stamped(spile, source, (1, "2020-01-01 00:00:00"), (2, TEN))
    t.ids()
    for minute in (1, 2):
        source.execute(f"update t set at = '2024-01-10 10:0{minute}:00' where id = 1")
        t.delivers_once(1)


def test_the_repeated_hour_in_autumn_loses_nothing(spile, source):
    t = stamped(spile, source, (1, "2024-10-27 02:50:00"), time_zone="Europe/Berlin")
    assert t.ids() == [1]
    t.add((2, "2024-10-27 02:10:00"))
    t.delivers_once(2)


@pytest.mark.parametrize(("zone", "hours"), [("Etc/GMT-9", 9), ("Etc/GMT+9", -9)])
def test_time_zone_says_which_stamps_are_in_the_future(spile, source, zone, hours):
    past, future = (str(ago(hours=-hours, minutes=minutes)) for minutes in (10, -120))
    t = stamped(spile, source, (1, past), (2, future), time_zone=zone)
    assert t.ids() == [1, 2]
    assert t.status()["position"] == past
    t.add((3, past))
    t.delivers_once(3)


@pytest.mark.parametrize(
    ("column", "stem"),
    [("timestamp", "2024-01-10 10:00:00.12345"), ("varchar(21)", "20240110100000123456")],
)
def test_the_position_keeps_the_last_digit(spile, source, column, stem):
    t = stamped(spile, source, column=column, lookback="0")
    for digit in (1, 2):
        t.add((digit, f"{stem}{digit}"))
        t.delivers_once(digit)
        assert t.status()["position"] == f"{stem}{digit}"


@pytest.mark.parametrize(
    ("column", "stem"),
    [("numeric(21,7)", "20240110100000.123456"), ("numeric(21,0)", "20240110100000123456")],
)
def test_the_position_keeps_a_long_stamp_that_is_a_number(spile, postgres, column, stem):
    t = stamped(spile, postgres, (0, "0"), (1, f"{stem}1"), column=column)
    assert t.ids() == [0, 1]
    t.add((2, f"{stem}2"))
    t.delivers_once(2)
    assert t.status()["position"] == f"{stem}2"


def test_text_may_mix_spaces_and_ts(spile, source):
    t = stamped(spile, source, (1, "2024-01-10T10:00:00"), column="text")
    t.ids()
    t.add((2, "2024-01-10 11:00:00"), (3, "2024-01-10T09:30:00"))
    t.delivers_once(2, 3)


def test_rows_leave_the_window_without_being_repeated(spile, source):
    t = stamped(spile, source, (1, TEN))
    t.ids()
    t.add((2, "2024-01-11 10:00:00"), (3, "2024-01-12 10:00:00"))
    t.delivers_once(2, 3)
    t.add((4, TEN))
    assert t.ids() == []


def test_a_widened_lookback_brings_no_old_row(spile, source):
    t = stamped(spile, source, (1, "2024-01-08 10:00:00"), (2, TEN))
    t.ids()
    t.configure({"type": "timestamp", "column": "at", "lookback": "30d"})
    t.add((3, "2024-01-20 10:00:00"))
    t.delivers_once(3)
    t.add((4, "2024-01-15 10:00:00"))
    t.delivers_once(4)
