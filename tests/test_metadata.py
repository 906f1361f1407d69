"""The table metadata file and the request file."""

import json
import os
import pwd
from datetime import datetime, timedelta

from tests.support.container import crc32

TABLE = "create table t (id bigint primary key, name varchar(12) not null, net numeric(15,2))"


def test_activation_describes_the_columns_and_the_dialect(spile, source):
    source.execute(TABLE)
    spile.configure(source, t={"description": "Orders", "files": {"delimiter": ";"}})
    spile.run("activate")
    container = spile.container()
    metadata = container.metadata()
    keys = ("Name", "TargetType", "Length", "Decimals", "Key")
    assert [tuple(column[key] for key in keys) for column in metadata["Columns"]] == [
        ("id", "int64", None, None, True),
        ("name", "text", 12, None, False),
        ("net", "decimal(15,2)", 15, 2, False),
    ]
    assert metadata["Columns"][2]["SourceType"] == "numeric(15,2)"
    assert metadata["Description"] == "Orders"
    assert metadata["Csv"] == {
        "Encoding": "UTF-8",
        "Header": True,
        "Delimiter": ";",
        "Quote": '"',
        "Quoting": "minimal",
        "LineEnd": "\n",
        "Null": "",
    }
    assert (container.requests(), container.data_files()) == ([], [])


def test_comments_become_descriptions(spile, postgres):
    postgres.execute(f"{TABLE}; comment on table t is 'Aufträge'; comment on column t.net is 'Net'")
    metadata = spile.copy(postgres).metadata()
    assert metadata["Description"] == "Aufträge"
    assert [column["Description"] for column in metadata["Columns"]] == ["", "", "Net"]


def test_activating_again_makes_no_new_version(spile, source):
    source.fill(1)
    spile.configure(source, t={})
    for command in ("activate", "activate", "run", "activate"):
        spile.run(command)
    names = sorted(path.name for path in spile.container().path.iterdir())
    assert names == ["_spile", "data", "t_0000000001.json", "t_table_v1.json"]


def test_key_names_the_key_columns(spile, source):
    source.fill(1)
    spile.configure(source, t={"key": ["AMOUNT", "label"]})
    spile.run("activate")
    assert [c["Key"] for c in spile.container().metadata()["Columns"]] == [False, True, True]


def test_the_request_file_has_every_attribute(spile, source):
    source.fill(2)
    spile.configure(source, orders={"table": "t", "target_table": "sales"})
    spile.run("run", "--job-name=nightly", "--job-id=0042", env={"TZ": "Asia/Tokyo"})
    path = spile.lake / "sales"
    document = json.loads((path / "sales_0000000001.json").read_text())
    assert list(document) == ["GlueRequest"]
    request = document["GlueRequest"]
    start, finish = (datetime.fromisoformat(request.pop(k)) for k in ("StartTime", "FinishTime"))
    assert start <= finish
    assert start.utcoffset() == finish.utcoffset() == timedelta(0)
    data, name = b"id,amount,label\n1,7,row 1\n2,14,row 2\n", "data/sales_0000000001_00001.csv"
    assert (path / name).read_bytes() == data
    assert request == {
        "Request": "0000000001",
        "Status": "S",
        "GlueTable": "sales",
        "ContainerPath": str(path),
        "Extractor": "orders",
        "UserName": pwd.getpwuid(os.geteuid()).pw_name,
        "JobName": "nightly",
        "JobCount": "0042",
        "LinesRead": 2,
        "LinesTransferred": 2,
        "LinesRejected": 0,
        "DeltaType": "FULL",
        "LoadType": "F",
        "Truncate": False,
        "SchemaVersion": 1,
        "Position": None,
        "ChangedValues": {},
        "Files": [{"Path": name, "Rows": 2, "Bytes": len(data), "Crc32": crc32(data)}],
        "RejectFiles": [],
        "SupersededFiles": [],
        "Error": None,
        "Hint": None,
    }


def test_each_run_gets_a_job_id_of_its_own(spile, sqlite):
    sqlite.fill(1)
    spile.copy(sqlite)
    first, second = spile.copy(sqlite).requests()
    assert first["JobName"] == "spile copy"
    assert first["JobCount"] != second["JobCount"]
    assert first["FinishTime"] <= second["StartTime"]


def test_a_table_that_vanished_is_on_record_as_an_error(spile, source):
    source.fill(1)
    spile.configure(source, t={})
    spile.run("run")
    source.execute("drop table t")
    spile.run("run", status=1)
    request = spile.container().last_request()
    assert (request["Status"], request["Files"], request["LinesTransferred"]) == ("E", [], 0)
    assert "no table or view 't'" in request["Error"]
