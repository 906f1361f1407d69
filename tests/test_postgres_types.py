"""Every PostgreSQL type arrives exactly, as its counterpart or as its text."""

import math
import random
import string
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from tests.support.formats import each_format

# Source type: the target type, and values that must come back as they went in.
TYPED = {
    "boolean": ("boolean", [True, False]),
    "smallint": ("int16", [-(2**15), 2**15 - 1, 0]),
    "integer": ("int32", [-(2**31), 2**31 - 1, 99_999_999, 100_000_000]),
    "bigint": ("int64", [-(2**63), 2**63 - 1, 2**53 + 1, 10**16]),
    "oid": ("int64", [0, 2**32 - 1]),
    "real": ("float32", [1.5, 2.0**127, 2.0**-149, 16777216.0]),
    "float8": ("float64", [0.1 + 0.2, 5e-324, 1.7976931348623157e308, 1e15, 1e-5, 1e23]),
    "numeric(9,2)": ("decimal(9,2)", [Decimal("-9999999.99"), Decimal("-0.01"), Decimal(0)]),
    "numeric(18,0)": ("decimal(18,0)", [Decimal("9" * 18), Decimal("-" + "9" * 18)]),
    "numeric(19,4)": ("decimal(19,4)", [Decimal("999999999999999.9999"), Decimal(-1)]),
    "numeric(20,0)": ("decimal(20,0)", [Decimal(2**64 - 1)]),
    "numeric(38,38)": ("decimal(38,38)", [Decimal("-0." + "9" * 38), Decimal("1e-38")]),
    "numeric(2,-3)": ("decimal(5,0)", [Decimal(99000)]),
    "numeric(3,5)": ("decimal(5,5)", [Decimal("0.00999")]),
    "date": ("date", [date.min, date.max, date(1969, 12, 31), date(2000, 2, 29)]),
    "time": ("time", [time.min, time.max, time(12, 0, 0, 500)]),
    "timestamp": (
        "timestamp",
        [datetime.min, datetime.max, datetime(1969, 12, 31, 23, 59, 59, 500_000)],
    ),
    "timestamptz": ("timestamptz", [datetime(1883, 3, 31, 1, 2, 3, 4, UTC)]),
    "bytea": ("bytes", [b"", b"a\0\0", b"\\x", bytes(range(256))]),
    "varchar(10)": ("text", ["€" * 10, "", " "]),
    "char(3)": ("text", ["a  ", "   "]),
}

AS_TEXT = {
    "numeric": ["20", "17.685", "0." + "0" * 29 + "1", "1234567890" * 5, "NaN", "-Infinity"],
    "numeric(50,2)": ["9" * 48 + ".10"],
    "uuid": ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    "json": ['{"a":\t[1.0, "\\n"],\n "a": 2}'],
    "jsonb": ['{"a": [1.0, "\\\\"]}', "null"],
    "jsonpath": ['$."a"[*]'],
    "xml": ["<a>\n&amp;</a>"],
    "money": ["-$1,234.56"],
    "interval": ["1 year 2 mons -3 days +04:05:06.000007", "infinity"],
    "timetz": ["01:02:03+05:30"],
    "inet": ["2001:db8::1/64"],
    "cidr": ["192.0.2.0/24"],
    "macaddr": ["08:00:2b:01:02:03"],
    "macaddr8": ["08:00:2b:01:02:03:04:05"],
    "bit(4)": ["0010"],
    "varbit": ["", "001"],
    "point": ["(0.30000000000000004,2)"],
    "line": ["{1,2,3}"],
    "lseg": ["[(0,0),(1,1)]"],
    "box": ["(1,1),(0,0)"],
    "path": ["[(0,0),(1,1)]"],
    "polygon": ["((0,0),(1,1),(1,0))"],
    "circle": ["<(0,0),1>"],
    "tsvector": ["'a':1 'b':2"],
    "tsquery": ["'a' & !'b'"],
    "int4range": ["[1,5)", "empty"],
    "int8range": ["(,5)"],
    "numrange": ["[1.10,2]"],
    "daterange": ["[2024-01-02,infinity)"],
    "tsrange": ['["2024-01-02 03:04:05",)'],
    "tstzrange": ['["2024-01-02 03:04:05+00",)'],
    "int4multirange": ["{[1,2),[4,5)}"],
    "datemultirange": ["{}"],
    "pg_lsn": ["16/B374D848"],
    "pg_snapshot": ["10:20:14"],
    "xid": ["7"],
    "xid8": ["18446744073709551615"],
    "cid": ["3"],
    "tid": ["(1,2)"],
    "name": ["é"],
    '"char"': ["x"],
    "regclass": ["pg_class"],
    "regtype": ["integer"],
    "int2vector": ["1 2"],
    "int[]": ["{}", "{{1,NULL},{3,4}}", "[0:1]={1,2}"],
    "text[]": ['{"a,b","",NULL,"NULL","\\\\"}'],
    "bytea[]": ['{"\\\\x00ff"}'],
    "mood": ["so, so"],
    "pair": ['(1,"a b")'],
}


def load_columns(postgres, columns):
    """One column for each type, padded with NULL. Returns the rows."""
    declared = ", ".join(f"c{i} {name}" for i, name in enumerate(columns))
    postgres.execute(f"create table t (id int, {declared})")
    depth = max(map(len, columns.values())) + 1
    padded = [values + [None] * (depth - len(values)) for values in columns.values()]
    rows = list(zip(range(depth), *padded, strict=True))
    postgres.insert("t", rows)
    return rows


@each_format
def test_types_with_a_counterpart_keep_their_extremes(spile, postgres, files):
    rows = load_columns(postgres, {name: values for name, (_, values) in TYPED.items()})
    container = spile.copy(postgres, **files)
    assert container.rows() == rows
    assert list(container.target_types().values())[1:] == [name for name, _ in TYPED.values()]


@pytest.mark.parametrize("kind", TYPED)
@pytest.mark.parametrize("beside", ["xml", "timestamp"])
def test_a_type_is_exact_whether_its_neighbours_bring_text_or_binary_copy(
    spile, postgres, kind, beside
):
    rows = load_columns(postgres, {kind: TYPED[kind][1], f"{beside} null": []})
    assert spile.copy(postgres).rows() == rows


@each_format
def test_all_other_types_arrive_as_their_text(spile, postgres, files):
    postgres.execute("create type mood as enum ('so, so'); create type pair as (a int, b text)")
    rows = load_columns(postgres, AS_TEXT)
    assert spile.copy(postgres, **files).rows() == rows


@each_format
def test_a_domain_takes_its_base_type(spile, postgres, files):
    postgres.execute("""
        create domain amount as numeric(7,2); create domain price as amount check (value > 0);
        create domain code as varchar(4);
        create table t (p price, c code, many price[]);
        insert into t values (1.5, '0010', '{1}')""")
    container = spile.copy(postgres, **files)
    assert container.target_types() == {"p": "decimal(7,2)", "c": "text", "many": "text"}
    assert container.rows() == [(Decimal("1.50"), "0010", "{1.00}")]


@each_format
@pytest.mark.parametrize("kind", ["real", "float8"])
def test_floats_keep_nan_infinities_and_negative_zero(spile, postgres, files, kind):
    postgres.execute(f"create table t (id int, x {kind})")
    values = [math.nan, math.inf, -math.inf, -0.0, 0.0]
    postgres.insert("t", enumerate(values))
    assert [repr(x) for _, x in spile.copy(postgres, **files).rows()] == list(map(repr, values))


def test_years_outside_four_digits_are_exact(spile, postgres):
    postgres.execute("""
        create table t (d date, s timestamp);
        insert into t values ('0044-03-15 BC', '0001-12-31 23:59:59.5 BC'),
                             ('12345-01-01', '12345-01-01')""")
    assert spile.copy(postgres, format="parquet").query("select d::text, s::text from data") == [
        ("0044-03-15 (BC)", "0001-12-31 (BC) 23:59:59.5"),
        ("12345-01-01", "12345-01-01 00:00:00"),
    ]
    lines = spile.copy(postgres, target_table="csv").text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["d", "-0043-03-15", "+12345-01-01"]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("numeric(10,2)", "NaN"),
        ("date", "infinity"),
        ("timestamp", "-infinity"),
        ("timestamp", "294276-12-31 23:59:59"),
        ("timestamptz", "infinity"),
        ("time", "24:00:00"),
    ],
)
@pytest.mark.parametrize("beside", ["xml", "timestamp"])
def test_what_a_type_cannot_hold_is_a_bad_value_that_text_keeps(
    spile, postgres, kind, value, beside
):
    postgres.execute(f"create table t (id int primary key, x {kind}, y {beside})")
    postgres.insert("t", [(41, value)])
    error = spile.copy_fails(postgres, format="parquet")
    assert f"column x, row id=41: the value '{value}'" in error
    assert spile.copy(postgres, type="x=text").rows() == [(41, value, None)]


@pytest.mark.parametrize("widest", [34, 38], ids=["binary copy", "text copy"])
def test_decimals_of_every_size_and_scale_are_exact(spile, postgres, widest):
    shapes = [(p, s) for p in (1, 4, 5, 9, 18, 19, widest) for s in {0, 1, p // 2, p}]
    chance = random.Random(1)

    def number(precision, scale):
        digits = chance.choices("0009" + string.digits, k=chance.randint(1, precision))
        return Decimal(f"{chance.choice('+-')}{''.join(digits)}e-{scale}")

    columns = {f"numeric({p},{s})": [number(p, s) for _ in range(200)] for p, s in shapes}
    stamps = {f"timestamptz({digits})": [] for digits in range(7)}  # These make binary pay.
    rows = load_columns(postgres, columns | stamps)
    assert spile.copy(postgres).rows() == rows
    assert spile.copy(postgres, format="parquet", truncate=True).rows() == rows


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Asia/Kathmandu"])
def test_time_zones_of_the_client_change_nothing(spile, postgres, zone):
    postgres.execute("""
        create table t (plain timestamp, zoned timestamptz);
        insert into t values ('2024-03-10 02:30:00', '2024-03-10 02:30:00+05:45')""")
    spile.env |= {"TZ": zone, "PGTZ": zone}
    assert spile.copy(postgres).rows() == [
        (datetime(2024, 3, 10, 2, 30), datetime(2024, 3, 9, 20, 45, tzinfo=UTC))
    ]
