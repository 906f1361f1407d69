"""SQLite's ways to change rows, above all REPLACE, which deletes without firing a trigger."""

import pytest

from tests.support.triggers import KEYED, follow

TABLE = "create table t (id integer primary key, x text{}){};"
ROWS = "insert into t values (1, 'a'), (2, 'b');"
PLAIN = TABLE.format("", "")
# Each lets a row with this value of x displace (1, 'a').
UNIQUE = {
    "plain": (TABLE.format(" unique", ""), "a"),
    "nocase-column": (TABLE.format(" collate nocase unique", ""), "A"),
    "nocase-index": (PLAIN + "create unique index i on t (x collate nocase desc);", "A"),
    "partial": (PLAIN + "create unique index i on t (x) where x < 'b' -- ), why\n;", "a"),
    "expression": (PLAIN + "create unique index i on t (substr(lower(x), 1, 1) desc);", "Ab"),
    "without-rowid": (TABLE.format(" unique", " without rowid"), "a"),
}


@pytest.fixture(params=["off", "on"])
def writer(request, sqlite):
    sqlite.execute(f"pragma recursive_triggers = {request.param}")
    return sqlite


@pytest.mark.parametrize("index", UNIQUE)
def test_a_row_displaced_through_a_unique_index_is_deleted(spile, writer, index):
    script, x = UNIQUE[index]
    feed = follow(spile, writer, script + ROWS)
    assert feed.after(f"""
        insert or ignore into t values (3, '{x}'); update or ignore t set x = '{x}' where id = 2;
        insert or replace into t values (3, '{x}'); update or replace t set x = 'a' where id = 2
        """) == [("D", 1, "a"), ("I", 3, x), ("D", 3, x), ("U", 2, "a")]


@pytest.mark.parametrize("index", ["plain", "without-rowid"])
def test_one_row_can_displace_two_or_one_twice(spile, writer, index):
    feed = follow(spile, writer, UNIQUE[index][0] + ROWS)
    assert feed.after("replace into t values (1, 'a')") == [("D", 1, "a"), ("I", 1, "a")]
    *deleted, inserted = feed.after("replace into t values (1, 'b')")
    assert (sorted(deleted), inserted) == ([("D", 1, "a"), ("D", 2, "b")], ("I", 1, "b"))


def test_a_key_that_moves_onto_another_displaces_it(spile, writer):
    assert follow(spile, writer).after("update or replace t set id = 2 where id = 1") == [
        ("D", 2, "b"),
        ("D", 1, "a"),
        ("I", 2, "a"),
    ]


def test_a_row_outside_a_partial_index_displaces_nothing(spile, writer):
    script = PLAIN + "create unique index i on t (x) where id < 3;" + ROWS
    assert follow(spile, writer, script).after("replace into t values (3, 'a')") == [("I", 3, "a")]


def test_a_key_that_differs_in_case_displaces_its_like(spile, writer):
    script = """create table t (k text collate nocase primary key) without rowid;
                insert into t values ('a')"""
    assert follow(spile, writer, script).after("replace into t values ('A')") == [
        ("D", "a"),
        ("I", "A"),
    ]


def test_a_default_that_replaces_null_displaces_its_like(spile, writer):
    feed = follow(spile, writer, TABLE.format(" not null default 'a' unique", "") + ROWS)
    assert feed.after("""
        replace into t values (3, null); update or replace t set x = null where id = 2""") == [
        ("D", 1, "a"),
        ("I", 3, "a"),
        ("D", 3, "a"),
        ("U", 2, "a"),
    ]


def test_a_generated_column_displaces_its_like(spile, writer):
    script = """create table t (id integer primary key, a int, b int, s int as (a + b) unique);
                insert into t values (1, 1, 1), (2, 5, 0)"""
    assert follow(spile, writer, script).after("update or replace t set a = 2 where id = 2") == [
        ("D", 1, 1, 1, 2),
        ("U", 2, 2, 0, 2),
    ]


def test_a_value_displaces_its_like_once_it_has_the_type_of_its_column(spile, writer):
    script = UNIQUE["plain"][0] + "insert into t values (-1, 'a'), (1, '7')"
    assert follow(spile, writer, script).after("replace into t (x) values (7)") == [
        ("D", 1, "7"),
        ("I", 2, "7"),
    ]


def test_an_upsert_displaces_nothing(spile, writer):
    assert follow(spile, writer, UNIQUE["plain"][0] + ROWS).after("""
        insert into t values (3, 'a') on conflict (x) do update set x = 'z';
        delete from t where id = 1; insert into t values (4, 'a')""") == [
        ("U", 1, "z"),
        ("D", 1, "z"),
        ("I", 4, "a"),
    ]


def test_a_statement_that_fails_half_way_delivers_what_it_kept(spile, sqlite):
    feed = follow(spile, sqlite)
    with pytest.raises(sqlite.connection.IntegrityError):
        sqlite.execute("insert or fail into t values (3, 'c'), (1, 'z')")
    assert feed.run() == [("I", 3, "c")]
    assert feed.after("insert into t values (4, 'd')") == [("I", 4, "d")]


def test_an_older_trigger_that_changes_the_row_again_is_logged_after_it(spile, writer):
    script = """create trigger tidy after insert on t
                begin update t set x = upper(x) where id = new.id; end"""
    assert follow(spile, writer, KEYED + script).after("replace into t values (1, 'c')") == [
        ("D", 1, "a"),
        ("I", 1, "c"),
        ("U", 1, "C"),
    ]


def test_a_newer_trigger_that_writes_elsewhere_is_harmless(spile, sqlite):
    assert follow(spile, sqlite).after("""
        create table audit (id);
        create trigger note after insert on t begin insert into audit values (new.id); end;
        insert into t values (3, 'c')""") == [("I", 3, "c")]


def test_a_cascade_from_another_table_is_captured(spile, sqlite):
    script = """pragma foreign_keys = on; create table p (id integer primary key);
                create table t (id integer primary key, p int references p on delete cascade);
                insert into p values (7); insert into t values (1, 7)"""
    assert follow(spile, sqlite, script).after("replace into p values (7)") == [("D", 1, 7)]


def test_a_default_in_a_longer_index_displaces_only_its_like(spile, writer):
    script = """create table t (id integer primary key, n int, x text not null default a);
                create unique index i on t (n, lower(x));
                insert into t values (1, 1, 'A'), (2, 1, 'b'), (3, 2, 'a')"""
    assert follow(spile, writer, script).after("replace into t values (4, 1, null)") == [
        ("D", 1, 1, "A"),
        ("I", 4, 1, "a"),
    ]
