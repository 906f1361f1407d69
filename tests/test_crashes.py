"""Kills, signals and failing disks."""

import json
import os
import random
import resource
import signal
import time

import pytest

from tests.support.binary import flags
from tests.support.container import crc32
from tests.support.databases import MANY, numbered
from tests.support.formats import each_file_ending, each_format
from tests.support.waiting import repeating, wait_until


def check_visible_files(container):
    """Reads the folder as a consumer would at any moment."""
    for path in container.data_files():
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            continue  # A later request has replaced it.
        record = json.loads(container.journal_path(int(path.name.split("_")[1])).read_bytes())
        files = {file["Path"]: file for file in record["Request"]["Files"]}
        file = files[f"data/{path.name}"]
        assert (record["Request"]["Status"], file["Crc32"]) == ("S", crc32(data))
    container.requests()


@each_format
@pytest.mark.parametrize("truncate", [False, True], ids=["append", "truncate"])
def test_a_kill_at_any_moment_shows_only_whole_committed_files(spile, source, files, truncate):
    rows = 6000
    source.fill(rows)
    spile.configure(source, t={"files": {"package_rows": 300, **files}})
    command = ["run", *flags(truncate=truncate)]
    container, chance = spile.container(), random.Random(f"{files} {truncate}")
    start = time.monotonic()
    spile.run(*command)
    length = time.monotonic() - start
    with repeating(lambda: check_visible_files(container)):
        for attempt in range(16):
            commit = container.journal_path(len(list(container.path.glob("_spile/journal/*"))) + 1)
            process = spile.start(*command)
            if attempt % 2:
                time.sleep(chance.uniform(0, length))
            else:
                # Publishing is too brief for chance alone to hit it.
                wait_until(lambda c=commit, p=process: c.exists() or p.poll() is not None)
            process.kill()
            assert process.wait() in (0, -signal.SIGKILL), process.communicate()
            check_visible_files(container)
        spile.run(*command)
    numbers = [int(request["Request"]) for request in container.requests()]
    assert numbers == list(range(1, len(numbers) + 1))
    assert set(container.statuses()) <= {"S", "F"}
    copies = 1 if truncate else container.statuses().count("S")
    assert container.rows() == sorted(numbered(rows) * copies)
    assert container.staged() == []


def test_kills_while_several_workers_read_lose_and_repeat_nothing(spile, large):
    spile.configure(large, t={"files": {"max_file_size": "500KB"}})
    command = ["run", "--truncate", "--workers=3"]
    container, chance = spile.container(), random.Random(1)
    start = time.monotonic()
    spile.run(*command)
    length = time.monotonic() - start
    with repeating(lambda: check_visible_files(container)):
        for _ in range(8):
            process = spile.start(*command)
            time.sleep(chance.uniform(0, length))
            process.kill()
            process.wait()
        spile.run(*command)
    container.assert_numbered(MANY)
    assert container.staged() == []


@pytest.fixture(params=["postgres", "sqlite"])
def stalled(request, spile):
    """A run that has staged files, and cannot finish until its view is repaired."""
    source = request.getfixturevalue(request.param)
    source.fill(30_000, "base")
    if request.param == "postgres":
        source.add_gate("t", "base", at=25_000)
    else:
        endless = f"select i, i, '' from {source.series(-1)} where i < 0"
        source.execute(f"create view t as select * from base union all {endless}")
    spile.configure(source, t={"files": {"package_rows": 5000}})
    process = spile.start("run", "--job-name=doomed")
    wait_until(lambda: len(spile.container().staged()) > 2)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda n: n.name)
def test_a_signal_stops_cleanly_with_status_f(spile, stalled, number):
    stalled.send_signal(number)
    stalled.finish(128 + number)
    container = spile.container()
    assert (container.statuses(), container.data_files(), container.staged()) == ("F", [], [])


def test_a_killed_request_is_recorded_as_f_by_the_next_command(spile, stalled):
    stalled.kill()
    stalled.wait()
    assert "recorded as F" in spile.run("activate").stderr
    container = spile.container()
    assert (container.statuses(), container.data_files(), container.staged()) == ("F", [], [])
    assert container.last_request()["JobName"] == "doomed"


def test_a_signal_ends_the_query_on_the_server(spile, postgres):
    postgres.fill(5, "base")
    postgres.add_gate("t", "base", at=1)
    process = spile.start("copy", postgres.url, "t", "lake")
    postgres.await_waiter()
    process.terminate()
    process.finish(143)
    wait_until(lambda: not postgres.waiting_backends())


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@each_file_ending
def test_a_disk_that_fills_on_the_last_byte_keeps_the_last_good_copy(spile, sqlite, files):
    sqlite.fill(20_000)
    container = spile.copy(sqlite, **files)
    limit = limit_files_to(container.last_request()["Files"][0]["Bytes"] - 1)
    words = ["copy", sqlite.url, "t", "lake", *flags(truncate=True, **files)]
    assert "File too large" in spile.run(*words, status=1, preexec_fn=limit).stderr
    assert (container.statuses(), container.staged()) == ("SE", [])
    container.assert_numbered(20_000)


@each_file_ending
def test_a_disk_that_fills_under_several_workers_publishes_nothing(spile, large, files):
    words = ["copy", large.url, "t", "lake", *flags(workers=3, one_file=True, **files)]
    result = spile.run(*words, status=1, preexec_fn=limit_files_to(MANY // 2))
    container = spile.container()
    assert (container.statuses(), container.data_files(), container.staged()) == ("E", [], [])
    assert "File too large" in result.stderr


def test_a_disk_with_no_room_at_all_is_recovered_from(spile, sqlite):
    sqlite.fill(3)
    spile.copy(sqlite)
    spile.run("copy", sqlite.url, "t", "lake", status=1, preexec_fn=limit_files_to(0))
    assert spile.copy(sqlite, truncate=True).rows() == numbered(3)


@pytest.mark.parametrize("command", ["check", "activate", "run"])
def test_a_target_that_cannot_be_written_is_named(spile, sqlite, command):
    sqlite.fill(1)
    spile.lake.write_text("a file, where even root cannot make a folder")
    spile.configure(sqlite, t={})
    assert f"{spile.lake}/t" in spile.run(command, status=1).stderr


def test_a_closed_stdout_does_not_disturb_the_load(spile, sqlite):
    sqlite.fill(3)
    reading, writing = os.pipe()
    os.close(reading)
    spile.start("copy", sqlite.url, "t", "lake", stdout=writing).wait()
    os.close(writing)
    assert spile.container().rows() == numbered(3)
