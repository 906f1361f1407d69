"""spile.yaml is strict, and its errors say where and what to do."""

import pytest

from tests.support.databases import numbered

HEAD = """\
connections:
  db: {url: "sqlite:../source.db"}
  lake: {url: lake}
defaults: {source: db, target: lake}
extractors:
  good: {table: t}
"""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("  x: {tabel: t}", "did you mean 'table'?"),
        ("  x: {table: t, files: {max_filesize: 1MB}}", "did you mean 'max_file_size'?"),
        ("  x: {table: t, files: {format: parqet}}", "did you mean 'parquet'?"),
        ("  x: {table: t, files: {compression: snappy}}", "none, gzip, zstd"),
        ("  x: {table: t, files: {max_file_size: 500}}", "a number and a unit"),
        ("  x: {table: t, files: {package_rows: 0}}", "from 1"),
        ("  x: {table: t, files: {header: maybe}}", "neither true nor false"),
        ("  x: {table: t, files: {delimiter: ab}}", "cannot be the delimiter"),
        ("  x: {table: t, files: {compression: gzip, compression_level: 10}}", "1 to 9"),
        ("  x: {table: t, types: {id: number}}", "is not a type"),
        ("  x: {table: t, source: bd}", "no connection 'bd'"),
        ("  x: {table: t, table: u}", "twice"),
        ("  x: {table: [t, u]}", "single value"),
        ("  x: {table: }", "needs a value"),
        ("  x: {description: y}", "has no table"),
        ("  x: {table: t, target_table: good}", "both write to 'good'"),
        ("  good: {table: t}", "twice"),
        ("\tx: {table: t}", "tabs"),
        ("extractor: {}", "did you mean 'extractors'?"),
    ],
)
def test_a_mistake_gives_its_line_and_touches_nothing(spile, sqlite, line, message):
    sqlite.fill(1)
    spile.write_config(HEAD + line + "\n")
    error = spile.run("run", status=2).stderr
    assert "spile.yaml:7" in error
    assert message in error
    assert not spile.lake.exists()


@pytest.mark.parametrize("keys", ["key: [amout]", "types: {amout: text}"])
def test_an_unknown_column_gives_its_line_and_a_suggestion(spile, sqlite, keys):
    sqlite.fill(1)
    spile.write_config(f"{HEAD}  x: {{table: t, {keys}}}\n")
    error = spile.run("run", "x", status=2).stderr
    assert "spile.yaml:7" in error
    assert "did you mean 'amount'?" in error
    assert not spile.lake.exists()


@pytest.mark.parametrize("text", ["", "[", "- a", "a: &a [*a]", "{" * 5000, HEAD + "---\na: 1"])
def test_a_file_that_is_no_config_is_refused(spile, text):
    spile.write_config(text)
    assert "spile.yaml" in spile.run("check", status=2).stderr


def test_a_missing_config_points_to_init(spile):
    assert "spile init" in spile.run("run", status=2).stderr


def test_a_file_saved_on_windows_is_read(spile, sqlite):
    sqlite.fill(2)
    spile.write_config("\ufeff" + HEAD.replace("\n", "\r\n"))
    spile.run("run")
    assert spile.container("good").rows() == numbered(2)


def test_relative_paths_start_at_the_config(spile, sqlite, tmp_path):
    sqlite.fill(2)
    spile.write_config(HEAD)
    spile.run("run", "-c", "home/spile.yaml", cwd=tmp_path)
    assert spile.container("good").rows() == numbered(2)


def test_scalars_keep_their_spelling(spile, sqlite):
    sqlite.fill(1, '"0010"')
    spile.write_config(HEAD + "  no: {table: 0010}\n")
    spile.run("run", "no")
    assert spile.container("no").rows() == numbered(1)


def test_a_flag_beats_the_extractor_which_beats_the_defaults(spile, sqlite):
    sqlite.fill(1)
    defaults = {"files": {"delimiter": ";", "header": False}, "delta": {"truncate": True}}
    spile.configure(sqlite, defaults, t={}, own={"table": "t", "files": {"delimiter": "|"}})
    spile.run("run")
    assert [spile.container(n).text() for n in ("t", "own")] == ["1;7;row 1\n", "1|7|row 1\n"]
    spile.run("run", "--delimiter", "tab")
    assert spile.container("own").text() == "1\t7\trow 1\n"
