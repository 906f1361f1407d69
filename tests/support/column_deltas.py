"""An extractor with a column delta, driven and read as its user would."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa
import pytest

from tests.support.binary import Spile
from tests.support.databases import Database, Row
from tests.support.formats import read_file

each_type = pytest.mark.parametrize("kind", ["date", "timestamp", "increasing", "value"])


def ago(**span: float) -> datetime:
    """A time in UTC, in whole seconds and without its zone."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0) - timedelta(**span)


def day(number: int) -> str:
    """A day of January 2024."""
    return f"2024-01-{number:02}"


def zone_at_noon() -> tuple[str, timedelta]:
    """A zone other than UTC in which midnight is hours away, and its offset."""
    hours = 12 - datetime.now(UTC).hour or 1
    return f"Etc/GMT{-hours:+}", timedelta(hours=hours)


@dataclass
class Extractor:
    """The extractor `t`. The first column of its table is `id`."""

    spile: Spile
    source: Database

    @classmethod
    def create(
        cls, spile: Spile, source: Database, columns: str, *rows: Row, **delta: Any
    ) -> "Extractor":
        source.execute(f"create table t ({columns})")
        extractor = cls(spile, source)
        extractor.add(*rows)
        extractor.configure({"column": "at", **delta})
        return extractor

    @classmethod
    def of_days(cls, spile: Spile, source: Database, kind: str, **keys: Any) -> "Extractor":
        """Rows 1 and 2, each on the `day` of its id: a table that suits every type of delta."""
        rows = [(1, day(1)), (2, day(2))]
        extractor = cls.create(spile, source, "id integer primary key, at date", *rows)
        extractor.configure({"type": kind, "column": "at"}, **keys)
        return extractor

    def configure(self, delta: dict[str, Any], **keys: Any) -> None:
        self.spile.configure(self.source, t={"delta": delta, **keys})

    def add(self, *rows: Row) -> None:
        self.source.insert("t", rows)

    def last_table(self) -> pa.Table | None:
        """The rows of the last request, if it has any."""
        container = self.spile.container()
        request = container.last_request()
        metadata = container.metadata(request["SchemaVersion"])
        tables = [read_file(container.path / file["Path"], metadata) for file in request["Files"]]
        return pa.concat_tables(tables) if tables else None

    def take(self, *words: object, columns: tuple[str, ...] = ("id", "_op")) -> list[Row]:
        """Runs, and returns the new rows: a `T` row first, the others sorted."""
        self.spile.run("run", *words)
        table = self.last_table()
        rows = [tuple(row.values()) for row in table.select(columns).to_pylist()] if table else []
        return sorted(rows, key=lambda row: [(cell is not None, cell) for cell in row])

    def ids(self, *words: object) -> list[int]:
        return [number for (number,) in self.take(*words, columns=("id",))]

    def delivers_once(self, *ids: int) -> None:
        found = [self.ids(), self.ids()]
        assert found == [list(ids), []], found

    def fails(self, *words: object, status: int = 1) -> str:
        return self.spile.run("run", *words, status=status).stderr

    def status(self) -> dict[str, Any]:
        (entry,) = self.spile.run("status", "--json").json["extractors"]
        return entry


@dataclass(frozen=True)
class Form:
    """How a column writes a point in time."""

    type: str
    write: Callable[[datetime], object]


def _unix(time: datetime) -> int:
    return int(time.replace(tzinfo=UTC).timestamp())


DAY_FORMS = {
    "date": Form("date", lambda time: f"{time:%F}"),
    "iso-day": Form("text", lambda time: f"{time:%F}"),
    "8-text": Form("varchar(8)", lambda time: f"{time:%Y%m%d}"),
    "8-number": Form("integer", lambda time: int(f"{time:%Y%m%d}")),
}
LOCAL_FORMS = {
    "timestamp": Form("timestamp", str),
    "iso-space": Form("text", str),
    "iso-t": Form("text", datetime.isoformat),
    "14-text": Form("varchar(14)", lambda time: f"{time:%Y%m%d%H%M%S}"),
    "14-number": Form("numeric(15,0)", lambda time: int(f"{time:%Y%m%d%H%M%S}")),
    "21-text": Form("varchar(21)", lambda time: f"{time:%Y%m%d%H%M%S%f}0"),
}
UTC_FORMS = {
    "timestamptz": Form("timestamptz", lambda time: f"{time}+00:00"),
    "unix": Form("bigint", _unix),
    "unix-millis": Form("bigint", lambda time: _unix(time) * 1000 + time.microsecond // 1000),
}
STAMP_FORMS = LOCAL_FORMS | UTC_FORMS


def each_form(*names: str) -> pytest.MarkDecorator:
    forms = DAY_FORMS | STAMP_FORMS
    return pytest.mark.parametrize("form", [forms[name] for name in names], ids=names)
