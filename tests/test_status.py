"""`status` under column deltas."""

import re

from tests.support.column_deltas import Extractor, day, each_type
from tests.support.databases import PostgresDatabase


def cells(spile):
    header, row = (re.split(r"\s{2,}", line) for line in spile.run("status").stdout.splitlines())
    return dict(zip(header, row, strict=True))


@each_type
def test_json_shows_every_field_before_and_after_the_init(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    saved = {
        "name": "t",
        "variant": None,
        "state": "saved",
        "delta_type": kind,
        "delta_column": "at",
        "source": "public.t" if isinstance(source, PostgresDatabase) else "t",
        "last_extraction": None,
        "full_load_done": False,
        "position": None,
        "pending_rows": 2,
        "shadow": None,
        "warning": None,
        "problem": None,
    }
    assert t.status() == saved
    assert not spile.container().path.exists()
    t.ids()
    assert t.status() == saved | {
        "state": "active",
        "last_extraction": spile.container().last_request()["FinishTime"],
        "full_load_done": True,
        "position": "2 values" if kind == "value" else day(2),
        "pending_rows": 0,
    }


def test_text_shows_every_field(spile, sqlite):
    t = Extractor.of_days(spile, sqlite, "date")
    saved = {
        "EXTRACTOR": "t",
        "STATE": "saved",
        "DELTA": "date (at)",
        "SOURCE": "t",
        "LAST EXTRACTION": "never",
        "FULL LOAD": "not done",
        "POSITION": "-",
        "PENDING": "2",
        "SHADOW TABLE": "-",
    }
    assert cells(spile) == saved
    t.ids()
    assert cells(spile) == saved | {
        "STATE": "active",
        "LAST EXTRACTION": spile.container().last_request()["FinishTime"][:19] + "Z",
        "FULL LOAD": "done",
        "POSITION": day(2),
        "PENDING": "0",
    }


@each_type
def test_pending_rows_are_what_the_next_run_takes(spile, source, kind):
    t = Extractor.of_days(spile, source, kind)
    for n in (10, 20):
        t.add((n, day(2)), (n + 1, day(n)), (n + 2, None), (n + 3, "9999-12-31"))
        expected = (3 if kind == "date" else 4) + (2 if n == 10 else 0)
        if kind in ("date", "timestamp") and n == 20:
            expected -= 1  # The second of January has left the window.
        assert t.status()["pending_rows"] == expected
        assert len(t.ids()) == expected
    assert spile.container().statuses() == "SS"


def test_init_only_is_no_full_load(spile, sqlite):
    t = Extractor.of_days(spile, sqlite, "date")
    t.ids("--load=init-only")
    status = t.status()
    assert (status["full_load_done"], status["position"]) == (False, day(2))


def test_a_delta_that_cannot_go_on_shows_as_broken(spile, source):
    t = Extractor.of_days(spile, source, "increasing")
    t.ids()
    t.configure({"type": "increasing", "column": "id"})
    status = t.status()
    assert (status["state"], status["pending_rows"]) == ("capture broken", None)
    assert "the config now says increasing on id" in status["problem"]
    assert "--load init" in spile.run("status").stderr
