"""PostgreSQL's ways to change rows: other triggers, deferrable keys and partitions."""

import pytest

from tests.support.triggers import FORGET, KEYED, follow

DEFERRABLE = KEYED.replace("primary key", "primary key deferrable initially deferred")
PARTITIONED = """
    create table t (id int primary key, x text) partition by range (id);
    create table low partition of t for values from (0) to (10);
    create table high (x text, id int not null);
    alter table t attach partition high for values from (10) to (20);
    insert into t values (1, 'a'), (11, 'b');"""
ADD_PARTITION = "create table top partition of t for values from (20) to (30);"


@pytest.mark.parametrize("name", ["a_first", "z_last"])
def test_a_trigger_that_changes_the_row_again_is_logged_after_it(spile, postgres, name):
    feed = follow(spile, postgres)
    assert feed.after(f"""
        create function tidy() returns trigger language plpgsql
            as 'begin update t set x = upper(x) where id = new.id; return null; end';
        create trigger {name} after insert on t for each row execute function tidy();
        insert into t values (3, 'c')""") == [("I", 3, "c"), ("U", 3, "C")]


def test_a_before_trigger_decides_what_is_logged(spile, postgres):
    assert follow(spile, postgres).after("""
        create function tidy() returns trigger language plpgsql as
            'begin new.x = upper(new.x); if new.id = 4 then return null; end if; return new; end';
        create trigger z before insert on t for each row execute function tidy();
        insert into t values (3, 'c'), (4, 'd')""") == [("I", 3, "C")]


def test_merge_and_copy_are_captured(spile, postgres):
    feed = follow(spile, postgres)
    with postgres.connection.cursor().copy("copy t from stdin") as copy:
        copy.write("3\tc\n")
    assert feed.after("""
        merge into t using (values (1), (2), (4)) s (id) on t.id = s.id
        when matched and t.id = 1 then delete when matched then update set x = 'z'
        when not matched then insert values (s.id, 'd')""") == [
        ("I", 3, "c"),
        ("D", 1, "a"),
        ("U", 2, "z"),
        ("I", 4, "d"),
    ]


@pytest.mark.parametrize(
    "swap",
    [
        "update t set id = 3 - id",
        "update t set id = 2 where x = 'a'; update t set id = 1 where x = 'b'",
    ],
)
def test_swapped_keys_are_both_deleted_before_both_are_inserted(spile, postgres, swap):
    assert follow(spile, postgres, DEFERRABLE).after(swap) == [
        ("D", 1, "a"),
        ("D", 2, "b"),
        ("I", 2, "a"),
        ("I", 1, "b"),
    ]


def test_a_row_outlives_a_twin_that_comes_and_goes(spile, postgres):
    feed = follow(spile, postgres, DEFERRABLE)
    assert feed.after("insert into t values (1, 'twin'); delete from t where x = 'twin'") == [
        ("I", 1, "twin"),
        ("D", 1, "twin"),
        ("U", 1, "a"),
    ]


@pytest.mark.parametrize(
    "script",
    [
        "insert into t values (1, 'twin'); delete from t where x = 'a'",
        "update t set id = 3 - id; update t set id = 3 - id",
        "update t set id = id + 1; update t set x = x || x",
        "update t set id = 2 where id = 1; update t set id = 3 where x = 'a'",
        "update t set x = 'z' where id = 1; insert into t values (1, 'w'); delete from t where "
        "x = 'w'",
        "update t set id = 3 - id; set constraints all immediate; truncate t;"
        "insert into t values (2, 'z')",
    ],
)
def test_a_deferrable_key_replays_to_the_table(spile, postgres, script):
    feed = follow(spile, postgres, DEFERRABLE)
    feed.after(script)
    feed.assert_replays()


@pytest.mark.parametrize(
    "more", ["", "create table r (id int references t on update cascade); insert into r values (1)"]
)
def test_a_row_that_moves_between_partitions_is_delivered_once(spile, postgres, more):
    feed = follow(spile, postgres, PARTITIONED + more)
    assert feed.after("update t set id = 12 where id = 1") == [("D", 1, "a"), ("I", 12, "a")]


def test_a_write_to_a_partition_has_the_columns_of_its_parent(spile, postgres):
    feed = follow(spile, postgres, PARTITIONED)
    assert feed.after("update high set x = 'z'; delete from high") == [
        ("U", 11, "z"),
        ("D", 11, "z"),
    ]


def test_a_new_partition_is_captured(spile, postgres):
    feed = follow(spile, postgres, PARTITIONED)
    assert feed.after(ADD_PARTITION + "insert into t values (21, 'c')") == [("I", 21, "c")]
    assert feed.after("delete from top") == [("D", 21, "c")]


def test_truncating_the_parent_forgets_all_rows(spile, postgres):
    feed = follow(spile, postgres, PARTITIONED)
    assert feed.after("truncate t; insert into t values (2, 'c')") == [FORGET, ("I", 2, "c")]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (
            "create table top (like t); insert into top values (21, 'c');"
            "alter table t attach partition top for values from (20) to (30)",
            "attached with rows",
        ),
        ("alter table t detach partition low", "detached or dropped"),
        ("drop table low", "detached or dropped"),
        (ADD_PARTITION + "insert into t values (21, 'c'); drop table top", "detached or dropped"),
        ("truncate low", "truncated"),
        ("truncate t; insert into t values (2, 'c'); truncate low", "truncated"),
        (
            "alter table t detach partition low; update low set x = 'z';"
            "alter table t attach partition low for values from (0) to (10)",
            "for a time",
        ),
    ],
)
def test_rows_that_come_or_go_with_a_partition_stop_the_run(spile, postgres, script, reason):
    feed = follow(spile, postgres, PARTITIONED)
    postgres.execute(script)
    assert reason in feed.fails()
    feed.run("init")
    assert feed.after("insert into t values (15, 'n')") == [("I", 15, "n")]
    feed.assert_replays()
