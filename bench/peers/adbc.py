"""Copies a table to Parquet with ADBC and pyarrow. Arguments: FOLDER URL QUERY [plain]"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import adbc_driver_postgresql.dbapi
import adbc_driver_sqlite.dbapi
import pyarrow.parquet

from bench.stopwatch import timed

# The SQLite driver's default of 1,024 rows would make tiny row groups.
SQLITE_OPTIONS = {"adbc.sqlite.query.batch_rows": "65536"}


def copy(url: str, query: str, file: Path, overlap: bool) -> None:
    if url.startswith("sqlite:"):
        connection = adbc_driver_sqlite.dbapi.connect(url[len("sqlite:") :])
        options = SQLITE_OPTIONS
    else:
        connection = adbc_driver_postgresql.dbapi.connect(url)
        options = {}
    with connection, connection.cursor() as cursor, ThreadPoolExecutor(1) as background:
        cursor.adbc_statement.set_options(**options)
        cursor.execute(query)
        batches = cursor.fetch_record_batch()
        with pyarrow.parquet.ParquetWriter(file, batches.schema, compression="snappy") as writer:
            writing = background.submit(lambda: None)
            for batch in batches:
                if overlap:  # One batch is encoded while the next is read.
                    writing.result()
                    writing = background.submit(writer.write_batch, batch)
                else:
                    writer.write_batch(batch)
            writing.result()


if __name__ == "__main__":
    folder, url, query, *mode = sys.argv[1:]
    file = Path(folder) / "table.parquet"
    print(json.dumps(timed(lambda: copy(url, query, file, mode != ["plain"]), sync=file.parent)))
