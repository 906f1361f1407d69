"""Copies a table to Parquet with connectorx and pyarrow. Arguments: FOLDER URL QUERY..."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import connectorx
import pyarrow.parquet

from bench.stopwatch import timed


def copy(folder: Path, url: str, *queries: str) -> None:
    # connectorx reads each query on its own connection, and returns only when it has all rows.
    table = connectorx.read_sql(url, list(queries), return_type="arrow")
    share = -(-len(table) // len(queries))

    def write(part: int) -> None:
        rows = table.slice(part * share, share)
        pyarrow.parquet.write_table(rows, folder / f"{part}.parquet", compression="snappy")

    # pyarrow encodes a file on one thread.
    with ThreadPoolExecutor(len(queries)) as pool:
        list(pool.map(write, range(len(queries))))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(json.dumps(timed(lambda: copy(folder, *sys.argv[2:]), sync=folder)))
