"""A view follows the triggers of its base table."""

from tests.support.triggers import KEYED, configure, follow

VIEW = KEYED + "create view v as select id, upper(x) as big from t where x <> 'hidden'"
THROUGH_VIEW = {"table": "v", "delta": {"base_table": "t"}}


def test_a_view_gives_the_present_row_of_each_changed_key(spile, source):
    feed = follow(spile, source, VIEW, **THROUGH_VIEW)
    assert feed.after("""
        insert into t values (3, 'c'); update t set x = 'd' where id = 3;
        update t set x = 'z' where id = 1; update t set id = 4 where id = 2;
        insert into t values (5, 'e'); delete from t where id = 5""") == [
        ("I", 3, "D"),
        ("U", 1, "Z"),
        ("D", 2, None),
        ("I", 4, "B"),
    ]
    assert feed.run() == []


def test_a_row_leaves_and_enters_the_view(spile, source):
    feed = follow(spile, source, VIEW, **THROUGH_VIEW)
    assert feed.after("update t set x = 'hidden' where id = 1") == [("D", 1, None)]
    assert feed.after("insert into t values (3, 'hidden')") == []
    assert feed.after("update t set x = 'back' where id = 1") == [("U", 1, "BACK")]


def test_a_key_that_changes_only_in_case_is_a_new_key(spile, sqlite):
    script = """create table t (k text collate nocase primary key); insert into t values ('a');
                create view v as select * from t"""
    feed = follow(spile, sqlite, script, **THROUGH_VIEW)
    assert feed.after("update t set k = 'A'") == [("D", "a"), ("I", "A")]


def test_truncating_the_base_table_reloads_the_view(spile, postgres):
    feed = follow(spile, postgres, VIEW, **THROUGH_VIEW)
    rows = feed.after("truncate t; insert into t values (3, 'c')")
    assert rows[-2:] == [("T", None, None), ("L", 3, "C")]
    feed.assert_replays("select * from v")


def test_a_column_added_to_the_base_table_does_not_disturb_pending_changes(spile, source):
    feed = follow(spile, source, VIEW, **THROUGH_VIEW)
    assert feed.after("""
        update t set x = 'a,"(' where id = 1; alter table t add n int;
        insert into t values (3, 'c', 1)""") == [("U", 1, 'A,"('), ("I", 3, "C")]


def test_a_view_must_name_its_base_table(spile, source):
    configure(spile, source, VIEW, table="v")
    assert "base_table" in spile.run("activate", status=2).stderr


def test_a_view_must_have_the_key_of_its_base_table(spile, source):
    configure(spile, source, KEYED + "create view v as select x from t", **THROUGH_VIEW)
    assert "has no key" in spile.run("activate", status=2).stderr


def test_a_view_must_have_one_row_for_a_key(spile, source):
    script = KEYED + "create view v as select t.id, o.x from t, t as o"
    configure(spile, source, script, **THROUGH_VIEW)
    spile.run("activate")
    assert "several rows" in spile.run("run", status=1).stderr
