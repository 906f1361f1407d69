"""A container as its consumers see it."""

import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from tests.support.databases import Row
from tests.support.formats import plain_bytes, read_file


def crc32(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())


@dataclass(frozen=True)
class Container:
    path: Path

    def requests(self) -> list[dict[str, Any]]:
        """What the request files say, oldest first."""
        paths = [p for p in self.path.glob("*.json") if re.search(r"_\d{10}$", p.stem)]
        return [_load(path)["GlueRequest"] for path in sorted(paths)]

    def last_request(self) -> dict[str, Any]:
        return self.requests()[-1]

    def statuses(self) -> str:
        return "".join(request["Status"] for request in self.requests())

    def metadata(self, version: int = 1) -> dict[str, Any]:
        return _load(self.path / f"{self.path.name}_table_v{version}.json")

    def target_types(self, version: int = 1) -> dict[str, str]:
        return {c["Name"]: c["TargetType"] for c in self.metadata(version)["Columns"]}

    def journal_path(self, request: int) -> Path:
        return self.path / f"_spile/journal/{request:010}"

    def staged(self) -> list[Path]:
        return sorted(self.path.glob("_spile/staging/*"))

    def data_files(self) -> list[Path]:
        return sorted(self.path.glob("data/*"))

    def text(self) -> str:
        return b"".join(map(plain_bytes, self.data_files())).decode()

    def rejects(self) -> list[dict[str, Any]]:
        paths = sorted(self.path.glob("rejects/*"))
        return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]

    def table(self) -> pa.Table:
        """All data, once it is proved to be just what the request files account for."""
        live = {}
        for request in self.requests():
            live |= {file["Path"]: (file, request["SchemaVersion"]) for file in request["Files"]}
            for file in request["SupersededFiles"]:
                live.pop(file["Path"], None)
        assert [self.path / name for name in sorted(live)] == self.data_files()
        versions = {version: self.metadata(version) for _, version in live.values()}
        tables = []
        for name, (file, version) in live.items():
            stored = (self.path / name).read_bytes()
            tables.append(read_file(self.path / name, versions[version]))
            found = (len(tables[-1]), len(stored), crc32(stored))
            assert found == (file["Rows"], file["Bytes"], file["Crc32"]), name
        return pa.concat_tables(tables, promote_options="permissive") if tables else pa.table({})

    def rows(self) -> list[Row]:
        """The rows of `table`, ordered by their first column."""
        table = self.table()
        if table.num_columns:
            table = table.take(pc.sort_indices(table.column(0)))
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True))

    def query(self, sql: str) -> list[Row]:
        """Runs SQL in DuckDB, where the view `data` is the data folder."""
        files = [str(path) for path in self.data_files()]
        options = {"autoinstall_known_extensions": False, "threads": 1}
        with duckdb.connect(config=options) as engine:
            if files[0].endswith(".parquet"):
                engine.read_parquet(files, union_by_name=True).create_view("data")
            else:
                dialect = {"header": True, "quotechar": '"', "escapechar": '"'}
                engine.read_csv(files, allow_quoted_nulls=False, **dialect).create_view("data")
            return engine.execute(sql).fetchall()

    def assert_numbered(self, count: int) -> None:
        """As `rows() == numbered(count)`, but quick for many rows."""
        table = self.table().sort_by("id")
        ids = pa.arange(1, count + 1)
        labels = pc.binary_join_element_wise("row", ids.cast(pa.string()), " ")
        assert len(table) == count
        assert table["id"].equals(pa.chunked_array([ids]))
        assert table["amount"].equals(pa.chunked_array([pc.multiply(ids, 7)]))
        assert table["label"].equals(pa.chunked_array([labels]))
