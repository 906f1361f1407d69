"""Installing, inspecting and removing a trigger delta."""

import psycopg

from tests.support.triggers import KEYED, TRIGGER, Feed, catalogue, configure, follow


def test_run_refuses_to_install(spile, source):
    feed = configure(spile, source)
    before = catalogue(source)
    assert "spile activate" in feed.fails(status=2)
    assert catalogue(source) == before
    assert not spile.lake.exists()


def test_print_changes_nothing_and_its_sql_installs(spile, source):
    feed = configure(spile, source)
    before = catalogue(source)
    sql = spile.run("activate", "--print").stdout
    assert catalogue(source) == before
    assert not feed.container.path.exists()
    assert feed.after(sql) == [("L", 1, "a"), ("L", 2, "b")]
    assert feed.after("delete from t where id = 1") == [("D", 1, "a")]


def test_a_dba_installs_for_a_role_that_can_only_select(spile, postgres):
    role = postgres.add_role()
    postgres.execute(f"{KEYED} grant select on t to {role}")
    before = catalogue(postgres)
    spile.configure({"url": postgres.url_for(role)}, t={"delta": TRIGGER})
    assert "--print" in spile.run("activate", status=1).stderr
    assert catalogue(postgres) == before
    feed = Feed(spile, postgres)
    assert feed.after(spile.run("activate", "--print").stdout) == [("L", 1, "a"), ("L", 2, "b")]
    assert feed.after("delete from t where id = 1") == [("D", 1, "a")]
    assert postgres.rows(f"select * from {feed.shadow_table()}") == []
    postgres.execute(spile.run("deactivate", "t", "--print").stdout)
    assert catalogue(postgres) == before


def test_a_writer_needs_rights_on_the_table_only(spile, postgres):
    feed = follow(spile, postgres)
    role = postgres.add_role()
    postgres.execute(f"grant insert, truncate on t to {role}")
    with psycopg.connect(postgres.url_for(role)) as writer:
        writer.execute("truncate t; insert into t values (3, 'c')")
    assert feed.run() == [("T", None, None), ("I", 3, "c")]


def test_activate_gives_up_on_a_locked_table(spile, postgres):
    configure(spile, postgres)
    before = catalogue(postgres)
    with psycopg.connect(postgres.url) as writer:
        writer.execute("delete from t")
        assert "the source is unchanged" in spile.run("activate", status=75).stderr
    assert catalogue(postgres) == before


def test_activating_again_keeps_pending_changes(spile, source):
    feed = follow(spile, source)
    source.execute("delete from t where id = 1")
    assert spile.run("activate", "--json").json["extractors"][0]["sql"] == []
    assert feed.run() == [("D", 1, "a")]


def test_deactivate_leaves_no_trace_and_clears_the_position(spile, source):
    feed = configure(spile, source)
    before = catalogue(source)
    feed.start()
    installed = catalogue(source)
    spile.run("deactivate", "t", "--print")
    assert catalogue(source) == installed
    spile.run("deactivate", "t")
    assert catalogue(source) == before
    assert "has nothing in the source" in spile.run("deactivate", "t").stdout
    assert (feed.status()["state"], feed.status()["position"]) == ("saved", None)
    source.execute("delete from t where id = 1")
    spile.run("activate")
    assert feed.run() == [("T", None, None), ("L", 2, "b")]


def test_deactivate_leaves_no_trace_of_a_dropped_table(spile, source):
    before = catalogue(source)
    follow(spile, source)
    source.execute("drop table t")
    spile.run("deactivate", "t")
    assert catalogue(source) == before


def test_deactivate_keeps_a_schema_that_it_did_not_make(spile, postgres):
    feed = configure(spile, postgres, KEYED + "create schema spile")
    before = catalogue(postgres)
    feed.start()
    spile.run("deactivate", "t")
    assert catalogue(postgres) == before


def test_shadow_shows_pending_rows_and_leaves_them(spile, source):
    feed = follow(spile, source)
    assert "no pending rows" in spile.run("shadow", "t").stdout
    source.execute("update t set id = 3 where id = 1; update t set x = null where id = 2")
    rows = spile.run("shadow", "t", "--json").json["rows"]
    assert [(row["_op"], row["id"], row["x"]) for row in rows] == [
        ("D", "1", "a"),
        ("I", "3", "a"),
        ("U", "2", None),
    ]
    first = spile.run("shadow", "t", "--json", "--limit", 1).json
    assert (first["rows"], first["more"]) == (rows[:1], True)
    assert feed.run() == [("D", 1, "a"), ("I", 3, "a"), ("U", 2, None)]


def test_status_follows_the_life_of_an_extractor(spile, source):
    def facts():
        status = feed.status()
        shadow = status["shadow"] and status["shadow"]["rows"]
        return status["state"], status["full_load_done"], status["pending_rows"], shadow

    feed = configure(spile, source)
    assert facts() == ("saved", False, 2, None)
    spile.run("activate")
    assert facts() == ("active", False, 2, 0)
    feed.run()
    source.execute("update t set id = 3 where id = 1")
    assert facts() == ("active", True, 2, 1)
    status = feed.status()
    assert (status["delta_type"], status["warning"], status["problem"]) == ("trigger", None, None)
    assert status["shadow"]["bytes"] > 0
    assert status["shadow"]["age_seconds"] is not None
    feed.run()
    assert facts() == ("active", True, 0, 0)


def test_status_warns_of_a_shadow_table_that_nobody_reads(spile, source):
    feed = follow(spile, source)
    source.execute("delete from t")
    source.execute(f"update {feed.shadow_table()} set changed_at = '2020-01-01 00:00:00'")
    assert "growing unread: 2 rows" in feed.status()["warning"]
    assert "growing unread" in spile.run("status").stderr


def test_a_table_with_children_is_refused(spile, postgres):
    configure(spile, postgres, KEYED + "create table child () inherits (t)")
    assert "child tables" in spile.run("activate", status=2).stderr
