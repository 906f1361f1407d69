"""Changes that a shadow table would show wrongly, and what the delta does about each."""

from tests.support.triggers import KEYED, TRIGGER, configure, follow
from tools.postgres import Postgres

SELF_REFERRING = """
    create table t (id integer primary key, parent int references t on update cascade);
    insert into t values (1, 1)"""


def test_a_key_that_cascades_to_its_own_table_is_refused_in_sqlite(spile, sqlite):
    configure(spile, sqlite, SELF_REFERRING)
    assert "foreign key to itself" in spile.run("activate", status=2).stderr


def test_a_key_that_cascades_to_its_own_table_replays_in_postgres(spile, postgres):
    feed = follow(spile, postgres, SELF_REFERRING)
    assert feed.after("update t set id = 2") == [("D", 1, 1), ("I", 2, 1), ("U", 2, 2)]


def test_a_redefined_view_asks_for_a_new_init(spile, source):
    view = "create view v as select * from t"
    feed = follow(spile, source, KEYED + view, table="v", delta={"base_table": "t"})
    source.execute(f"drop view v; {view} where id > 1")
    assert "the view was redefined" in feed.fails()
    feed.run("init")
    feed.assert_replays("select * from v")


def test_a_real_that_is_widened_under_pending_changes_stops_the_run(spile, postgres):
    feed = follow(spile, postgres, "create table t (id int primary key, x real)")
    postgres.execute("insert into t values (1, 0.1); alter table t alter x type float8")
    assert "stopped being a real" in feed.fails()


def test_a_delete_is_not_rejected_for_what_the_row_held(spile, source):
    table = "create table t (id int primary key, n decimal(5,0)); insert into t values (1, 1)"
    feed = follow(spile, source, table, on_bad_value="reject")
    assert feed.after("update t set n = 'NaN'; delete from t") == [("D", 1, None)]
    request = feed.container.last_request()
    assert (request["LinesRejected"], request["ChangedValues"]) == (1, {"set_null": {"n": 1}})


def test_money_is_logged_as_a_load_reads_it(spile, postgres):
    feed = follow(spile, postgres, "create table t (id int primary key, x money)")
    assert feed.after("insert into t values (1, 1234.5)") == [("I", 1, "$1,234.50")]


def test_a_crash_that_empties_an_unlogged_table_breaks_capture(spile):
    with Postgres({"fsync": "off"}) as server:
        server.psql("create unlogged table t (id int primary key); insert into t values (1)")
        spile.configure({"url": server.url}, t={"delta": TRIGGER})
        spile.run("activate")
        spile.run("run")
        server.stop("immediate")
        server.start()
        assert server.psql("select count(*) from t") == "0"
        assert "capture is broken" in spile.run("run", status=1).stderr
