"""SAP's ways to say when: initial values, a date beside a time, and fallback lists."""

import pytest

from tests.support.column_deltas import Extractor, each_type

by_time = pytest.mark.parametrize("kind", ["date", "timestamp"])
INITIAL = "00000000"


@each_type
@pytest.mark.parametrize("present", [[], [(1, INITIAL)]], ids=["empty", "all-initial"])
def test_an_init_needs_no_row_with_a_value(spile, source, kind, present):
    t = Extractor.create(spile, source, "id integer, at varchar(8)", *present, type=kind)
    assert t.ids() == [number for number, _ in present]
    t.add((2, "20240101"), (3, "20240120"))
    t.delivers_once(2, 3)
    t.add((4, "20240121"), (5, INITIAL), (6, ""), (7, " "), (8, None))
    t.delivers_once(4, 5, 6, 7, 8)


@each_type
def test_zero_is_the_initial_value_of_a_number(spile, source, kind):
    rows = [(number, 0) for number in range(200)] + [(200, 20240110100000)]
    t = Extractor.create(spile, source, "id integer, at bigint", *rows, type=kind, lookback="0")
    assert t.ids() == list(range(201))
    t.add((201, 0), (202, 20240111100000))
    t.delivers_once(201, 202)


@pytest.mark.parametrize(
    ("types", "write"),
    [
        (("varchar(8)", "varchar(6)"), lambda d, h: (f"202401{d}", f"{h:02}0000")),
        (("integer", "integer"), lambda d, h: (20240100 + d, h * 10000)),
        (("date", "time"), lambda d, h: (f"2024-01-{d}", f"{h:02}:00:00")),
    ],
    ids=["text", "numbers", "native"],
)
def test_a_date_and_a_time_column_make_one_stamp(spile, source, types, write):
    columns = "id integer, cpudt {}, cputm {}".format(*types)
    column = {"date": "cpudt", "time": "cputm"}
    rows = (1, *write(10, 23)), (2, *write(11, 9))
    t = Extractor.create(spile, source, columns, *rows, type="timestamp", column=column)
    assert t.ids() == [1, 2]
    t.add((3, *write(11, 8)), (4, *write(11, 7)), (5, *write(12, 0)), (6, write(11, 0)[0], None))
    t.delivers_once(3, 5, 6)
    t.add((7, *write(11, 23)), (8, *write(11, 22)))
    t.delivers_once(7)
    assert t.status()["position"] == "{} {}".format(*write(12, 0))


@each_type
def test_a_fallback_list_takes_the_first_column_that_is_set(spile, source, kind):
    columns = "id integer primary key, aedat varchar(8), erdat varchar(8)"
    rows = (1, INITIAL, "20200101"), (2, INITIAL, "20240110")
    t = Extractor.create(spile, source, columns, *rows, type=kind, column=["AEDAT", "ERDAT"])
    assert t.ids() == [1, 2]
    source.execute("update t set aedat = '20240111' where id = 1")
    t.add((3, None, "20240112"), (4, INITIAL, INITIAL))
    t.delivers_once(1, 3, 4)
    source.execute("update t set aedat = '20240120' where id = 4")
    t.delivers_once(4)


@by_time
def test_a_fallback_list_may_hold_a_date_and_a_time(spile, source, kind):
    columns = "id integer, changed bigint, erdat varchar(8), erzet varchar(6)"
    column = ["changed", {"date": "erdat", "time": "erzet"}]
    rows = (1, 0, "20200101", "080000"), (2, 0, "20240110", "100000")
    t = Extractor.create(spile, source, columns, *rows, type=kind, column=column)
    assert t.ids() == [1, 2]
    source.execute("update t set changed = 20240110103000 where id = 1")
    t.add((3, 0, "20240110", "093000"), (4, 0, "20200101", "235959"))
    t.delivers_once(1, 3)
    assert t.status()["position"] == "20240110103000"
