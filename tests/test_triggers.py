"""What a trigger delta delivers for each kind of change and each load type."""

from datetime import UTC, datetime

import psycopg

from tests.support.formats import each_format
from tests.support.triggers import FORGET, KEYED, KEYLESS, TRIGGER, Feed, configure, follow


@each_format
def test_every_change_is_one_row_in_order(spile, source, files):
    feed = follow(spile, source, files=files)
    assert feed.after("""
        insert into t values (3, 'c'); update t set x = 'd' where id = 3;
        update t set x = null where id = 1; update t set x = x where id = 2;
        delete from t where id = 3""") == [
        ("I", 3, "c"),
        ("U", 3, "d"),
        ("U", 1, None),
        ("U", 2, "b"),
        ("D", 3, "d"),
    ]
    assert feed.run() == []
    assert [(r["DeltaType"], r["LoadType"]) for r in feed.container.requests()] == [
        ("TRIGGER", load) for load in "LDD"
    ]


def test_a_change_carries_its_time_and_a_loaded_row_none(spile, source):
    feed = follow(spile, source)
    feed.after("delete from t where id = 1")
    table = feed.container.table()
    assert table.column_names == ["id", "x", "_request", "_seq", "_op", "_changed_at"]
    *loaded, changed = table["_changed_at"].to_pylist()
    assert loaded == [None, None]
    assert changed > datetime(2020, 1, 1, tzinfo=UTC)


def test_what_did_not_happen_is_not_delivered(spile, source):
    feed = follow(spile, source)
    assert not feed.after("""
        insert into t values (1, 'z') on conflict do nothing;
        update t set x = 'z' where id = 9""")
    assert not feed.after("begin; delete from t; rollback")
    assert feed.after("""
        begin; savepoint s; delete from t; rollback to s; insert into t values (3, 'c');
        commit""") == [("I", 3, "c")]


def test_an_upsert_is_an_insert_or_an_update(spile, source):
    assert follow(spile, source).after("""
        insert into t values (1, 'y'), (3, 'z') on conflict (id) do update set x = excluded.x
        """) == [("U", 1, "y"), ("I", 3, "z")]


def test_a_key_change_is_a_delete_then_an_insert_in_one_request(spile, source):
    feed = follow(spile, source, files={"package_rows": 1})
    assert feed.after("update t set id = 5, x = 'z' where id = 1") == [("D", 1, "a"), ("I", 5, "z")]
    assert [file["Rows"] for file in feed.container.last_request()["Files"]] == [1, 1]


def test_any_part_of_a_named_key_counts(spile, source):
    feed = follow(spile, source, KEYLESS + "alter table t add n int", key=["id", "x"])
    assert feed.after("update t set n = 1 where id = 1") == [("U", 1, "a", 1)]
    assert feed.after("update t set x = 'z' where id = 1") == [("D", 1, "a", 1), ("I", 1, "z", 1)]


def test_with_no_key_an_update_is_a_delete_then_an_insert(spile, source):
    feed = follow(spile, source, KEYLESS)
    assert feed.after("update t set x = 'z' where id = 1") == [("D", 1, "a"), ("I", 1, "z")]


def test_with_no_key_one_of_two_twins_remains(spile, source):
    feed = follow(
        spile,
        source,
        "create table t (id int, x text); insert into t values (1, 'x'), (1, 'x'), (1, null)",
    )
    place = "rowid" if source.url.startswith("sqlite") else "ctid"
    assert feed.after(f"""
        delete from t where {place} = (select {place} from t where x = 'x' limit 1);
        delete from t where x is null""") == [("D", 1, "x"), ("D", 1, None)]
    feed.assert_replays(keyed=False)


@each_format
def test_before_images_stand_beside_after_images(spile, source, files):
    feed = configure(spile, source, delta={"before_images": True}, files=files)
    spile.run("activate")
    assert feed.run() == [("L", None, 1, None, "a"), ("L", None, 2, None, "b")]
    assert list(feed.container.target_types())[:4] == ["id_OLD", "id_NEW", "x_OLD", "x_NEW"]
    assert feed.after("""
        insert into t values (3, 'c'); update t set x = 'z' where id = 1;
        update t set id = 4 where id = 2; delete from t where id = 3""") == [
        ("I", None, 3, None, "c"),
        ("U", 1, 1, "a", "z"),
        ("D", 2, None, "b", None),
        ("I", None, 4, None, "b"),
        ("D", 3, None, "c", None),
    ]


def test_a_change_that_was_logged_first_and_committed_last_arrives(spile, postgres):
    feed = follow(spile, postgres)
    with psycopg.connect(postgres.url) as slow:
        slow.execute("insert into t values (3, 'slow')")
        assert feed.after("insert into t values (4, 'quick')") == [("I", 4, "quick")]
    assert feed.run() == [("I", 3, "slow")]
    assert feed.run() == []


def test_a_transaction_that_spans_the_initial_load_arrives_after_it(spile, postgres):
    feed = configure(spile, postgres)
    spile.run("activate")
    with psycopg.connect(postgres.url) as slow:
        slow.execute("insert into t values (3, 'slow')")
        postgres.execute("delete from t where id = 1")
        assert feed.run() == [("L", 2, "b")]
    assert feed.run() == [("I", 3, "slow")]


def test_an_emptied_shadow_table_does_not_reuse_its_numbers(spile, source):
    feed = follow(spile, source)
    shadow = feed.shadow_table()
    for id in (3, 4, 5):
        assert feed.after(f"insert into t values ({id}, 'n')") == [("I", id, "n")]
        assert source.rows(f"select * from {shadow}") == []


def test_truncate_forgets_all_earlier_rows(spile, postgres):
    assert follow(spile, postgres).after(
        "insert into t values (3, 'c'); truncate t; insert into t values (4, 'd')"
    ) == [("I", 3, "c"), FORGET, ("I", 4, "d")]


def test_deleting_everything_deletes_each_row(spile, source):
    assert follow(spile, source).after("delete from t") == [("D", 1, "a"), ("D", 2, "b")]


def test_two_targets_each_get_every_change(spile, source):
    source.execute(KEYED)
    spile.configure(source, {"delta": TRIGGER}, t={}, other={"table": "t"})
    one, other = Feed(spile, source).start(), Feed(spile, source, "other").start()
    assert one.after("insert into t values (3, 'c')") == [("I", 3, "c")]
    assert one.after("delete from t where id = 1") == [("D", 1, "a")]
    spile.run("deactivate", "t")
    assert other.after("insert into t values (4, 'd')") == [
        ("I", 3, "c"),
        ("D", 1, "a"),
        ("I", 4, "d"),
    ]


def test_extractors_of_one_name_to_two_lakes_do_not_disturb_each_other(spile, source):
    feed = follow(spile, source)
    config = (spile.folder / "spile.yaml").read_text()
    (spile.folder / "test.yaml").write_text(config.replace('"url": "lake"', '"url": "pond"'))
    spile.run("activate", "-c", "test.yaml")
    spile.run("run", "-c", "test.yaml")
    source.execute("insert into t values (3, 'c')")
    assert spile.run("run", "-c", "test.yaml", "--json").json["requests"][0]["LinesRead"] == 1
    assert feed.run() == [("I", 3, "c")]


def test_long_names_that_differ_at_the_end_get_separate_shadow_tables(spile, source):
    names = ["n" * 62 + ending for ending in "ab"]
    for name in names:
        source.execute(f"create table {name} (id int primary key)")
    spile.configure(source, {"delta": TRIGGER}, **{name: {} for name in names})
    feeds = [Feed(spile, source, name).start() for name in names]
    for id, name in enumerate(names):
        source.execute(f"insert into {name} values ({id})")
    assert [feed.run() for feed in feeds] == [[("I", 0)], [("I", 1)]]


def test_names_that_need_quotes_are_captured(spile, source):
    table = '"a ""b"" {c} $1 \'d"'
    script = f'create table {table} ("select" int primary key, "{{x}} ""y" text unique, op text)'
    feed = follow(spile, source, script, table='a "b" {c} $1 \'d')
    assert feed.after(f"insert into {table} values (1, 'a', 'b')") == [("I", 1, "a", "b")]


def test_init_only_skips_the_present_rows_and_their_changes(spile, source):
    feed = configure(spile, source)
    spile.run("activate")
    source.execute("insert into t values (3, 'c')")
    assert feed.run("init-only") == []
    assert feed.container.last_request()["LoadType"] == "I"
    assert feed.after("delete from t where id = 1") == [("D", 1, "a")]


def test_a_second_init_starts_again_and_takes_in_pending_changes(spile, source):
    feed = follow(spile, source)
    source.execute("delete from t where id = 1")
    assert feed.run("init") == [FORGET, ("L", 2, "b")]
    assert feed.run("delta") == []


def test_a_delta_needs_a_position(spile, source):
    configure(spile, source)
    spile.run("activate")
    assert "--load init" in spile.run("run", "--load", "delta", status=2).stderr


def test_a_repair_leaves_the_position(spile, source):
    feed = follow(spile, source)
    source.execute("delete from t where id = 1")
    assert feed.run("repair") == [FORGET, ("L", 2, "b")]
    assert feed.container.last_request()["LoadType"] == "F"
    assert feed.run() == [("D", 1, "a")]
    feed.assert_replays()


def test_a_repair_of_a_table_with_no_key_counts_nothing_twice(spile, source):
    feed = follow(spile, source, KEYLESS)
    source.execute("delete from t where id = 1")
    assert feed.run("repair") == [FORGET, ("L", 2, "b")]
    assert feed.run() == []
