"""The file formats as pytest parameters, and readers that owe nothing to spile."""

import io
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

CSV = [{"format": "csv", "compression": name} for name in ("none", "gzip", "zstd")]
PARQUET = [{"format": "parquet", "compression": c} for c in ("snappy", "none", "gzip", "zstd")]


def _each(choices: list[dict[str, str]]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("files", choices, ids=lambda files: "-".join(files.values()))


each_format = _each([CSV[0], PARQUET[0]])
each_file_ending = _each([*CSV, PARQUET[0]])
each_compression = _each([*CSV, *PARQUET])

_ARROW_TYPES = {
    "boolean": pa.bool_(),
    "int16": pa.int16(),
    "int32": pa.int32(),
    "int64": pa.int64(),
    "float32": pa.float32(),
    "float64": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "text": pa.string(),
    "bytes": pa.binary(),
}


def arrow_type(target_type: str) -> pa.DataType:
    if target_type.startswith("decimal("):
        return pa.decimal128(*map(int, target_type[8:-1].split(",")))
    return _ARROW_TYPES[target_type]


def plain_bytes(path: Path) -> bytes:
    """A text file's contents. A compressed one must be exactly one member or frame."""
    stored = path.read_bytes()
    if path.suffix == ".gz":
        member = zlib.decompressobj(wbits=31)
        plain = member.decompress(stored)
        assert member.eof and not member.unused_data, f"{path} is not one gzip member"
        return plain
    if path.suffix == ".zst":
        assert _zstd_frame_size(stored) == len(stored), f"{path} is not one zstd frame"
        return pa.CompressedInputStream(pa.BufferReader(stored), "zstd").read()
    return stored


def _zstd_frame_size(data: bytes) -> int:
    """Walks the first frame as RFC 8878, section 3.1.1, lays it out."""
    assert data[:4] == b"\x28\xb5\x2f\xfd"
    descriptor = data[4]
    single_segment = descriptor >> 5 & 1
    at = 6 - single_segment + (0, 1, 2, 4)[descriptor & 3]
    at += (single_segment, 2, 4, 8)[descriptor >> 6]
    while at < len(data):
        header = int.from_bytes(data[at : at + 3], "little")
        at += 3 + (1 if header >> 1 & 3 == 1 else header >> 3)
        if header & 1:
            return at + (4 if descriptor & 4 else 0)
    raise AssertionError("the zstd frame has no last block")


def read_file(path: Path, metadata: Mapping[str, Any]) -> pa.Table:
    """Reads a data file with pyarrow. CSV gets its types and dialect from the table metadata."""
    if path.suffix == ".parquet":
        with pyarrow.parquet.ParquetFile(path) as file:
            return file.read(use_threads=False)
    types = {column["Name"]: arrow_type(column["TargetType"]) for column in metadata["Columns"]}
    dialect, text = metadata["Csv"], plain_bytes(path)
    table = pyarrow.csv.read_csv(
        io.BytesIO(text),
        pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=len(text) + 1,
            column_names=None if dialect["Header"] else list(types),
        ),
        pyarrow.csv.ParseOptions(
            delimiter=dialect["Delimiter"], newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    assert table.column_names == list(types), f"{path} has the wrong header"
    for index, name in enumerate(types):
        if types[name] == pa.binary():
            values = [cell and bytes.fromhex(cell.decode()) for cell in table[name].to_pylist()]
            table = table.set_column(index, name, pa.array(values, pa.binary()))
    return table
