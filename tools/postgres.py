"""A throw-away PostgreSQL server on a loopback port.

`python -m tools.postgres COMMAND...` runs a command with SPILE_TEST_POSTGRES set to one.
"""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from tools import ENVS
from tools.postgres_relocate import relocate

PREFIX = ENVS / "test"

_ACCESS_RULES = """\
host all postgres 127.0.0.1/32 trust
host all all      127.0.0.1/32 scram-sha-256
"""


def clean_environment() -> dict[str, str]:
    """This process's environment without the variables that steer libpq, psql and the server."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("PG", "PSQL"))}


def exit_on_termination() -> None:
    """Makes SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that servers are stopped."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))


class Postgres:
    """A server that runs for the length of a `with` block, as `nobody` if the caller is root.

    It uses UTF8, the C locale and UTC. The superuser `postgres` needs no password; every other
    role does.

    `settings` go into postgresql.conf. `files` are written into the data folder, private to the
    server: TLS takes `server.crt`, `server.key` and the setting `ssl`. A `data` folder outlives
    the block and is reused; by default the data is deleted.
    """

    def __init__(
        self,
        settings: Mapping[str, str] | None = None,
        *,
        files: Mapping[str, bytes] | None = None,
        data: Path | None = None,
    ) -> None:
        self.port = 0
        self._settings = settings or {}
        self._files = files or {}
        self._kept_data = data
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._prefix = PREFIX

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            # A private TMPDIR would be closed to `nobody`.
            parent = None if self._server_may("-x", Path(tempfile.gettempdir())) else "/tmp"
            folder = Path(tempfile.mkdtemp(prefix="spile-postgres-", dir=parent))
            cleanup.callback(shutil.rmtree, folder)
            self._give_to_server(folder)
            if not self._server_may("-x", PREFIX / "bin/postgres"):
                self._prefix = folder / "install"
                relocate(PREFIX, self._prefix)

            self._data = self._kept_data.resolve() if self._kept_data else folder / "data"
            if not (self._data / "PG_VERSION").exists():
                self._create_cluster()
            self.port = _free_port()
            self._configure()
            self.start()
            cleanup.callback(self.stop)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    @property
    def url(self) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def start(self) -> None:
        """Starts a stopped server again, on the same port, and waits until it answers."""
        log = self._data / "server.log"
        try:
            self._run("pg_ctl", "start", f"--log={log}")
        except RuntimeError as error:
            error.add_note(log.read_text() if log.exists() else "The server wrote no log.")
            raise

    def stop(self, mode: str = "fast") -> None:
        """Stops the server if it runs, and ends its connections. Mode `immediate` is a crash."""
        if (self._data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", f"--mode={mode}")

    def psql_command(self, database: str = "postgres") -> list[str]:
        """The start of a command line that connects psql as the superuser."""
        return [
            str(PREFIX / "bin/psql"),
            *("--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"),
            *("--host=127.0.0.1", f"--port={self.port}", "--username=postgres"),
            f"--dbname={database}",
        ]

    def psql(self, script: str, *options: str, database: str = "postgres") -> str:
        """Runs a script and returns the rows that it printed. Raises at its first error."""
        result = subprocess.run(
            [*self.psql_command(database), *options],
            input=script,
            env=clean_environment(),
            capture_output=True,
            encoding="utf-8",
        )
        if result.returncode != 0:
            raise RuntimeError(f"psql failed: {result.stderr}")
        return result.stdout.removesuffix("\n")

    def _create_cluster(self) -> None:
        self._data.mkdir(parents=True, exist_ok=True)
        self._give_to_server(self._data)
        if not self._server_may("-w", self._data):
            raise RuntimeError(f"the server runs as nobody, who cannot reach {self._data}")
        self._run("initdb", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync")

    def _configure(self) -> None:
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": str(self.port),
            "unix_socket_directories": "",
            "timezone": "UTC",
            **self._settings,
        }
        escaped = {k: v.replace("\\", "\\\\").replace("'", "''") for k, v in settings.items()}
        files = {
            "postgresql.conf": "".join(f"{k} = '{v}'\n" for k, v in escaped.items()).encode(),
            "pg_hba.conf": _ACCESS_RULES.encode(),
            **self._files,
        }
        for name, contents in files.items():
            path = self._data / name
            path.write_bytes(contents)
            path.chmod(0o600)
            self._give_to_server(path)

    def _give_to_server(self, path: Path) -> None:
        if self._owner:
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)

    def _server_may(self, access: str, path: Path) -> bool:
        return self._as_server("/bin/sh", "-c", f'test {access} "$0"', path).returncode == 0

    def _run(self, program: str, *arguments: str) -> None:
        result = self._as_server(self._prefix / "bin" / program, *arguments, "-D", self._data)
        if result.returncode != 0:
            raise RuntimeError(f"{program} failed: {result.stdout}{result.stderr}")

    def _as_server(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
            user=self._owner.pw_uid if self._owner else None,
            group=self._owner.pw_gid if self._owner else None,
            extra_groups=[] if self._owner else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def main(command: list[str]) -> int:
    if not command:
        sys.exit("usage: python -m tools.postgres COMMAND...")
    exit_on_termination()
    try:
        with Postgres({"fsync": "off"}) as server:
            environment = clean_environment() | {"SPILE_TEST_POSTGRES": server.url}
            status = subprocess.call(command, env=environment)
    except KeyboardInterrupt:
        status = -signal.SIGINT
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
