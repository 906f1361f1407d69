"""Capture that can have missed a change stops the run, until `activate` and an init mend it."""

import shutil

import pytest

from tests.support.triggers import FORGET, KEYED, drop_trigger, follow

REBUILD = """
    create table copy (id int primary key, x text not null);
    insert into copy select * from t where id = 2; drop table t; alter table copy rename to t;"""


def assert_stops_until_mended(feed, reason):
    error = feed.fails()
    assert "capture is broken" in error
    assert reason in error
    assert "--load init" in error
    assert feed.status()["state"] == "capture broken"
    feed.spile.run("activate")
    assert "capture is broken" in feed.fails()
    assert feed.run("init")[0] == FORGET
    assert feed.after("insert into t values (9, 'z')") == [("I", 9, "z")]
    feed.assert_replays()


@pytest.mark.parametrize("ending", "iud")
def test_a_dropped_trigger(spile, source, ending):
    feed = follow(spile, source)
    drop_trigger(feed, ending)
    assert_stops_until_mended(feed, "is gone")


def test_an_init_does_not_start_on_broken_triggers(spile, source):
    drop_trigger(follow(spile, source))
    assert "spile activate" in spile.run("run", "--load", "init", status=1).stderr
    assert "capture is broken" in spile.run("check", status=1).stderr


def test_a_disabled_trigger(spile, postgres):
    feed = follow(spile, postgres)
    postgres.execute("alter table t disable trigger all; delete from t where id = 1")
    assert_stops_until_mended(feed, "disabled")


def test_a_trigger_that_was_disabled_and_enabled_again(spile, postgres):
    feed = follow(spile, postgres)
    trigger = feed.shadow_table().removeprefix("spile.") + "_d"
    postgres.execute(f"""
        alter table t disable trigger {trigger}; delete from t where id = 1;
        alter table t enable always trigger {trigger}""")
    assert_stops_until_mended(feed, "switched off for a time")


def test_a_table_rebuilt_by_copy_and_rename(spile, source):
    feed = follow(spile, source)
    source.execute(REBUILD)
    assert_stops_until_mended(feed, "is gone")


def test_a_table_rebuilt_with_its_triggers_put_back(spile, sqlite):
    feed = follow(spile, sqlite)
    triggers = sqlite.rows("select sql from sqlite_schema where type = 'trigger'")
    sqlite.execute(REBUILD + ";".join(sql for (sql,) in triggers))
    assert_stops_until_mended(feed, "rebuilt")


def test_values_rewritten_by_alter_table(spile, postgres):
    feed = follow(spile, postgres)
    postgres.execute("alter table t alter x type text using upper(x)")
    assert_stops_until_mended(feed, "rewritten")


def test_deleted_shadow_rows(spile, source):
    feed = follow(spile, source)
    source.execute(f"delete from t; delete from {feed.shadow_table()} where id = 2")
    assert_stops_until_mended(feed, "shadow table")


def test_an_older_copy_of_the_target(spile, source, tmp_path):
    feed = follow(spile, source)
    shutil.copytree(spile.lake, tmp_path / "older")
    feed.after("delete from t where id = 1")
    shutil.rmtree(spile.lake)
    shutil.move(tmp_path / "older", spile.lake)
    assert_stops_until_mended(feed, "another copy of the target")


def test_an_older_copy_of_the_source(spile, sqlite):
    feed = follow(spile, sqlite)
    older = sqlite.path.read_bytes()
    feed.after("delete from t where id = 1")
    sqlite.path.write_bytes(older)
    assert_stops_until_mended(feed, "restored")


def test_a_new_unique_index(spile, sqlite):
    feed = follow(spile, sqlite)
    sqlite.execute("create unique index by_x on t (x); replace into t values (3, 'a')")
    assert_stops_until_mended(feed, "unique indexes")


def test_a_newer_trigger_that_writes_to_the_table(spile, sqlite):
    feed = follow(spile, sqlite)
    sqlite.execute("""
        create trigger tidy after insert on t when new.id = 3
        begin update t set x = upper(x) where id = new.id; end""")
    assert_stops_until_mended(feed, "newer trigger tidy")
    assert feed.after("insert into t values (3, 'c')") == [("I", 3, "c"), ("U", 3, "C")]


def test_upkeep_does_not_break_capture(spile, source):
    feed = follow(spile, source, KEYED + "create unique index by_x on t (x)")
    source.execute("delete from t where id = 1; create index plain on t (x, id); analyze")
    source.execute("vacuum" if source.url.startswith("sqlite") else "vacuum (full, freeze)")
    assert feed.run() == [("D", 1, "a")]


def test_a_moved_container_carries_on(spile, source):
    feed = follow(spile, source)
    spile.folder = spile.folder.rename(spile.folder.with_name("moved"))
    spile.lake = spile.folder / "lake"
    assert feed.after("delete from t where id = 1") == [("D", 1, "a")]
