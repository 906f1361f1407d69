"""Appending and replacing, and what protects a container."""

import json
import shutil

import pytest

from tests.support.databases import numbered
from tests.support.formats import each_format


def test_a_second_load_appends_and_says_so(spile, source):
    source.fill(3)
    assert spile.run("copy", source.url, "t", "lake").stderr == ""
    notice = spile.run("copy", source.url, "t", "lake").stderr
    assert "appends to 3 rows" in notice
    assert "--truncate" in notice
    assert spile.container().rows() == sorted(numbered(3) * 2)


@each_format
def test_truncate_replaces_all_earlier_requests(spile, source, files):
    source.fill(5)
    spile.copy(source, package_rows=2)
    spile.copy(source, compression="gzip")
    source.execute("delete from t where id > 2")
    container = spile.copy(source, truncate=True, **files)
    assert container.rows() == numbered(2)
    assert len(container.last_request()["SupersededFiles"]) == 4


def test_truncate_by_an_empty_table_leaves_no_rows(spile, sqlite):
    sqlite.fill(2)
    spile.copy(sqlite)
    sqlite.execute("delete from t")
    assert spile.copy(sqlite, truncate=True).data_files() == []


def test_truncate_removes_only_what_spile_wrote(spile, sqlite):
    sqlite.fill(2)
    container = spile.copy(sqlite, package_rows=1)
    neighbour = spile.copy(sqlite, target_table="t_2")
    names = ["notes.txt", "data/mine.csv", "data/t_0000000001_00009.csv"]
    foreign = [*(container.path / name for name in names), container.data_files()[0]]
    for path in foreign:
        path.write_text("mine")
    spile.copy(sqlite, truncate=True)
    assert [path.read_text() for path in foreign] == ["mine"] * 4
    assert not (container.path / "data/t_0000000001_00002.csv").exists()
    assert neighbour.rows() == numbered(2)


def test_truncate_keeps_a_file_that_was_replaced_by_one_of_the_same_size(spile, sqlite):
    sqlite.fill(2)
    (path,) = spile.copy(sqlite).data_files()
    edited = path.read_text().replace("row", "own")
    path.write_text(edited)
    spile.copy(sqlite, truncate=True)
    assert path.exists()
    assert path.read_text() == edited


def test_a_replacing_load_that_fails_leaves_the_last_good_copy(spile, sqlite):
    sqlite.fill(3)
    container = spile.copy(sqlite, truncate=True)
    sqlite.execute("update t set amount = 'bad' where id = 1")
    spile.copy_fails(sqlite, truncate=True)
    assert (container.statuses(), container.rows()) == ("SE", numbered(3))
    sqlite.execute("update t set amount = 7; delete from t where id > 1")
    assert spile.copy(sqlite, truncate=True).rows() == numbered(1)


def test_old_files_stand_until_the_new_are_committed_and_the_lease_keeps_others_out(
    spile, postgres
):
    postgres.fill(10, "base")
    postgres.add_gate("t", "base", at=20)
    container = spile.copy(postgres)
    postgres.insert("base", numbered(30)[10:])
    first = spile.start("copy", postgres.url, "t", "lake", "--truncate")
    postgres.await_waiter()
    assert "lease" in spile.copy_fails(postgres, status=75)
    assert (container.statuses(), container.rows()) == ("S", numbered(10))
    postgres.open_gate()
    first.finish()
    assert (container.statuses(), container.rows()) == ("SS", numbered(30))


def test_runs_that_race_commit_or_exit_75(spile, sqlite):
    sqlite.fill(100)
    processes = [spile.start("copy", sqlite.url, "t", "lake") for _ in range(6)]
    statuses = [process.wait() for process in processes]
    assert {0} <= set(statuses) <= {0, 75}
    assert spile.container().rows() == sorted(numbered(100) * statuses.count(0))


def test_a_file_in_the_way_is_never_overwritten(spile, sqlite):
    sqlite.fill(1)
    path = spile.copy(sqlite).path / "data/t_0000000002_00001.csv"
    path.write_text("mine")
    assert path.name in spile.copy_fails(sqlite)
    assert path.read_text() == "mine"


def test_a_container_belongs_to_one_extractor(spile, sqlite):
    sqlite.fill(1)
    sqlite.fill(2, "other")
    container = spile.copy(sqlite)
    error = spile.copy_fails(sqlite, "other", target_table="t", truncate=True, status=2)
    assert "belongs to the extractor 't'" in error
    assert (container.statuses(), container.rows()) == ("S", numbered(1))


def test_the_container_alone_carries_the_state(spile, sqlite, tmp_path):
    sqlite.fill(2)
    spile.copy(sqlite)
    shutil.move(spile.lake, tmp_path / "moved")
    spile.lake = tmp_path / "moved"
    spile.run("copy", sqlite.url, "t", spile.lake, "--truncate")
    assert (spile.container().statuses(), spile.container().rows()) == ("SS", numbered(2))


def test_files_without_their_journal_are_refused(spile, sqlite):
    sqlite.fill(1)
    container = spile.copy(sqlite)
    shutil.rmtree(container.path / "_spile")
    assert "no journal" in spile.copy_fails(sqlite)
    assert container.rows() == numbered(1)


@pytest.mark.parametrize("command", ["check", "activate", "run", "history"])
def test_a_newer_format_is_refused(spile, sqlite, command):
    sqlite.fill(1)
    spile.configure(sqlite, t={})
    spile.run("run")
    path = spile.container().journal_path(1)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"FormatVersion": 99}))
    error = spile.run(command, status=1).stderr
    assert "format version 99" in error
    assert "upgrade" in error
    assert spile.container().statuses() == "S"


def test_a_damaged_journal_is_named(spile, sqlite):
    sqlite.fill(1)
    path = spile.copy(sqlite).journal_path(1)
    path.write_text("{")
    assert f"{path} is damaged" in spile.copy_fails(sqlite)
