"""Concurrent writers, and a continuous run that is killed at random: no change is lost or repeated.

Each write leaves a tag of its own in the row, and moves the tag that it found to `previous`. The
seed fixes what each writer tries and when the kills come, but not how they interleave. Set
SPILE_TEST_SEED to try another.
"""

import itertools
import os
import random
import sqlite3
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import psycopg
import pytest

from tests.support.databases import SqliteDatabase
from tests.support.replication import TRIGGER, Follower, changes, delivered, replay
from tests.support.waiting import DEADLINE, repeating

SEED = os.environ.get("SPILE_TEST_SEED", "1")
COLUMNS = ("id", "tag", "previous")
ROWS = 2000
CONTESTED = range(1, 31)  # Few ids, so that writers meet on the same rows.
WRITERS = 3
KILLS = 25

WEIGHTS = {"insert": 30, "update": 30, "rekey": 12, "delete": 12, "undo": 8, "linger": 4}
KINDS = {*WEIGHTS, "truncate"}
CONFLICTS = (
    sqlite3.IntegrityError,
    psycopg.errors.UniqueViolation,
    psycopg.errors.DeadlockDetected,
)


@dataclass
class Transaction:
    changes: list = field(default_factory=list)  # The (_op, tag) that the files must show.
    kinds: set = field(default_factory=set)
    after_init: bool = False  # Certainly so; one that is not may have been too.


class Writer:
    def __init__(self, name, source, keyed, init_done):
        self.committed = []
        self._random = random.Random(f"{SEED} {name}")
        self._tags = (f"{name}.{number}" for number in itertools.count())
        self._keyed = keyed
        self._init_done = init_done
        self._is_sqlite = isinstance(source, SqliteDatabase)
        if self._is_sqlite:
            self._connection = sqlite3.connect(
                source.path, DEADLINE, isolation_level=None, check_same_thread=False
            )
            self._execute("pragma synchronous = off")
        else:
            self._connection = psycopg.connect(source.url, autocommit=True)
            self._execute("set deadlock_timeout = '10ms'")

    def close(self):
        self._connection.close()

    def transact(self):
        time.sleep(self._random.uniform(0, 0.03 if self._is_sqlite else 0.004))
        transaction = Transaction()
        kinds = self._random.choices(
            list(WEIGHTS), list(WEIGHTS.values()), k=self._random.randint(1, 5)
        )
        if self._random.random() < 0.03:
            kinds.insert(self._random.randrange(len(kinds)), "truncate")
        commits = self._random.random() < 0.85
        self._execute("begin immediate" if self._is_sqlite else "begin")
        try:
            for kind in kinds:
                made = getattr(self, f"_{kind}")()
                transaction.changes += made
                if made or kind in ("undo", "linger"):
                    transaction.kinds.add(kind)
        except CONFLICTS:
            commits = False
        transaction.after_init = self._init_done()
        self._execute("commit" if commits else "rollback")
        if commits:
            self.committed.append(transaction)

    def _execute(self, sql):
        cursor = self._connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def _id(self):
        return self._random.choice(CONTESTED)

    def _insert(self):
        row = f"({self._id()}, '{next(self._tags)}', null)"
        twins = f"{row}, {row}" if self._random.random() < 0.2 else row
        rows = self._execute(f"insert into t values {twins} on conflict do nothing returning tag")
        return [("I", tag) for (tag,) in rows]

    def _update(self, shift=0):
        rows = self._execute(f"""
            update t set id = id + {shift}, previous = tag, tag = '{next(self._tags)}'
            where id = {self._id()} returning previous, tag""")
        if self._keyed and not shift:
            return [("U", tag) for _, tag in rows]
        return [change for previous, tag in rows for change in (("D", previous), ("I", tag))]

    def _rekey(self):
        return self._update(shift=self._random.choice([-2, -1, 1, 2]))

    def _delete(self, condition=None):
        rows = self._execute(
            f"delete from t where {condition or f'id = {self._id()}'} returning tag"
        )
        return [("D", tag) for (tag,) in rows]

    def _truncate(self):
        if self._is_sqlite:
            return self._delete("true")
        self._execute("truncate t")
        return [("T", None)]

    def _undo(self):
        self._execute("savepoint s")
        self._insert()
        self._update()
        self._delete()
        self._execute("rollback to savepoint s")
        return []

    def _linger(self):
        """Stays open while later transactions commit and requests go by."""
        time.sleep(self._random.uniform(0.01, 0.04 if self._is_sqlite else 0.15))
        return []


@pytest.fixture(params=["postgres", "sqlite-wal", "sqlite-delete"])
def database(request):
    kind, _, journal = request.param.partition("-")
    database = request.getfixturevalue(kind)
    if journal:
        database.execute(f"pragma journal_mode = {journal}")
    return database


def kill_repeatedly(spile, is_enough):
    """Kills runs as they start and recover, and others once they have published a request."""
    chance, container = random.Random(SEED), spile.container()
    end = time.monotonic() + DEADLINE
    for kills in itertools.count():
        if kills >= KILLS and is_enough():
            return
        assert time.monotonic() < end, "the writers never did all that they should"
        count = len(delivered(container))
        follower = Follower(spile, "1ms")
        if kills > 4 and chance.random() < 0.6:
            follower.wait_until(lambda count=count: len(delivered(container)) > count)
        time.sleep(chance.uniform(0, 0.06))
        follower.kill()


def assert_each_arrived_once(rows, transactions):
    """A transaction is in the initial load, or all of it is in the deltas, once."""
    arrived = Counter((row["_op"], row["tag"]) for row in rows if row["_op"] != "L")
    truncates = arrived.pop(("T", None), 0)
    certain = possible = 0
    expected = Counter()
    for transaction in transactions:
        made = Counter(transaction.changes)
        truncated = made.pop(("T", None), 0)
        certain += truncated * transaction.after_init
        possible += truncated
        if transaction.after_init or any(change in arrived for change in made):
            expected += made
    assert not expected - arrived, "these changes were lost"
    assert not arrived - expected, "these changes were repeated, or never committed"
    assert certain <= truncates <= possible


def assert_updates_in_order(rows):
    latest = defaultdict(str)
    for row in rows:
        assert row["_op"] != "U" or row["previous"] == latest[row["id"]], f"{row} is out of order"
        latest[row["id"]] = row["tag"]


@pytest.mark.parametrize("keyed", [True, False], ids=["key", "no-key"])
def test_every_committed_change_arrives_once_and_in_order(spile, database, keyed):
    database.execute(f"""
        create table t (id bigint {"primary key" if keyed else ""}, tag text, previous text);
        insert into t select i, 'first.' || i, null from {database.series(ROWS)}""")
    spile.configure(database, t={**TRIGGER, "files": {"format": "parquet", "package_rows": 300}})
    spile.run("activate")
    container = spile.container()

    def init_done():
        return any(container.path.glob("data/*"))

    def committed():
        return [transaction for writer in writers for transaction in writer.committed]

    def all_kinds_seen():
        return {kind for t in committed() if t.after_init for kind in t.kinds} == KINDS

    with ExitStack() as stack:
        writers = [
            stack.enter_context(closing(Writer(f"w{number}", database, keyed, init_done)))
            for number in range(WRITERS)
        ]
        for writer in writers:
            stack.enter_context(repeating(writer.transact))
        kill_repeatedly(spile, all_kinds_seen)
    spile.run("run")

    rows = changes(container)
    source = Counter(database.rows("select id, tag, previous from t"))
    assert replay(rows, COLUMNS, "id" if keyed else None) == source
    assert_each_arrived_once(rows, committed())
    assert_updates_in_order(rows)
    loads = [request["LoadType"] for request in container.requests() if request["Status"] == "S"]
    assert loads == ["L"] + ["D"] * (len(loads) - 1)
    assert container.staged() == []
    [status] = spile.run("status", "--json").json["extractors"]
    assert database.rows(f"select count(*) from {status['shadow']['table']}") == [(0,)]
