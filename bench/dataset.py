"""Loads the synthetic tables on first use, and remembers what they hold."""

import dataclasses
import json
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from bench.contents import Columns, Contents, read_contents
from tools.postgres import PREFIX, Postgres

TABLES = ("narrow", "wide", "mixed")
SCRIPT = Path(__file__).with_name("tables.sql")
SQLITE_SHELL = [str(PREFIX / "bin/sqlite3"), "-init", "/dev/null", "-batch", "-bail"]

# PostgreSQL's types are valid in DuckDB and SQLite. These are the spellings that DuckDB prints.
_SPELLINGS = {
    "character varying": "VARCHAR",
    "text": "VARCHAR",
    "double precision": "DOUBLE",
    "timestamp without time zone": "TIMESTAMP",
}

# The sqlite3 shell imports no NULLs, so they travel as this text.
_NULL = "<null>"


class Dataset:
    """The tables of tables.sql at one scale, in `server` and in SQLite files in `folder`."""

    def __init__(self, server: Postgres, folder: Path, rows: int) -> None:
        self.server = server
        self._folder = folder
        self.rows = rows

    def postgres_url(self, table: str) -> str:
        # Statistics mark a finished load. A crash empties unlogged tables, so the size counts too.
        loaded = f"relname = '{table}' and reltuples > 0 and pg_relation_size(oid) > 0"
        if not self.server.psql(f"select 1 from pg_class where {loaded}"):
            if table not in TABLES:
                self.postgres_url("narrow")  # The others are made from it.
            print(f"Loading {table} into PostgreSQL", file=sys.stderr)
            script = f"drop table if exists {table};\n{SCRIPT.read_text()}"
            script += f"vacuum (freeze, analyze) {table}; checkpoint;"
            self.server.psql(script, f"--set=rows={self.rows}", f"--set={table}=on")
        return self.server.url

    def sqlite_file(self, table: str) -> Path:
        return self._file(f"{table}.sqlite", lambda path: self._copy_to_sqlite(table, path))

    def halves(self, table: str) -> list[str]:
        """Two queries that each read half of the table's pages."""
        middle = int(self.server.psql(f"select relpages / 2 from pg_class where relname='{table}'"))
        return [f"select * from {table} where ctid {side} '({middle},0)'" for side in ("<", ">=")]

    def csv_command(self, table: str) -> str:
        """A shell command that prints the table as CSV."""
        return self._psql(f"copy {table} to stdout (format csv, header)")

    def contents(self, table: str) -> Contents:
        def summarise(path: Path) -> None:
            path.write_text(json.dumps(dataclasses.asdict(self.current_contents(table))))

        return Contents(**json.loads(self._file(f"{table}.json", summarise).read_text()))

    def current_contents(self, table: str) -> Contents:
        """As `contents`, for a table that changes."""
        dump = self._folder / f"{table}.csv"
        shell(f"{self.csv_command(table)} > {shlex.quote(str(dump))}")
        contents = read_contents([dump], self._columns(table))
        dump.unlink()
        return contents

    def gzip_size(self, table: str) -> int:
        """The bytes that `gzip -6` makes of the table's CSV."""

        def measure(path: Path) -> None:
            shell(f"{self.csv_command(table)} | gzip -6 | wc -c > {shlex.quote(str(path))}")

        return int(self._file(f"{table}.gzip-size", measure).read_text())

    def _file(self, name: str, make: Callable[[Path], None]) -> Path:
        """The file `name`, made now unless an earlier run finished it."""
        path = self._folder / name
        if not path.exists():
            self.postgres_url(path.stem)
            print(f"Making {name}", file=sys.stderr)
            unfinished = self._folder / "unfinished"
            unfinished.unlink(missing_ok=True)
            make(unfinished)
            unfinished.rename(path)
        return path

    def _psql(self, statement: str) -> str:
        return shlex.join([*self.server.psql_command(), "--command", statement])

    def _columns(self, table: str) -> Columns:
        listing = self.server.psql(f"""
            select column_name, case data_type
                when 'numeric' then format('decimal(%s,%s)', numeric_precision, numeric_scale)
                else data_type end
            from information_schema.columns where table_name = '{table}' order by ordinal_position
            """)
        pairs = (line.split("|") for line in listing.splitlines())
        return {name: _SPELLINGS.get(kind, kind.upper()) for name, kind in pairs}

    def _copy_to_sqlite(self, table: str, path: Path) -> None:
        columns = self._columns(table)
        # SQLite's own forms: 0 and 1, and a UTC offset with minutes.
        forms = {"BOOLEAN": "{}::int", "TIMESTAMP WITH TIME ZONE": "{} || ':00'"}
        values = ", ".join(forms.get(kind, "{}").format(name) for name, kind in columns.items())
        export = self._psql(
            f"copy (select {values} from {table}) to stdout (format csv, null '{_NULL}')"
        )
        definitions = ", ".join(f"{name} {kind}" for name, kind in columns.items())
        nulls = ", ".join(f"{name} = nullif({name}, '{_NULL}')" for name in columns)
        steps = [
            "pragma journal_mode = off; pragma synchronous = off",
            f"create table {table} ({definitions})",
            f".import --csv /dev/stdin {table}",
            f"update {table} set {nulls} where '{_NULL}' in ({', '.join(columns)})",
            "vacuum",
        ]
        shell(f"{export} | {shlex.join([*SQLITE_SHELL, str(path), *steps])} > /dev/null")


def shell(command: str) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True)
