"""One extractor, with a config and a lake of its own."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import duckdb

from bench.contents import Contents, difference
from bench.contestants import spile_command
from bench.job import Lab
from bench.stopwatch import timed

Delta = Mapping[str, str]

TRIGGER: Delta = {"type": "trigger"}
TIMESTAMP: Delta = {"type": "timestamp", "column": "changed"}


class Replica:
    """An activated extractor of `table`."""

    def __init__(self, lab: Lab, table: str, delta: Delta) -> None:
        self.table = table
        self._lab = lab
        self._name = f"{table} by {delta['type']}"
        self.folder = lab.folder / f"{table}-{delta['type']}"
        self._container = self.folder / "lake" / table
        self._log = self.folder / "follower.log"
        self._follower: subprocess.Popen[bytes] | None = None
        config = {
            "connections": {"db": {"url": lab.data.server.url}, "lake": {"url": "lake"}},
            "defaults": {"source": "db", "target": "lake", "files": {"format": "parquet"}},
            "extractors": {table: {"table": table, "delta": delta}},
        }
        self.folder.mkdir()
        (self.folder / "spile.yaml").write_text(json.dumps(config))
        self.spile("activate")

    def spile(self, *arguments: str) -> Any:
        command = spile_command(*arguments, "--json")
        process = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if process.returncode != 0:
            raise SystemExit(f"spile exited with {process.returncode}:\n{process.stderr}")
        return json.loads(process.stdout)

    def time_run(self, rows: int) -> float:
        """The seconds that a whole process takes for a request, which must deliver `rows`."""
        report: dict[str, Any] = {}
        os.sync()
        times = timed(lambda: report.update(self.spile("run")), sync=None)
        self.expect_rows(report["requests"][0]["LinesTransferred"], rows)
        return times.wall

    @contextmanager
    def following(self, every: str) -> Iterator[None]:
        command = spile_command("run", "--every", every)
        with (
            self._log.open("w") as log,
            subprocess.Popen(
                command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=log
            ) as process,
        ):
            self._follower = process
            try:
                yield
            finally:
                self._follower = None
                process.terminate()

    def published(self, request: int) -> dict[str, Any] | None:
        """What a request's file says, once it is there."""
        if self._follower and self._follower.poll() is not None:
            raise SystemExit(f"spile run --every has ended:\n{self._log.read_text()}")
        path = self._container / f"{self.table}_{request:010}.json"
        return json.loads(path.read_bytes())["GlueRequest"] if path.exists() else None

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        """Runs SQL in DuckDB, where the view `data` is the data folder."""
        with duckdb.connect() as database:
            database.execute("set enable_progress_bar = false")
            database.read_parquet(str(self._container / "data/*")).create_view("data")
            return database.execute(sql).fetchall()

    def expect_rows(self, found: int, expected: int) -> None:
        self._note(None if found == expected else f"{found:,} rows delivered, not {expected:,}")

    def check_load(self, source: Contents) -> None:
        self._note(difference(sorted(self._container.glob("data/*")), source))

    def check_replay(self, key: str = "id") -> None:
        """Compares the last version of each row in the files with the table as it is now."""
        replayed = self.folder / "replayed.parquet"
        self.query(f"""
            copy (from data semi join (
                      select max((_request << 32) + _seq) as place from data group by {key}
                  ) on (_request << 32) + _seq = place where _op <> 'D')
            to '{replayed}'""")
        self._note(difference([replayed], self._lab.data.current_contents(self.table)))
        replayed.unlink()

    def _note(self, problem: str | None) -> None:
        if problem:
            self._lab.differences.append(f"{self._name}: {problem}")
