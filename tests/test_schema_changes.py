"""`on_schema_change`."""

import pytest

from tests.support.databases import numbered
from tests.support.formats import each_format

ADD = "alter table t add extra bigint default 5"


@each_format
def test_evolve_adds_a_column_under_a_new_version(spile, source, files):
    source.fill(1)
    spile.copy(source, **files)
    source.execute(ADD)
    container = spile.copy(source, **files)
    assert [request["SchemaVersion"] for request in container.requests()] == [1, 2]
    assert list(container.target_types(1)) == ["id", "amount", "label"]
    assert container.rows() == [(1, 7, "row 1", None), (1, 7, "row 1", 5)]


def test_evolve_follows_a_widened_type_but_not_a_narrowed_one(spile, postgres):
    postgres.execute("create table t as select 1 x")
    spile.copy(postgres)
    postgres.execute("alter table t alter x type bigint")
    assert spile.copy(postgres).target_types(2) == {"x": "int64"}
    postgres.execute("alter table t alter x type smallint")
    assert "x was int64 and is now int16" in spile.copy_fails(postgres)


def test_stop_names_the_change(spile, source):
    source.fill(1)
    container = spile.copy(source)
    source.execute(ADD)
    assert "extra is new" in spile.copy_fails(source, on_schema_change="stop")
    assert (container.statuses(), container.rows()) == ("SE", numbered(1))


def test_ignore_keeps_the_old_columns(spile, source):
    source.fill(1)
    spile.copy(source)
    source.execute(ADD)
    container = spile.copy(source, on_schema_change="ignore")
    assert container.rows() == numbered(1) * 2
    assert container.last_request()["SchemaVersion"] == 1


@pytest.mark.parametrize("policy", ["evolve", "stop", "ignore"])
def test_a_dropped_column_takes_a_replacing_load(spile, source, policy):
    source.fill(1)
    spile.copy(source)
    source.execute("alter table t drop column amount")
    assert "amount is gone" in spile.copy_fails(source, on_schema_change=policy)
    assert spile.copy(source, truncate=True).rows() == [(1, "row 1")]


@pytest.mark.parametrize("change", [{"format": "parquet"}, {"delimiter": ";"}, {"header": False}])
def test_an_append_never_leaves_a_folder_that_no_longer_reads_as_one_table(spile, sqlite, change):
    sqlite.fill(1)
    container = spile.copy(sqlite)
    assert "--truncate" in spile.copy_fails(sqlite, status=2, **change)
    assert container.rows() == numbered(1)
