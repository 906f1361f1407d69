"""`run --every`: the initial load, and then the changes until it is stopped."""

import itertools
from collections import Counter

import pytest

from tests.support.databases import numbered
from tests.support.replication import TRIGGER, Follower, changes, delivered, replay
from tests.support.waiting import repeating
from tools.postgres import Postgres

COLUMNS = ("id", "amount", "label")


def follow(spile, source, **extractors):
    """Starts a run of these extractors and of `pulse`, and waits for their first requests."""
    source.fill(1, "pulse")
    spile.configure(source, pulse=TRIGGER, **extractors)
    spile.run("activate")
    follower = Follower(spile)
    for name in ("pulse", *extractors):
        follower.wait_until(spile.container(name).requests)
    return follower


def await_polls(follower, spile, source):
    """Returns once a whole poll has begun and ended: each request of `pulse` takes a new one."""
    pulse = spile.container("pulse")
    for _ in range(3):
        count = sum(delivered(pulse))
        source.execute("update pulse set amount = amount + 1")
        follower.await_rows(pulse, count + 1)


def assert_replicated(container, source, columns=COLUMNS):
    expected = source.rows(f"select {', '.join(columns)} from {container.path.name}")
    assert replay(changes(container), columns) == Counter(expected)


def test_the_initial_load_is_followed_by_the_changes(spile, source):
    source.fill(3)
    follower, container = follow(spile, source, t=TRIGGER), spile.container()
    source.execute("insert into t values (4, 28, 'new')")
    follower.await_rows(container, 4)
    source.execute("begin; update t set amount = 0 where id = 1; delete from t where id = 2; end")
    follower.await_rows(container, 6)
    follower.terminate()

    assert [request["LoadType"] for request in container.requests()] == ["L", "D", "D"]
    assert [(row["_op"], row["id"]) for row in changes(container)[3:]] == [
        ("I", 4),
        ("U", 1),
        ("D", 2),
    ]
    assert_replicated(container, source)


@pytest.mark.parametrize(
    "delta",
    [
        {"type": "trigger"},
        {"type": "timestamp", "column": "changed"},
        {"type": "date", "column": "day"},
        {"type": "increasing", "column": "id"},
        {"type": "value", "column": "id"},
    ],
    ids=lambda delta: delta["type"],
)
def test_an_idle_poll_writes_nothing(spile, source, delta):
    source.execute("""
        create table t (id bigint primary key, changed timestamp, day date);
        insert into t values (1, '2020-01-01 00:00:00', '2020-01-01'),
                             (2, current_timestamp, '2020-01-02')""")
    follower, container = follow(spile, source, t={"delta": delta}), spile.container()

    def stamps():
        paths = [container.path, *container.path.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}

    await_polls(follower, spile, source)
    before = stamps()
    await_polls(follower, spile, source)
    assert stamps() == before
    assert delivered(container) == [2]


def test_a_column_delta_is_followed(spile, source):
    source.fill(3)
    follower = follow(spile, source, t={"delta": {"type": "increasing", "column": "id"}})
    for row in numbered(5)[3:]:
        source.insert("t", [row])
        follower.await_rows(spile.container(), row[0])
    follower.terminate()

    assert delivered(spile.container()) == [3, 1, 1]
    assert [row[:3] for row in spile.container().rows()] == numbered(5)


def test_it_rides_out_a_restart_and_a_crash_of_the_source(spile):
    container = spile.container()
    with Postgres({"fsync": "off"}) as server:
        server.psql("create table t (id bigint primary key); insert into t values (1)")
        spile.configure({"url": server.url}, t=TRIGGER)
        spile.run("activate")
        follower = Follower(spile)
        follower.await_rows(container, 1)
        for row, mode in ((2, "fast"), (4, "immediate")):
            server.psql(f"insert into t values ({row})")
            said = len(follower.log())
            server.stop(mode)
            follower.wait_until(lambda said=said: "trying again" in follower.log()[said:])
            server.start()
            server.psql(f"insert into t values ({row + 1})")
            follower.await_rows(container, row + 1)
        follower.terminate()

    assert [row["id"] for row in changes(container)] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "batch",
    [{"rows": 50}, {"size": "20KB"}, {"rows": 50, "size": "1GB", "wait": "1h"}],
    ids="-".join,
)
def test_a_batch_holds_changes_back_until_its_first_limit(spile, source, batch):
    source.fill(50)
    follower, container = follow(spile, source, t={**TRIGGER, "batch": batch}), spile.container()
    source.execute("update t set amount = 0 where id < 50")
    await_polls(follower, spile, source)
    assert delivered(container) == [50]

    source.execute(f"update t set label = '{'x' * 30_000}' where id = 50")
    follower.await_rows(container, 100)
    follower.terminate()
    assert delivered(container) == [50, 50]
    assert_replicated(container, source)


def test_a_batch_that_never_fills_goes_after_its_wait(spile, source):
    source.fill(3)
    source.fill(3, "patient")
    follower = follow(
        spile,
        source,
        t={**TRIGGER, "batch": {"rows": 1000, "wait": "100ms"}},
        patient={**TRIGGER, "batch": {"wait": "1h"}},
    )
    source.execute("delete from patient where id = 1; delete from t where id = 1")
    follower.await_rows(spile.container(), 4)
    await_polls(follower, spile, source)
    follower.terminate()

    assert_replicated(spile.container(), source)
    assert delivered(spile.container("patient")) == [3]
    spile.run("run", "patient")
    assert_replicated(spile.container("patient"), source)


def test_sigterm_under_writes_gives_143_and_loses_nothing(spile, postgres):
    postgres.fill(1)
    spile.configure(postgres, t=TRIGGER)
    spile.run("activate")
    container, ids = spile.container(), itertools.count(2)
    with repeating(lambda: postgres.insert("t", [(next(ids), 0, "new")])):
        for _ in range(4):
            goal = len(delivered(container)) + 2
            follower = Follower(spile, "1ms")
            follower.wait_until(lambda goal=goal: len(delivered(container)) >= goal)
            follower.terminate()
    spile.run("run")

    assert_replicated(container, postgres)
    assert "E" not in container.statuses()


def test_sigterm_ends_the_pause_between_polls(spile, source):
    source.fill(3)
    spile.configure(source, t=TRIGGER)
    spile.run("activate")
    follower = Follower(spile, "1h")
    follower.await_rows(spile.container(), 3)
    source.execute("delete from t where id = 2")
    follower.terminate()
    spile.run("run")

    assert_replicated(spile.container(), source)


def test_a_column_that_is_added_meanwhile_arrives(spile, source):
    source.fill(3)
    follower = follow(spile, source, t={**TRIGGER, "files": {"format": "parquet"}})
    container = spile.container()
    source.execute("""
        begin;
        update t set amount = 0 where id = 1;
        alter table t add column note text;
        insert into t values (4, 28, 'new', 'first');
        commit""")
    follower.await_rows(container, 5)
    await_polls(follower, spile, source)
    count = sum(delivered(container))
    source.execute("update t set note = 'second' where id = 2")
    follower.await_rows(container, count + 1)
    follower.terminate()

    assert container.last_request()["SchemaVersion"] == 2
    assert set(container.statuses()) == {"S"}
    assert_replicated(container, source, (*COLUMNS, "note"))


def test_a_broken_extractor_stops_no_other(spile, source):
    source.fill(3)
    source.fill(3, "doomed")
    follower = follow(spile, source, doomed=TRIGGER, t=TRIGGER)
    await_polls(follower, spile, source)
    source.execute("drop table doomed")
    follower.wait_until(lambda: "doomed" in follower.log())
    await_polls(follower, spile, source)
    source.execute("delete from t where id = 1")
    follower.await_rows(spile.container(), 4)
    follower.terminate()

    assert_replicated(spile.container(), source)
    assert delivered(spile.container("doomed")) == [3]


def test_a_run_whose_only_extractor_is_broken_fails(spile, source):
    source.fill(3)
    spile.configure(source, t=TRIGGER)
    spile.run("activate")
    spile.run("run")
    source.execute(
        "drop table t; create table t (id bigint primary key, amount bigint, label text)"
    )

    assert "capture is broken" in spile.run("run", "--every", "5ms", status=1).stderr


def test_a_full_extractor_repeats_only_with_truncate(spile, source):
    source.fill(3, "once")
    source.fill(3)
    follower = follow(spile, source, once={}, t={"delta": {"type": "full", "truncate": True}})
    source.insert("t", numbered(4)[3:])
    await_polls(follower, spile, source)
    follower.wait_until(lambda: delivered(spile.container())[-1] == 4)
    follower.terminate()

    assert delivered(spile.container("once")) == [3]
    assert spile.container().rows() == numbered(4)
