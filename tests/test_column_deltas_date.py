"""The `date` delta."""

from datetime import timedelta

from tests.support.column_deltas import (
    DAY_FORMS,
    UTC_FORMS,
    Extractor,
    ago,
    day,
    each_form,
    zone_at_noon,
)


def dated(spile, source, *rows, column="date", **delta):
    columns = f"id integer primary key, at {column}"
    return Extractor.create(spile, source, columns, *rows, type="date", **delta)


@each_form(*DAY_FORMS, "timestamp", "iso-t", "14-number", "timestamptz", "unix")
def test_finished_days_arrive_once_and_today_waits(spile, source, form):
    zone, offset = zone_at_noon()
    midnight = (ago() + offset).replace(hour=0, minute=0, second=0)
    if form in UTC_FORMS.values():
        midnight -= offset

    def row(number, **span):
        return number, form.write(midnight + timedelta(**span))

    rows = row(1, days=-30), row(2, days=-2), row(3), row(4, days=1)
    t = dated(spile, source, *rows, column=form.type, time_zone=zone)
    assert t.take() == [(1, "L"), (2, "L")]
    t.add(row(5, seconds=-1), row(6, days=-4), row(7, days=-9), row(8, hours=1), (9, None))
    assert t.take() == [(5, "U"), (6, "U"), (9, "U")]
    assert t.take() == []


def test_a_day_arrives_when_it_is_over_and_never_again(spile, source):
    # Two zones that are a day apart, and in which it is not about to be midnight.
    hours = 12 if ago().hour != 11 else 10
    west, east = f"Etc/GMT+{hours}", f"Etc/GMT-{24 - hours}"
    t = dated(spile, source, (1, day(1)), (2, f"{ago(hours=hours):%F}"), time_zone=west)
    t.delivers_once(1)
    for zone, ids in [(east, [2]), (west, []), (east, [])]:
        t.configure({"type": "date", "column": "at", "time_zone": zone})
        assert t.ids() == ids


def test_today_is_the_sources(spile, postgres):
    zone, offset = zone_at_noon()
    postgres.execute(f"alter database {postgres.name} set timezone = '{zone}'")
    midnight = (ago() + offset).replace(hour=0, minute=0, second=0) - offset
    rows = (1, f"{midnight - timedelta(seconds=1)}+00"), (2, f"{midnight}+00")
    dated(spile, postgres, *rows, column="timestamptz").delivers_once(1)


def test_lookback_says_how_far_a_row_may_be_back_dated(spile, source):
    t = dated(spile, source, (1, day(20)), lookback="10d")
    t.ids()
    t.add((2, day(10)), (3, day(9)), (4, day(20)))
    t.delivers_once(2, 4)
    assert t.status()["position"] == day(20)
