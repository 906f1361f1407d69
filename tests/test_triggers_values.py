"""A value is the same through the shadow table as through a load."""

import math

import psycopg
import pytest

from tests.support.formats import each_format
from tests.support.triggers import follow
from tests.test_postgres_types import AS_TEXT, TYPED, load_columns

TEXTS = ["", " ", "NULL", "\\N", "\\", "a\\", '"', '""', ",", "(", ")", "()", "\t", "\n", "\r"]
TEXTS += ["\r\n", "\\.", "\\t", '\\"', "\b\f\v", "é€😀", 'x,"\\\n' * 50_000]
HOSTILE = """
    set datestyle = 'SQL, DMY'; set intervalstyle = sql_standard; set extra_float_digits = -15;
    set timezone = 'Asia/Kathmandu'; set bytea_output = escape; set search_path = '';
    set session_replication_role = replica; set standard_conforming_strings = off;
    set client_encoding = latin1"""
REWRITE = """
    create temp table kept as select * from {0}; delete from {0};
    insert into {0} select * from kept;
    update {0} set id = id"""


def assert_images_equal_the_load(feed):
    """After REWRITE. By repr, which tells -0.0 from 0.0 and equates NaN."""
    changes = feed.run()
    loaded = [repr(row[1:]) for row in feed.run("repair")[1:]]
    assert loaded
    for op in "DIU":
        assert sorted(repr(row[1:]) for row in changes if row[0] == op) == sorted(loaded)


@each_format
@pytest.mark.parametrize("settings", ["", HOSTILE], ids=["plain", "hostile"])
def test_every_postgres_type_whatever_the_settings_of_its_writer(spile, postgres, files, settings):
    postgres.execute("create type mood as enum ('so, so'); create type pair as (a int, b text)")
    floats = [math.nan, math.inf, -math.inf, -0.0]
    columns = {name: values for name, (_, values) in TYPED.items()} | AS_TEXT
    load_columns(postgres, columns | {"text": TEXTS, "float4": floats, "double precision": floats})
    feed = follow(spile, postgres, "alter table t add primary key (id)", files=files)
    with psycopg.connect(postgres.url) as writer:
        writer.execute(settings)
        writer.execute(REWRITE.format("public.t"))
    assert_images_equal_the_load(feed)


@each_format
def test_every_sqlite_type(spile, sqlite, files):
    sqlite.execute("""
        create table t (id integer primary key, x text, i integer, r real, n decimal(10,2),
                        b boolean, d date, c time, s datetime, raw blob, loose);
        insert into t values (-1, 'a' || char(0) || 'b', -9223372036854775808, 0.1 + 0.2, 19.99, 1,
                              '9999-12-31', '23:59:59', '1969-12-31 23:59:59.5', x'610000', 1.0),
            (-2, '0010', 0, 2, 3, 0, null, null, null, x'', '0010'),
            (-3, 1e5, '7', 9e999, '0.10', null, null, null, null, null, 9007199254740993)""")
    sqlite.insert("t (id, x)", enumerate(TEXTS))
    feed = follow(spile, sqlite, "", files=files)
    sqlite.execute(REWRITE.format("t"))
    assert_images_equal_the_load(feed)


def test_a_row_of_only_null_or_only_an_empty_text(spile, source):
    feed = follow(spile, source, "create table t (x text)")
    assert feed.after("insert into t values (null), (''); delete from t") == [
        ("I", None),
        ("I", ""),
        ("D", None),
        ("D", ""),
    ]


@pytest.mark.parametrize("kind", ["stored", "virtual"])
def test_a_generated_column_has_its_value(spile, source, kind):
    script = f"create table t (id int primary key, a int, b int generated always as (a * 2) {kind})"
    assert follow(spile, source, script).after(
        "insert into t (id, a) values (1, 2); update t set a = 3; delete from t"
    ) == [("I", 1, 2, 4), ("U", 1, 3, 6), ("D", 1, 3, 6)]


def test_a_large_value_that_an_update_leaves_alone_is_delivered(spile, postgres):
    script = """create table t (id int primary key, n int, x text);
                insert into t select 1, 0, string_agg(md5(i::text), '')
                from generate_series(1, 5000) i"""
    feed = follow(spile, postgres, script)
    assert feed.after("update t set n = 1") == [("U", *postgres.rows("table t")[0])]


BAD = "create table t (id int primary key, n decimal(5,0)); insert into t values (1, 1), (2, 2)"
SPOIL_AND_MEND = "update t set n = 'NaN' where id = 1; update t set n = 3 where id = 1"


def test_a_bad_value_stops_the_run_and_loses_nothing(spile, source):
    feed = follow(spile, source, BAD)
    source.execute("delete from t where id = 2;" + SPOIL_AND_MEND)
    assert "column n, row id=1" in feed.fails()
    config = spile.folder / "spile.yaml"
    config.write_text(config.read_text().replace('"table"', '"on_bad_value": "set_null", "table"'))
    assert feed.run() == [("D", 2, 2), ("U", 1, None), ("U", 1, 3)]
    assert feed.container.last_request()["ChangedValues"] == {"set_null": {"n": 1}}


def test_a_bad_value_counts_in_each_image_that_is_delivered(spile, source):
    feed = follow(spile, source, BAD, on_bad_value="set_null", delta={"before_images": True})
    assert feed.after(SPOIL_AND_MEND) == [("U", 1, 1, 1, None), ("U", 1, 1, None, 3)]
    assert feed.container.last_request()["ChangedValues"] == {"set_null": {"n_OLD": 1, "n_NEW": 1}}


def test_reject_takes_only_the_half_of_a_key_change_that_is_bad(spile, source):
    feed = follow(spile, source, BAD, on_bad_value="reject")
    assert feed.after("""
        update t set id = 3, n = 'NaN' where id = 1; update t set id = 4, n = 4 where id = 3
        """) == [("D", 1, 1), ("D", 3, None), ("I", 4, 4)]
    rejected = [reject["Row"] for reject in feed.container.rejects()]
    assert [(row["_op"], row["id"], row["n"]) for row in rejected] == [("I", "3", "NaN")]
