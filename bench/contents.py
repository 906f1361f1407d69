"""Reduces a table's files to a row count and a checksum, with DuckDB as the independent reader."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

Columns = dict[str, str]  # DuckDB's type for each column, in order.


@dataclass(frozen=True)
class Contents:
    columns: Columns
    rows: int
    checksum: int  # The sum of the rows' hashes, so their order does not matter.


def read_contents(files: list[Path], columns: Columns) -> Contents:
    """Reads CSV or Parquet files, casting each column to its type in `columns`."""
    values = ", ".join(f'"{name}"::{kind}' for name, kind in columns.items())
    with duckdb.connect() as database:
        table = _open(database, files, columns)
        [(rows, checksum)] = table.aggregate(f"count(*), sum(hash({values}))").fetchall()
    return Contents(columns, rows, checksum)


def difference(files: list[Path], source: Contents) -> str | None:
    """How the files' values differ from the source's, or None if they are equal."""
    if not files:
        return "no files"
    try:
        found = read_contents(files, source.columns)
    except duckdb.Error as error:
        return f"unreadable: {str(error).splitlines()[0]}"
    if found.rows != source.rows:
        return f"{found.rows:,} rows, not {source.rows:,}"
    return None if found.checksum == source.checksum else "values differ"


def changed_types(files: list[Path], columns: Columns) -> list[str]:
    """The types that the files store as others, which the checksum's casts would hide."""
    with duckdb.connect() as database:
        table = _open(database, files, columns)
        stored = dict(zip(table.columns, map(str, table.types), strict=True))
    changes = {(kind, stored[name]) for name, kind in columns.items() if kind != stored[name]}
    return sorted(f"{old} as {new}".lower() for old, new in changes)


def _open(
    database: duckdb.DuckDBPyConnection, files: list[Path], columns: Columns
) -> duckdb.DuckDBPyRelation:
    database.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    names = [str(file) for file in files]
    if files[0].suffix == ".parquet":
        return database.read_parquet(names)
    # An empty field is NULL, and a quoted one is the empty string.
    return database.sql(f"""
        from read_csv({names}, columns = {columns}, auto_detect = false, header = true,
                      delim = ',', quote = '"', escape = '"', allow_quoted_nulls = false)""")
