"""A trigger delta as its consumer sees it: each run gives rows of the form (operation, *values)."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from tests.support.binary import Spile
from tests.support.container import Container
from tests.support.databases import Database, PostgresDatabase, Row
from tests.support.formats import read_file

TRIGGER = {"type": "trigger"}
TECHNICAL = ["_request", "_seq", "_op", "_changed_at"]
KEYED = "create table t (id int primary key, x text); insert into t values (1, 'a'), (2, 'b');"
KEYLESS = "create table t (id int, x text); insert into t values (1, 'a'), (2, 'b');"
FORGET = ("T", None, None)


@dataclass(frozen=True)
class Feed:
    spile: Spile
    source: Database
    name: str = "t"

    @property
    def container(self) -> Container:
        return self.spile.container(self.name)

    def start(self) -> "Feed":
        self.spile.run("activate", self.name)
        self.run("init")
        return self

    def run(self, load: str | None = None) -> list[Row]:
        self.spile.run("run", self.name, *(["--load", load] if load else []))
        return self._changes(self.container.last_request())

    def after(self, script: str) -> list[Row]:
        self.source.execute(script)
        return self.run()

    def fails(self, status: int = 1) -> str:
        """What a run says that must fail and publish nothing."""
        before = self.container.data_files()
        error = self.spile.run("run", self.name, status=status).stderr
        assert self.container.data_files() == before
        return error

    def status(self) -> dict[str, Any]:
        return self.spile.run("status", self.name, "--json").json["extractors"][0]

    def shadow_table(self) -> str:
        return self.status()["shadow"]["table"]

    def assert_replays(self, query: str = "select * from t", *, keyed: bool = True) -> None:
        """That all requests, applied in order, give the query's rows. The key is column one."""
        changes = [row for request in self.container.requests() for row in self._changes(request)]
        start = max((i + 1 for i, row in enumerate(changes) if row[0] == "T"), default=0)
        rows: list[Row] = []
        for op, *values in changes[start:]:
            if keyed:
                rows = [row for row in rows if row[0] != values[0]]
            elif op == "D":
                rows.remove(tuple(values))
            if op != "D":
                rows.append(tuple(values))
        expected = self.source.rows(query)
        padded = (row + (None,) * (len(expected[0]) - len(row)) for row in rows)
        assert Counter(padded if expected else rows) == Counter(expected)

    def _changes(self, request: dict[str, Any]) -> list[Row]:
        rows = []
        for file in request["Files"]:
            metadata = self.container.metadata(request["SchemaVersion"])
            rows += read_file(self.container.path / file["Path"], metadata).to_pylist()
        rows.sort(key=lambda row: row["_seq"])
        assert len({row["_seq"] for row in rows}) == len(rows)
        assert all(row["_request"] == int(request["Request"]) for row in rows)
        return [(row["_op"], *(v for k, v in row.items() if k not in TECHNICAL)) for row in rows]


def configure(spile: Spile, source: Database, script: str = KEYED, **keys: Any) -> Feed:
    """Runs `script`, and configures the extractor `t`, to whose `delta` the type is added."""
    source.execute(script)
    spile.configure(source, t={**keys, "delta": TRIGGER | keys.get("delta", {})})
    return Feed(spile, source)


def follow(spile: Spile, source: Database, script: str = KEYED, **keys: Any) -> Feed:
    """As `configure`, then activates and loads."""
    return configure(spile, source, script, **keys).start()


def catalogue(source: Database) -> list[Row]:
    """Everything in the database that an installation could leave behind."""
    if not isinstance(source, PostgresDatabase):
        return source.rows("select sql from sqlite_schema where name <> 'sqlite_sequence'")
    return source.rows("""
        select relname::text from pg_class where oid >= 16384
        union all select proname from pg_proc where oid >= 16384
        union all select typname from pg_type where oid >= 16384
        union all select tgname from pg_trigger
        union all select nspname from pg_namespace order by 1""")


def drop_trigger(feed: Feed, ending: str = "u") -> None:
    name = feed.shadow_table().removeprefix("spile.")
    on = " on t" if isinstance(feed.source, PostgresDatabase) else ""
    feed.source.execute(f"drop trigger {name}_{ending}{on}")
