"""Continuous runs, and what a consumer makes of their files."""

import signal
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from tests.support.binary import Spile
from tests.support.container import Container
from tests.support.databases import Row
from tests.support.waiting import wait_until

TRIGGER = {"delta": {"type": "trigger"}}


class Follower:
    """A `run --every`. Its messages go to a file, which can be read while it runs."""

    def __init__(self, spile: Spile, every: str = "5ms") -> None:
        self._log = spile.folder / "follower.log"
        with self._log.open("w") as log:
            self._process = spile.start(
                "run", "--every", every, stdout=subprocess.DEVNULL, stderr=log
            )

    def log(self) -> str:
        return self._log.read_text()

    def wait_until(self, condition: Callable[[], object]) -> None:
        """Fails at once if the run ends first."""
        wait_until(lambda: self._process.poll() is not None or condition())
        assert self._process.poll() is None, self.log()

    def await_rows(self, container: Container, count: int) -> None:
        self.wait_until(lambda: sum(delivered(container)) >= count)

    def terminate(self) -> None:
        self._end(signal.SIGTERM, 143)

    def kill(self) -> None:
        self._end(signal.SIGKILL, -signal.SIGKILL)

    def _end(self, number: int, status: int) -> None:
        self._process.send_signal(number)
        wait_until(lambda: self._process.poll() is not None)
        assert self._process.returncode == status, self.log()


def delivered(container: Container) -> list[int]:
    """The number of rows in each request that succeeded."""
    return [r["LinesTransferred"] for r in container.requests() if r["Status"] == "S"]


def changes(container: Container) -> list[dict[str, Any]]:
    """Every row of the files, in the order of replay."""
    rows = container.table().to_pylist()
    by_place = {(row["_request"], row["_seq"]): row for row in rows}
    assert len(by_place) == len(rows), "two rows share a _request and _seq"
    return [by_place[place] for place in sorted(by_place)]


def replay(
    rows: list[dict[str, Any]], columns: Sequence[str], key: str | None = "id"
) -> Counter[Row]:
    """Applies a trigger delta, and fails at a change that does not fit the rows before it."""
    table: dict[object, list[Row]] = {}
    for row in rows:
        values = tuple(row[column] for column in columns)
        present = table.setdefault(row[key] if key else values, [])
        match row["_op"]:
            case "T":
                table.clear()
            case "L" | "I":
                assert not (key and present), f"{row} is there already"
                present.append(values)
            case "U":
                assert key and present, f"{row} updates nothing"
                present[0] = values
            case operation:
                assert operation == "D" and values in present, f"{row} deletes nothing"
                present.pop()
    return Counter(values for present in table.values() for values in present)
