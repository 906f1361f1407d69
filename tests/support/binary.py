"""Runs `build/spile` in a folder of its own, with an environment that the test controls."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.container import Container
from tests.support.databases import Database
from tests.support.waiting import DEADLINE
from tools import ROOT

BINARY = ROOT / "build/spile"


def flags(**settings: object) -> list[str]:
    """`one_file=True` is `--one-file=true`. A list repeats its flag."""
    return [
        f"--{key.replace('_', '-')}={str(value).lower() if isinstance(value, bool) else value}"
        for key, values in settings.items()
        for value in (values if isinstance(values, list) else [values])
    ]


@dataclass(frozen=True)
class Result:
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


class Process(subprocess.Popen[str]):
    def finish(self, status: int = 0) -> Result:
        """Waits for the end, which must come with this exit status."""
        stdout, stderr = self.communicate(timeout=DEADLINE)
        assert self.returncode == status, f"{self.args}\n{stdout}{stderr}"
        return Result(stdout, stderr)


class Spile:
    def __init__(self, folder: Path, closed_port: int) -> None:
        self.folder = folder
        self.lake = folder / "lake"
        # What a URL leaves out must never fall back to a server of the machine's owner.
        self.env = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "PGHOST": "127.0.0.1",
            "PGPORT": str(closed_port),
        }
        self._processes: list[Process] = []

    def start(
        self,
        *words: object,
        env: Mapping[str, str] | None = None,
        wrapper: Sequence[object] = (),
        **options: Any,
    ) -> Process:
        """`wrapper` is a command that runs the binary. `options` go to Popen."""
        process = Process(
            [str(word) for word in (*wrapper, BINARY, *words)],
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            **{"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self._processes.append(process)
        return process

    def run(self, *words: object, status: int = 0, **options: Any) -> Result:
        return self.start(*words, **options).finish(status)

    def copy(self, source: Database, table: str = "t", **settings: object) -> Container:
        """Copies a table to the lake, which must succeed."""
        result = self.run("copy", source.url, table, "lake", "--json", *flags(**settings))
        return Container(Path(result.json["requests"][0]["ContainerPath"]))

    def copy_fails(
        self, source: Database, table: str = "t", *, status: int = 1, **settings: object
    ) -> str:
        """Returns what the failed copy wrote to stderr."""
        return self.run("copy", source.url, table, "lake", *flags(**settings), status=status).stderr

    def configure(
        self,
        source: Database | Mapping[str, object],
        defaults: Mapping[str, object] | None = None,
        **extractors: Mapping[str, object],
    ) -> None:
        """Writes a spile.yaml from `source` to the lake. `table` defaults to the name."""
        connection = {"url": source.url} if isinstance(source, Database) else source
        config = {
            "connections": {"db": connection, "lake": {"url": "lake"}},
            "defaults": {"source": "db", "target": "lake", **(defaults or {})},
            "extractors": {name: {"table": name, **keys} for name, keys in extractors.items()},
        }
        self.write_config(json.dumps(config, indent=2, ensure_ascii=False))

    def write_config(self, text: str) -> None:
        (self.folder / "spile.yaml").write_text(text, encoding="utf-8")

    def container(self, name: str = "t") -> Container:
        return Container(self.lake / name)

    def close(self) -> None:
        for process in self._processes:
            with process:
                process.kill()
