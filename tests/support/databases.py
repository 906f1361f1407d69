"""Throw-away source databases, with one interface so that a test can run on each."""

import sqlite3
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg

from tests.support.waiting import wait_until

Row = tuple[Any, ...]

# Enough rows of `fill` that either source splits the table among four workers.
MANY = 700_000


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Database(ABC):
    url: str
    connection: Any
    _placeholder: str

    @abstractmethod
    def execute(self, script: str) -> None: ...

    @abstractmethod
    def series(self, count: int) -> str:
        """A FROM item whose column `i` counts from 1."""

    def rows(self, query: str) -> list[Row]:
        return list(self.connection.execute(query).fetchall())

    def insert(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            marks = ", ".join([self._placeholder] * len(row))
            self.connection.execute(f"insert into {table} values ({marks})", row)

    def fill(self, count: int, table: str = "t") -> None:
        """Creates a table that holds `numbered(count)`."""
        self.execute(
            f"create table {table} (id bigint primary key, amount bigint, label text);"
            f"insert into {table} select i, i * 7, 'row ' || i from {self.series(count)}"
        )


def numbered(count: int) -> list[Row]:
    return [(i, i * 7, f"row {i}") for i in range(1, count + 1)]


class SqliteDatabase(Database):
    _placeholder = "?"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.url = f"sqlite:{path}"
        self.connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.execute("pragma synchronous = off")

    def execute(self, script: str) -> None:
        self.connection.executescript(script)

    def series(self, count: int) -> str:
        return (
            "(with recursive n(i) as (select 1 union all select i + 1 from n "
            f"limit {count}) select i from n)"
        )

    def close(self) -> None:
        self.connection.close()


class PostgresDatabase(Database):
    """A new database on the server of a superuser's URL. `options` follow CREATE DATABASE."""

    _placeholder = "%s"

    def __init__(self, server_url: str, options: str = "") -> None:
        server = urlsplit(server_url)
        self.name = f"test_{uuid.uuid4().hex}"
        self.host, self.port = server.hostname, server.port
        self.url = server._replace(path=f"/{self.name}").geturl()
        self._roles: list[str] = []
        self._admin = psycopg.connect(server_url, autocommit=True)
        self._admin.execute(f"create database {self.name} {options}")
        self.connection = psycopg.connect(self.url, autocommit=True, client_encoding="UTF8")

    def execute(self, script: str) -> None:
        self.connection.execute(script)

    def series(self, count: int) -> str:
        return f"generate_series(1, {count}::bigint) i"

    def add_role(self, password: str = "open-sesame", options: str = "") -> str:
        """Creates a role that may log in and has no other rights, and returns its name."""
        role = f"{self.name}_{len(self._roles)}"
        literal = password.replace("'", "''")
        self.execute(f"create role {role} login password '{literal}' {options}")
        self._roles.append(role)
        return role

    def url_for(self, role: str, password: str | None = "open-sesame") -> str:
        login = role if password is None else f"{role}:{password}"
        return f"postgresql://{login}@{self.host}:{self.port}/{self.name}"

    def add_gate(self, view: str, table: str, at: int) -> None:
        """Creates a view of `table` whose readers wait at the row with id `at` for `open_gate`."""
        self.execute(f"""
            create function gate(id bigint) returns bigint language plpgsql
                as 'begin perform pg_advisory_xact_lock_shared(1); return id; end';
            create view {view} as
                select case when id = {at} then gate(id) else id end id, amount, label from {table};
            select pg_advisory_lock(1)""")

    def open_gate(self) -> None:
        self.execute("select pg_advisory_unlock(1)")

    def waiting_backends(self) -> list[int]:
        self.execute("select pg_stat_clear_snapshot()")
        return [
            pid
            for (pid,) in self.rows(
                "select pid from pg_stat_activity "
                "where datname = current_database() and wait_event_type = 'Lock'"
            )
        ]

    def await_waiter(self) -> int:
        """Returns the process id of a backend, once one waits for a lock."""
        wait_until(self.waiting_backends)
        return self.waiting_backends()[0]

    def close(self) -> None:
        self.connection.close()
        with self._admin:
            self._admin.execute(f"drop database {self.name} with (force)")
            for role in self._roles:
                self._admin.execute(f"drop role {role}")
