"""Workers share one snapshot, and an extraction is complete or it fails."""

import pyarrow.compute as pc

from tests.support.databases import MANY, SqliteDatabase, numbered
from tests.support.waiting import repeating


def test_workers_share_the_rows_without_loss_or_repeat(spile, large):
    container = spile.copy(large, workers=4)
    container.assert_numbered(MANY)
    assert 1 < len(container.data_files()) <= 4


def test_sixteen_workers_on_a_hundred_rows_write_one_file(spile, source):
    source.fill(100)
    container = spile.copy(source, workers=16)
    assert [path.name for path in container.data_files()] == ["t_0000000001_00001.csv"]
    assert container.rows() == numbered(100)


def test_all_workers_see_the_same_commit_of_a_busy_writer(spile, source):
    if isinstance(source, SqliteDatabase):
        source.execute("pragma journal_mode = wal")
    source.fill(MANY)
    marked = range(1, MANY, 20_000)
    update = f"update t set amount = amount + 1 where id in {tuple(marked)}"
    seen = []
    with repeating(lambda: source.execute(update)):
        for _ in range(3):
            table = spile.copy(source, workers=4, format="parquet", truncate=True).table()
            assert len(table) == pc.count_distinct(table["id"]).as_py() == MANY
            commits = pc.subtract(table["amount"], pc.multiply(table["id"], 7))
            commits = commits.filter(pc.greater(commits, 0)).to_pylist()
            assert commits == [commits[0]] * len(marked)
            seen.append(commits[0])
    assert seen[0] < seen[-1]


def test_changes_made_mid_read_are_left_for_the_next_request(spile, postgres):
    postgres.fill(20_000, "base")
    postgres.add_gate("t", "base", at=10_000)
    process = spile.start("copy", postgres.url, "t", "lake")
    postgres.await_waiter()
    postgres.execute("update base set amount = 0; delete from base where id > 15000")
    postgres.open_gate()
    process.finish()
    spile.container().assert_numbered(20_000)


def test_a_table_that_is_reloaded_as_the_run_starts_is_never_seen_empty(spile, postgres):
    postgres.fill(5)
    spile.configure(postgres, t={})
    spile.run("activate")
    with postgres.connection.transaction():
        postgres.execute("truncate t")
        process = spile.start("run")
        postgres.await_waiter()
        postgres.insert("t", numbered(3))
    process.finish()
    assert spile.container().rows() == numbered(3)


def test_too_few_connections_cost_only_speed_and_say_so(spile, postgres):
    postgres.fill(MANY)
    role = postgres.add_role(options="connection limit 1")
    postgres.execute(f"grant select on t to {role}")
    result = spile.run("copy", postgres.url_for(role), "t", "lake", "--workers=4")
    assert "fewer workers" in result.stderr
    spile.container().assert_numbered(MANY)


def test_no_free_connection_is_temporary(spile, postgres):
    url = postgres.url_for(postgres.add_role(options="connection limit 0"))
    assert "too many connections" in spile.run("copy", url, "t", "lake", status=75).stderr


def test_a_backend_that_ends_mid_read_gives_status_e_and_no_data(spile, postgres):
    postgres.fill(50_000, "base")
    postgres.add_gate("t", "base", at=40_000)
    process = spile.start("copy", postgres.url, "t", "lake", "--package-rows=5000")
    postgres.execute(f"select pg_terminate_backend({postgres.await_waiter()})")
    assert "connection" in process.finish(75).stderr
    container = spile.container()
    assert (container.statuses(), container.data_files(), container.staged()) == ("E", [], [])
    postgres.open_gate()
    spile.copy(postgres).assert_numbered(50_000)
