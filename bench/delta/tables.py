"""Copies of narrow that a study may change."""

from collections.abc import Iterator
from contextlib import contextmanager

from bench.dataset import Dataset


@contextmanager
def copies_of_narrow(
    data: Dataset, sizes: dict[str, int], *, stamped: bool = False
) -> Iterator[None]:
    """Makes logged tables with the key `id`, from 1, and drops them with their triggers.

    `stamped` adds the indexed column `changed`, spread evenly over the year up to last week.
    """
    data.postgres_url("narrow")
    clear = f"""
        set client_min_messages = error;
        drop schema if exists spile cascade;
        drop table if exists {", ".join(sizes)};"""
    data.server.psql(clear)
    for table, rows in sizes.items():
        stamp = f", localtimestamp - interval '1 day' * (372 - 365.0 * id / {rows}) as changed"
        data.server.psql(f"""
            create table {table} as select * {stamp if stamped else ""}
            from (select row_number() over () as id, * from narrow limit {rows}) numbered;
            alter table {table} add primary key (id);
            {f"create index on {table} (changed);" if stamped else ""}
            vacuum (freeze, analyze) {table}; checkpoint;""")
    yield
    data.server.psql(clear)
