"""The kinds of PostgreSQL relation, and who may read them."""

import pytest

from tests.support.databases import numbered


@pytest.mark.parametrize("kind", ["view", "materialized view", "unlogged table"])
def test_other_relations_are_read_like_tables(spile, postgres, kind):
    postgres.fill(5)
    postgres.execute(f"create {kind} v as select * from t where id <= 3")
    assert spile.copy(postgres, "v").rows() == numbered(3)


def test_an_unpopulated_materialized_view_fails_rather_than_look_empty(spile, postgres):
    postgres.execute("create materialized view t as select 1 x with no data")
    assert "not been populated" in spile.copy_fails(postgres)


@pytest.mark.parametrize(
    "tables",
    [
        """create table t (id bigint, amount bigint, label text) partition by range (id);
           create table a partition of t for values from (1) to (1001);
           create table rest partition of t default partition by hash (id);
           create table b partition of rest for values with (modulus 1, remainder 0);
           insert into t select * from origin""",
        """create table t (id bigint, amount bigint, label text);
           create table a (extra int) inherits (t); create table b () inherits (a);
           insert into a select * from origin where id <= 1000;
           insert into b select * from origin where id > 1000""",
    ],
    ids=["partitioned", "inherited"],
)
def test_a_parent_gives_each_row_of_its_children_once(spile, postgres, tables):
    rows = 350_000
    postgres.execute(
        "create view origin as "
        f"select i id, i * 7 amount, 'row ' || i label from {postgres.series(rows)}; {tables}"
    )
    spile.copy(postgres, workers=3, format="parquet").assert_numbered(rows)
    found = spile.run("init", postgres.url, "lake", "--json").json["extractors"]
    assert [extractor["name"] for extractor in found] == ["origin", "t"]


def test_a_child_may_hold_null_where_its_parent_may_not(spile, postgres):
    postgres.execute("""
        create table t (id int, x int, not null x no inherit);
        create table child () inherits (t); insert into child values (1, null)""")
    assert spile.copy(postgres, format="parquet").rows() == [(1, None)]


def test_generated_columns_are_read_and_dropped_ones_are_not(spile, postgres):
    postgres.execute("""
        create table t (id int, gone int, twice int generated always as (id * 2) stored,
                        thrice int generated always as (id * 3) virtual);
        insert into t values (2, 0); alter table t drop gone""")
    assert spile.copy(postgres).text() == "id,twice,thrice\n2,4,6\n"


def test_a_table_of_no_columns_is_refused(spile, postgres):
    postgres.execute("create table t ()")
    assert "has no columns" in spile.copy_fails(postgres, status=2)


def test_a_schema_is_named_with_the_table_or_on_the_connection(spile, postgres):
    postgres.execute('create schema "Sap.R3"')
    postgres.fill(1)
    postgres.fill(2, '"Sap.R3".t')
    spile.configure(
        {"url": postgres.url, "schema": "Sap.R3"},
        t={},
        quoted={"table": '"Sap.R3".t'},
        public={"table": "public.t"},
    )
    spile.run("run")
    counts = [len(spile.container(name).rows()) for name in ("t", "quoted", "public")]
    assert counts == [2, 2, 1]


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused(spile, postgres):
    postgres.fill(1, '"Vbak"')
    postgres.fill(2, '"VBAK"')
    assert spile.copy(postgres, "VBAK").rows() == numbered(2)
    assert "ambiguous" in spile.copy_fails(postgres, "vbak", status=2)


def test_columns_may_differ_in_letter_case_alone(spile, postgres):
    postgres.execute('create table t as select 1 a, 2 "A"')
    assert spile.copy(postgres).text() == "a,A\n1,2\n"


def test_grants_on_every_column_suffice_and_a_missing_one_fails(spile, postgres):
    postgres.fill(3)
    role = postgres.add_role()
    postgres.execute(f"grant select (id, amount) on t to {role}")
    spile.configure({"url": postgres.url_for(role)}, t={})
    for command in ("check", "run"):
        assert "permission denied" in spile.run(command, status=1).stderr
    assert not spile.lake.exists()
    postgres.execute(f"grant select (label) on t to {role}")
    spile.run("run")
    assert spile.container().rows() == numbered(3)


def test_row_security_never_hides_rows_unless_that_is_allowed(spile, postgres):
    postgres.fill(5)
    role = postgres.add_role()
    postgres.execute(f"""
        grant select on t to {role}; alter table t enable row level security;
        create policy few on t using (id <= 2)""")
    spile.configure({"url": postgres.url_for(role)}, t={})
    for command in ("check", "run"):
        assert "allow_row_security" in spile.run(command, status=1).stderr
    spile.configure({"url": postgres.url_for(role), "allow_row_security": True}, t={})
    spile.run("run")
    assert spile.container().rows() == numbered(2)


def test_a_view_that_fails_late_publishes_nothing(spile, postgres):
    postgres.execute(f"create view t as select 1 / (50000 - i) x from {postgres.series(60_000)}")
    assert "division by zero" in spile.copy_fails(postgres, package_rows=10_000)
    container = spile.container()
    assert (container.statuses(), container.data_files(), container.staged()) == ("E", [], [])
