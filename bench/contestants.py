"""How each kind of contestant is started."""

import shlex
from pathlib import Path

from bench.dataset import Dataset
from bench.job import Contestant, Role
from tools import ENVS, ROOT


def spile_command(*arguments: str) -> list[str]:
    return [str(ROOT / "build/spile"), *arguments, "--workers", "2"]


def spile_copy(source: str, table: str, *options: str) -> Contestant:
    def command(folder: Path) -> list[str]:
        return spile_command("copy", source, table, str(folder), *options)

    return Contestant("spile", Role.SPILE, command, files=f"{table}/data/*")


def python_peer(name: str, module: str, arguments: list[str], role: Role = Role.PEER) -> Contestant:
    """Runs bench/peers/MODULE.py in the environment peer-MODULE."""

    def command(folder: Path) -> list[str]:
        python = str(ENVS / f"peer-{module}/bin/python")
        return [python, "-m", f"bench.peers.{module}", str(folder), *arguments]

    return Contestant(name, role, command, times_itself=True)


def adbc(url: str, table: str) -> list[Contestant]:
    """ADBC with encoding on a second thread, and for reference in the usual one-thread loop."""
    arguments = [url, f"select * from {table}"]
    return [
        python_peer("ADBC", "adbc", arguments),
        python_peer("ADBC, plain loop", "adbc", [*arguments, "plain"], Role.REFERENCE),
    ]


def shell_peer(name: str, pipeline: str, file: str) -> Contestant:
    """Sends what a shell pipeline prints to `file`."""

    def command(folder: Path) -> list[str]:
        return ["bash", "-o", "pipefail", "-c", f'{pipeline} > "$0"', str(folder / file)]

    return Contestant(name, Role.PEER, command)


def floor(data: Dataset, table: str) -> Contestant:
    """Text COPY on two connections, thrown away: the cost of getting the rows out at all."""
    first, second = (
        shlex.join([*data.server.psql_command(), "--command", f"copy ({query}) to stdout"])
        for query in data.halves(table)
    )
    script = f"exec > /dev/null; {first} & {second} && wait $!"
    return Contestant("floor", Role.FLOOR, lambda _folder: ["bash", "-c", script])
