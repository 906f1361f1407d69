"""Column deltas beside open transactions, other runs, and kills."""

import itertools
import random
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing, suppress

import psycopg
import pytest

from tests.support.column_deltas import Extractor, day, each_type
from tests.support.databases import MANY, PostgresDatabase, numbered
from tests.support.waiting import DEADLINE, repeating, wait_until

SEED = 20240110


def connect(source):
    if isinstance(source, PostgresDatabase):
        return psycopg.connect(source.url)
    return sqlite3.connect(source.path, timeout=DEADLINE, check_same_thread=False)


@each_type
def test_a_late_commit_arrives_and_the_one_that_overtook_it_is_not_repeated(spile, postgres, kind):
    t = Extractor.create(spile, postgres, "id integer, at timestamp", type=kind)
    t.ids()
    with connect(postgres) as slow:
        slow.execute("insert into t values (1, '2024-01-10 10:00')")
        t.add((2, "2024-01-10 10:01"))
        assert t.ids() == [2]
    t.delivers_once(1)


@pytest.mark.parametrize(("kind", "column"), [("timestamp", "at"), ("increasing", "id")])
@pytest.mark.parametrize("at_init", [True, False])
def test_the_window_reaches_a_transaction_older_than_lookback(
    spile, postgres, kind, column, at_init
):
    columns = "id serial, at timestamptz default now()"
    t = Extractor.create(spile, postgres, columns, type=kind, column=column, lookback="0")
    insert = "insert into t default values"
    postgres.execute(insert)
    if not at_init:
        t.ids()
    with connect(postgres) as slow:
        ((began,),) = slow.execute(f"{insert} returning at")
        # Stamps are compared in whole seconds.
        wait_until(lambda: time.time() >= int(began.timestamp()) + 1)
        postgres.execute("insert into t (at) select now() from generate_series(1, 11000)")
        assert t.ids() == [1] * at_init + list(range(3, 11_003))
        assert t.ids() == []
    t.delivers_once(2)


def test_workers_of_an_init_share_one_snapshot(spile, postgres):
    postgres.execute(f"""
        create table t (id bigint primary key, at timestamp, version integer);
        insert into t select i, timestamp '2020-01-01' + i * interval '1 minute', 0
            from {postgres.series(MANY)};
        analyze t""")
    Extractor(spile, postgres).configure({"type": "timestamp", "column": "at"})
    update = f"update t set at = now(), version = version + 1 where id in (1, {MANY})"
    with repeating(lambda: postgres.execute(update)):
        spile.run("run", "--workers=4")
    postgres.execute(update)
    spile.run("run")
    assert spile.container().query(
        "select _request, count(*), count(distinct id), "
        "count(distinct version) filter (version > 0) from data group by 1 order by 1"
    ) == [(1, MANY, MANY, 1), (2, 2, 2, 1)]


def test_a_second_run_exits_75_and_publishes_nothing(spile, postgres):
    postgres.fill(10, "base")
    postgres.add_gate("t", "base", at=20)
    t = Extractor(spile, postgres)
    t.configure({"type": "increasing", "column": "amount"})
    t.ids()
    postgres.insert("base", numbered(30)[10:])
    first = spile.start("run")
    postgres.await_waiter()
    assert "lease" in t.fails(status=75)
    postgres.open_gate()
    first.finish()
    assert spile.container().statuses() == "SS"
    assert [row[:3] for row in spile.container().rows()] == numbered(30)


def test_runs_that_race_deliver_each_row_once(spile, source):
    t = Extractor.of_days(spile, source, "timestamp")
    for count in (3, 4):
        t.add((count, day(count)))
        statuses = {process.wait() for process in [spile.start("run") for _ in range(4)]}
        assert {0} <= statuses <= {0, 75}
        assert [row[0] for row in spile.container().rows()] == list(range(1, count + 1))


class Writer:
    """Inserts and updates rows of its own, in transactions of any length. Some are rolled back."""

    def __init__(self, connection, number, versions, now):
        self.connection, self.versions, self.now = connection, versions, now
        self.random = random.Random(SEED + number)
        self.ids = range(number * 100_000, (number + 1) * 100_000)
        self.count = 0
        self.committed = set()

    def transact(self):
        written = {}
        for _ in range(self.random.randint(1, 4)):
            self.count += 1
            updates = self.random.random() < 0.3
            row = self.ids[self.random.randrange(self.count) if updates else self.count]
            written[row] = next(self.versions)
            self.connection.execute(
                f"insert into t values ({row}, {written[row]}, {self.now}) "
                "on conflict (id) do update set version = excluded.version, at = excluded.at"
            )
        time.sleep(1.3 if self.random.random() < 0.03 else 0.005)
        if self.random.random() < 0.2:
            self.connection.rollback()
        else:
            self.connection.commit()
            self.committed |= written.items()


@pytest.mark.parametrize(("kind", "column"), [("timestamp", "at"), ("increasing", "version")])
def test_each_version_arrives_once_despite_writers_and_kills(spile, source, kind, column):
    several = isinstance(source, PostgresDatabase)
    if not several:
        source.execute("pragma journal_mode = wal")
    columns = "id integer primary key, version bigint, at timestamp"
    t = Extractor.create(spile, source, columns, type=kind, column=column, lookback="1s")
    now = "localtimestamp" if several else "datetime('subsec')"
    versions, chance = itertools.count(1), random.Random(SEED)
    with ExitStack() as stack:
        writers = [
            Writer(stack.enter_context(closing(connect(source))), number, versions, now)
            for number in range(3 if several else 1)
        ]
        for writer in writers:
            stack.enter_context(repeating(writer.transact))
        for _ in range(15):
            began = time.monotonic()
            spile.run("run")
            victim = spile.start("run")
            with suppress(subprocess.TimeoutExpired):
                victim.wait(chance.random() * (time.monotonic() - began))
            victim.kill()
            victim.wait()
            time.sleep(0.04)
    t.ids()
    rows = spile.container().table().sort_by([("_request", "ascending"), ("_seq", "ascending")])
    delivered = [(row["id"], row["version"]) for row in rows.to_pylist()]
    assert len(set(delivered)) == len(delivered)
    assert set(delivered) <= set().union(*(writer.committed for writer in writers))
    assert dict(delivered) == dict(source.rows("select id, version from t"))
