"""Awkward text and awkward names, and the CSV dialect that carries them."""

import csv
import io

import pytest

from tests.support.databases import numbered, quote
from tests.support.formats import each_file_ending, each_format

TEXTS = [
    *(None, "", " ", "NULL", "\\N", "\\.", "a\nb", "a\rb", "a\r\n", '"', '""', "a,b", "a;b"),
    *("end\\", "\t", "\b\f\v\x01\x7f", "000000000000000123", "0010", "1E5", "é€😀", "\ufeffa"),
    *("x" * length + special for length in (15, 16, 31, 32, 63, 64) for special in '",\\'),
]


@pytest.fixture
def texts(source):
    source.execute("create table t (id integer, x text)")
    source.insert("t", enumerate(TEXTS))
    return source


@each_file_ending
def test_awkward_texts_stay_distinct_and_files_break_between_rows(spile, texts, files):
    container = spile.copy(texts, package_rows=7, **files)
    assert container.rows() == list(enumerate(TEXTS))
    assert container.query("select * from data order by id") == list(enumerate(TEXTS))


@each_format
def test_awkward_texts_survive_beside_a_timestamp(spile, texts, files):
    texts.execute("alter table t add stamp timestamp")
    assert spile.copy(texts, **files).rows() == [(i, x, None) for i, x in enumerate(TEXTS)]


@pytest.mark.parametrize("delimiter", [";", "\t", "|", "\\", " "])
@pytest.mark.parametrize("quoting", ["minimal", "all"])
def test_pythons_reader_follows_each_dialect(spile, sqlite, delimiter, quoting):
    sqlite.execute("create table t (id integer, x text, s datetime default '2024-01-02 03:04:05')")
    sqlite.insert("t (id, x)", enumerate(TEXTS))
    container = spile.copy(sqlite, delimiter=delimiter, quote=quoting, header=False)
    found = list(csv.reader(io.StringIO(container.text(), newline=""), delimiter=delimiter))
    assert found == [[str(i), x or "", "2024-01-02T03:04:05"] for i, x in enumerate(TEXTS)]
    assert [x for _, x, _ in container.rows()] == TEXTS


def test_csv_is_spelled_as_documented(spile, source):
    source.execute("create table t (n decimal(6,3), d date, b bytea, absent text, empty text)")
    source.insert("t", [("-0.5", "2024-01-02", b"\x00\xab", None, "")])
    assert spile.copy(source).text() == 'n,d,b,absent,empty\n-0.500,2024-01-02,00ab,,""\n'
    quoted = spile.copy(source, quote="all", header=False, target_table="quoted")
    assert quoted.text() == '"-0.500","2024-01-02","00ab",,""\n'


@each_format
def test_a_lone_column_keeps_its_nulls(spile, source, files):
    source.execute("create table t (x text); insert into t values (null), (''), ('\\.'), (null)")
    assert spile.copy(source, **files).rows() == [("",), ("\\.",), (None,), (None,)]


@each_format
def test_any_legal_column_name_is_kept(spile, source, files):
    names = [
        "/BIC/ZAMT",
        "_BIC_ZAMT",
        "0CALDAY",
        "select",
        'a"b',
        "a,b",
        "a\nb",
        " é ",
        "a.b",
        "$1",
    ]
    source.execute(f"create table t ({', '.join(quote(name) + ' integer' for name in names)})")
    source.insert("t", [range(len(names))])
    table = spile.copy(source, **files).table()
    assert table.to_pylist() == [{name: i for i, name in enumerate(names)}]


def test_any_legal_table_name_gets_its_own_container_in_the_target(spile, source):
    names = ["/BIC/AZ", "%2FBIC%2FAZ", "..", "a.b", 'a"b', "it's", "_spile", "表 1", "a\\", "{}"]
    for count, name in enumerate(names, 1):
        source.fill(count, quote(name))
        container = spile.copy(source, name)
        assert container.path.parent == spile.lake
        assert container.rows() == numbered(count)
        assert container.last_request()["GlueTable"] == name
    assert len(list(spile.lake.iterdir())) == len(names)


def test_names_match_in_any_letter_case(spile, source):
    source.fill(2, "vbak")
    container = spile.copy(source, "VBAK", type="AMOUNT=text")
    assert container.path.name == "vbak"
    assert container.rows() == [(1, "7", "row 1"), (2, "14", "row 2")]
