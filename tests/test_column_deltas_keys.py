"""The deltas that know no time: `increasing` and `value`."""

import pytest

from tests.support.column_deltas import Extractor


def keyed(spile, source, kind, *rows, column="bigint", **delta):
    return Extractor.create(spile, source, f"id integer, at {column}", *rows, type=kind, **delta)


@pytest.mark.parametrize(
    ("column", "write"),
    [
        ("bigint", lambda n: 2**53 + n),
        ("varchar(10)", lambda n: f"{n:010}"),
        ("text", lambda n: f"it's \\ {n}"),
    ],
    ids=["number", "document", "quoted"],
)
def test_increasing_follows_numbers_and_keys_exactly(spile, source, column, write):
    t = keyed(spile, source, "increasing", (1, write(2)), column=column, lookback="0")
    assert t.take() == [(1, "L")]
    t.add((2, write(2)), (3, write(3)), (4, write(1)))
    assert t.take() == [(2, "U"), (3, "U")]
    assert t.take() == []
    assert t.status()["position"] == str(write(3))


def test_increasing_reaches_back_to_where_it_stood_lookback_ago(spile, source):
    t = keyed(spile, source, "increasing", (1, 10))
    t.ids()
    t.add((2, 1_000_000))
    t.delivers_once(2)
    t.add((3, 11))
    t.delivers_once(3)
    t.configure({"type": "increasing", "column": "at", "lookback": "0"})
    assert t.ids() == []
    t.configure({"type": "increasing", "column": "at", "lookback": "1d"})
    t.add((4, 12), (5, 1_000_001))
    t.delivers_once(5)


@pytest.mark.parametrize("kind", ["increasing", "value"])
def test_an_init_keeps_the_greatest_rows_in_sight(spile, source, kind):
    t = keyed(spile, source, kind)
    source.execute(f"insert into t select i, i from {source.series(12_000)}")
    assert t.ids() == list(range(1, 12_001))
    t.add((-1, 2001), (-2, 1999))
    t.delivers_once(-1)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("text", ["m", "a", "it's \\ é"]),
        ("text", ["1.50", "1.5", "1.500"]),
        ("bigint", [100, 10, -1]),
        ("double precision", [0.3, 0.1 + 0.2, 1e300]),
    ],
)
def test_value_takes_unseen_values_even_if_they_sort_lower(spile, source, column, values):
    t = keyed(spile, source, "value", (1, values[0]), column=column, lookback="0")
    assert t.take() == [(1, "L")]
    t.add((2, values[0]), (3, values[1]), (4, values[1]), (5, values[2]))
    assert t.take() == [(3, "U"), (4, "U"), (5, "U")]
    assert t.take() == []


def test_value_waits_for_the_rest_of_a_value_within_lookback(spile, source):
    t = keyed(spile, source, "value", (1, 7))
    t.ids()
    t.add((2, 7), (3, 5))
    t.delivers_once(2, 3)
    t.add((4, 5))
    t.configure({"type": "value", "column": "at", "lookback": "0"})
    t.delivers_once(4)
    t.configure({"type": "value", "column": "at", "lookback": "1d"})
    t.add((5, 5))
    assert t.ids() == []


def test_value_remembers_a_value_whose_rows_were_gone(spile, source):
    t = keyed(spile, source, "value", (1, 7), lookback="0")
    t.ids()
    source.execute("delete from t")
    assert t.ids() == []
    t.add((1, 7))
    assert t.ids() == []
