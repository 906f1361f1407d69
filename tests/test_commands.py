"""The commands, their output and their exit codes."""

import os
import pty
import re
import select

import pytest

from tests.support.container import Container
from tests.support.databases import numbered, quote
from tests.support.waiting import wait_until

COMMANDS = ["demo", "copy", "init", "check", "activate", "run", "history"]
COMMANDS += ["deactivate", "status", "shadow", "reset"]


def test_help_lists_each_command_and_each_has_an_example(spile):
    overview = spile.run("--help").stdout
    for command in COMMANDS:
        assert command in overview
        assert f"Example: spile {command}" in spile.run(command, "--help").stdout
    assert re.fullmatch(r"spile \d+\.\d+\.\d+\n", spile.run("--version").stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name a command"),
        ("cpy", "did you mean 'copy'?"),
        ("copy DB orders", "TARGET"),
        ("copy DB ordres lake", "did you mean 'orders'?"),
        ("copy DB orders lake --fromat csv", "did you mean '--format'?"),
        ("copy DB orders lake --format xls", "csv, parquet"),
        ("copy DB orders lake --workers 0", "--workers"),
        ("copy DB orders lake --max-file-size -1MB", "--max-file-size"),
        ("copy DB orders lake --type id", "COLUMN=TYPE"),
        ("copy source.db orders lake", "sqlite:PATH"),
        ("copy sqlite: orders lake", "path"),
        ("init DB lake x*", "matches 'x*'"),
    ],
)
def test_bad_usage_exits_2_and_touches_nothing(spile, sqlite, words, message):
    sqlite.fill(1, "orders")
    result = spile.run(*(sqlite.url if word == "DB" else word for word in words.split()), status=2)
    assert message in result.stderr
    assert result.stdout == ""
    assert list(spile.folder.iterdir()) == []


def test_the_demo_runs_twice_with_no_server(spile):
    for _ in range(2):
        spile.run("demo")
    containers = [Container(path) for path in (spile.folder / "spile-demo/lake").iterdir()]
    assert len(containers) > 1
    for container in containers:
        assert set(container.statuses()) == {"S"}
        assert len(container.table()) >= container.last_request()["LinesTransferred"] > 0


def test_the_demo_keeps_out_of_a_folder_in_use(spile):
    spile.write_config("mine")
    spile.run("demo", ".", status=2)
    assert [path.read_text() for path in spile.folder.iterdir()] == ["mine"]


def test_init_writes_a_config_that_passes_check_and_runs(spile, source):
    names = ["plain", "/BIC/AZ", "bic az", "null", "true", "a.b", 'a"b: #c', "表", "0010", "-"]
    for count, name in enumerate(names, 1):
        source.fill(count, quote(name))
    spile.run("init", source.url, "lake")
    spile.run("check")
    assert not spile.lake.exists()
    spile.run("run")
    containers = [Container(path) for path in spile.lake.iterdir()]
    assert {c.metadata()["SourceTable"]: c.rows() for c in containers} == {
        name: numbered(count) for count, name in enumerate(names, 1)
    }


def test_init_takes_patterns_and_overwrites_nothing(spile, source):
    for name in ("vbak", "vbap", "kna1", "t001"):
        source.fill(1, name)
    found = spile.run("init", source.url, "lake", "VB*", "kna?", "--json").json["extractors"]
    assert [extractor["name"] for extractor in found] == ["kna1", "vbak", "vbap"]
    assert "exists" in spile.run("init", source.url, "lake", status=2).stderr


def test_activate_print_changes_nothing(spile, sqlite):
    sqlite.fill(1)
    spile.configure(sqlite, t={})
    assert spile.run("activate", "--print").stdout.startswith("--")
    assert not spile.lake.exists()


def test_names_and_groups_select_extractors(spile, sqlite):
    sqlite.fill(1)
    spile.configure(sqlite, a={"table": "t", "group": "sales"}, b={"table": "t"}, t={})
    for words, expected in ((["--group=sales"], ["a"]), (["B", "t", "b"], ["b", "t"])):
        assert [r["Extractor"] for r in spile.run("run", *words, "--json").json["requests"]] == (
            expected
        )
    assert "no extractor 'zzz'" in spile.run("run", "zzz", status=2).stderr


@pytest.mark.parametrize("workers", [1, 4])
def test_a_failing_extractor_stops_no_other(spile, source, workers):
    source.fill(50)
    spile.configure(
        source,
        first={"table": "t"},
        missing={},
        unfit={"table": "t", "types": {"label": "int64"}},
        last={"table": "t"},
    )
    report = spile.run("run", f"--workers={workers}", "--json", status=1).json
    assert sorted(error["extractor"] for error in report["errors"]) == ["missing", "unfit"]
    assert [request["Status"] for request in report["requests"]] == ["S", "E", "S"]
    assert spile.container("first").rows() == spile.container("last").rows() == numbered(50)


def test_extractors_share_the_workers_and_their_connections(spile, postgres):
    postgres.fill(10)
    role = postgres.add_role(options="connection limit 2")
    postgres.execute(f"grant select on t to {role}")
    spile.configure({"url": postgres.url_for(role)}, **{f"e{i}": {"table": "t"} for i in range(12)})
    requests = spile.run("run", "--workers=2", "--json").json["requests"]
    assert [request["LinesTransferred"] for request in requests] == [10] * 12


def test_history_shows_past_requests_without_the_source(spile, sqlite):
    sqlite.fill(3)
    spile.configure(sqlite, t={})
    assert spile.run("history", "--json").json == {"requests": [], "errors": []}
    printed = spile.run("run", "--json").json["requests"]
    spile.run("run", "--type=label=date", status=1)
    sqlite.path.unlink()
    requests = spile.container().requests()
    assert printed == requests[:1]
    assert spile.run("history", "--json").json["requests"] == requests
    assert spile.run("history", "--json", "--limit=1").json["requests"] == requests[1:]
    lines = spile.run("history").stdout.splitlines()[1:]
    assert [line.split()[:3] for line in lines] == [["t", "1", "S"], ["t", "2", "E"]]


def test_json_reports_a_usage_error_too(spile):
    (error,) = spile.run("run", "--json", status=2).json["errors"]
    assert (error["kind"], error["extractor"]) == ("usage", None)
    assert "spile.yaml" in error["message"]


def test_a_pipe_gets_one_line_of_result_and_no_bar(spile, sqlite):
    sqlite.fill(1234)
    result = spile.run("copy", sqlite.url, "t", "lake")
    assert re.fullmatch(r"t: request 1, 1,234 rows in 1 file .*/lake/t\n", result.stdout)
    assert result.stderr == ""


def test_a_terminal_gets_a_bar_with_the_rate_and_the_time_left(spile, postgres):
    role = postgres.add_role()
    postgres.fill(40_000)
    postgres.add_gate("unused", "t", at=0)
    # A policy, because only a table has the estimate of its rows that a bar needs.
    postgres.execute(f"""
        analyze t; grant select on t to {role}; alter table t enable row level security;
        create policy slow on t using (case when id = 30000 then gate(id) > 0 else true end)""")
    spile.configure({"url": postgres.url_for(role), "allow_row_security": True}, t={})
    screen, terminal = pty.openpty()
    process = spile.start("run", stderr=terminal, env={"TERM": "xterm"})
    shown = bytearray()

    def shows_bar():
        if select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 4096))
        return re.search(rb"\[#+ +\] +\d+% .* rows/s .* left", shown)

    wait_until(shows_bar)
    postgres.open_gate()
    assert "40,000 rows" in process.finish().stdout
    os.close(terminal)
    os.close(screen)
