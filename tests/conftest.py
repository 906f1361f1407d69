import os
import socket
from contextlib import closing

import pytest

from tests.support.binary import Spile
from tests.support.databases import MANY, PostgresDatabase, SqliteDatabase


@pytest.fixture(scope="session")
def postgres_server():
    if "SPILE_TEST_POSTGRES" not in os.environ:
        pytest.fail("SPILE_TEST_POSTGRES is not set: run the tests with ./dev test")
    return os.environ["SPILE_TEST_POSTGRES"]


@pytest.fixture(scope="session")
def closed_port():
    """A loopback port that the tests own, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def spile(tmp_path, closed_port):
    folder = tmp_path / "home"
    folder.mkdir()
    with closing(Spile(folder, closed_port)) as runner:
        yield runner


@pytest.fixture
def postgres(postgres_server):
    with closing(PostgresDatabase(postgres_server)) as database:
        yield database


@pytest.fixture
def sqlite(tmp_path):
    with closing(SqliteDatabase(tmp_path / "source.db")) as database:
        yield database


@pytest.fixture(params=["postgres", "sqlite"])
def source(request):
    """An empty database of each kind."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def large_postgres(postgres_server):
    with closing(PostgresDatabase(postgres_server)) as database:
        database.fill(MANY)
        database.execute("vacuum analyze t")
        yield database


@pytest.fixture(scope="session")
def large_sqlite(tmp_path_factory):
    with closing(SqliteDatabase(tmp_path_factory.mktemp("large") / "source.db")) as database:
        database.fill(MANY)
        yield database


@pytest.fixture(params=["postgres", "sqlite"])
def large(request):
    """A database of each kind whose table `t` holds `numbered(MANY)`. Shared: do not change it."""
    return request.getfixturevalue(f"large_{request.param}")
