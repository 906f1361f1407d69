"""Reaching PostgreSQL: libpq's variables and files, TLS, and settings that work against us."""

import subprocess
from contextlib import closing

import pytest

from tests.support.databases import PostgresDatabase, numbered
from tools import ENVS
from tools.postgres import Postgres

HOSTILE = {
    "datestyle": "German, DMY",
    "intervalstyle": "sql_standard",
    "timezone": "Asia/Kathmandu",
    "bytea_output": "escape",
    "extra_float_digits": "-10",
    "client_encoding": "LATIN1",
    "standard_conforming_strings": "off",
    "default_transaction_isolation": "serializable",
    "idle_in_transaction_session_timeout": "1",
    "quote_all_identifiers": "on",
    "array_nulls": "off",
}


@pytest.mark.parametrize("holder", ["role", "database"])
def test_settings_of_the_role_or_database_change_no_value(spile, postgres, holder):
    role = postgres.add_role()
    postgres.execute(f"""
        create table t as select date '2024-01-02' d, timestamptz '2024-01-02 03:04:05+00' s,
            0.1::float8 + 0.2 f, '\\x00ff'::bytea b, interval '1 day 2 hours' i, text '€' e,
            array[date '2024-01-02'] a, 'pg_class'::regclass r;
        grant select on t to {role}""")
    expected = spile.copy(postgres, target_table="plain").text()
    name = role if holder == "role" else postgres.name
    for setting, value in HOSTILE.items():
        postgres.execute(f"alter {holder} {name} set {setting} = '{value}'")
    spile.run("copy", postgres.url_for(role), "t", "lake")
    assert "0.30000000000000004,00ff,1 day 02:00:00,€,{2024-01-02}" in expected
    assert spile.container().text() == expected


def test_a_statement_timeout_does_not_cut_a_load_short(spile, postgres):
    postgres.execute(f"""
        create view t as select 1 id from pg_sleep(0.6);
        alter database {postgres.name} set statement_timeout = 500""")
    assert spile.copy(postgres).rows() == [(1,)]


@pytest.mark.parametrize(("encoding", "text"), [("LATIN1", "Größe"), ("EUC_JP", "表ソ")])
def test_a_database_in_another_encoding_arrives_as_utf8(spile, postgres_server, encoding, text):
    options = f"template template0 encoding '{encoding}'"
    with closing(PostgresDatabase(postgres_server, options)) as database:
        database.execute(f'create table "{text}" as select text \'{text}\' "{text}"')
        assert spile.copy(database, text).text() == f"{text}\n{text}\n"


def test_bytes_of_no_known_encoding_never_pass_as_text(spile, postgres_server):
    options = "template template0 encoding 'SQL_ASCII'"
    with closing(PostgresDatabase(postgres_server, options)) as database:
        database.execute("create table t as select convert_from('\\xff', 'SQL_ASCII') x")
        assert "0xff" in spile.copy_fails(database)
        assert spile.container().data_files() == []


@pytest.fixture
def reader(postgres):
    postgres.fill(3)
    role = postgres.add_role()
    postgres.execute(f"grant select on t to {role}")
    return role


def test_pg_variables_complete_the_url(spile, postgres, reader):
    spile.env |= {
        "PGHOST": postgres.host,
        "PGPORT": str(postgres.port),
        "PGDATABASE": postgres.name,
        "PGUSER": reader,
        "PGPASSWORD": "open-sesame",
    }
    spile.run("copy", "postgresql://", "t", "lake")
    assert spile.container().rows() == numbered(3)


@pytest.mark.parametrize("name", [".pgpass", "elsewhere"])
def test_the_password_file_is_used(spile, postgres, reader, name):
    path = spile.folder / name
    path.touch(0o600)
    path.write_text(f"{postgres.host}:{postgres.port}:*:{reader}:open-sesame\n")
    env = {} if name == ".pgpass" else {"PGPASSFILE": str(path)}
    spile.run("copy", postgres.url_for(reader, None), "t", "lake", env=env)
    assert spile.container().rows() == numbered(3)


def test_a_wrong_password_is_not_temporary(spile, postgres, reader):
    result = spile.run("copy", postgres.url_for(reader, "wrong"), "t", "lake", status=1)
    assert "password authentication failed" in result.stderr
    assert not spile.lake.exists()


def test_a_server_that_is_down_is_temporary(spile, closed_port):
    url = f"postgresql://me@127.0.0.1:{closed_port}/db"
    assert str(closed_port) in spile.run("copy", url, "t", "lake", status=75).stderr
    assert not spile.lake.exists()


def make_certificate(folder, name):
    key, certificate = folder / f"{name}.key", folder / f"{name}.crt"
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(
        [ENVS / "test/bin/openssl", *command.split(), *names], check=True, capture_output=True
    )
    return {"server.key": key.read_bytes(), "server.crt": certificate.read_bytes()}


def test_verify_full_accepts_only_the_trusted_certificate_and_name(spile, tmp_path):
    files = make_certificate(tmp_path, "trusted")
    make_certificate(tmp_path, "other")
    with (
        Postgres({"ssl": "on", "fsync": "off"}, files=files) as server,
        closing(PostgresDatabase(server.url)) as database,
    ):
        database.fill(50_000)
        url = f"{database.url}?sslmode=verify-full&sslrootcert={tmp_path}"
        spile.run("copy", f"{url}/trusted.crt", "t", "lake")
        spile.container().assert_numbered(50_000)
        result = spile.run("copy", f"{url}/other.crt", "t", "lake", status=1)
        assert "certificate verify failed" in result.stderr
        misnamed = f"{url}/trusted.crt&host=localhost&hostaddr=127.0.0.1"
        assert "does not match" in spile.run("copy", misnamed, "t", "lake", status=1).stderr


def test_required_tls_never_falls_back_to_plain_text(spile, postgres):
    postgres.fill(1)
    spile.env["PGSSLMODE"] = "require"
    assert "SSL" in spile.copy_fails(postgres)
