from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import text

from crowdvoice.readers.databases import connected
from tests import servers

NUMBERS = count()


@pytest.fixture(scope="session")
def postgres_port():
    with servers.postgres() as port:
        yield port


@pytest.fixture
def postgres(postgres_port, monkeypatch):
    """The address of an empty database."""
    monkeypatch.setenv("SHOP_PASSWORD", servers.PASSWORD)
    server, name = (
        f"postgresql://owner:${{SHOP_PASSWORD}}@127.0.0.1:{postgres_port}",
        f"shop{next(NUMBERS)}",
    )
    with connected(f"{server}/postgres", Path()) as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT").execute(
            text(f"CREATE DATABASE {name}")
        )
    return f"{server}/{name}"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/shop.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres")
    )


@pytest.fixture(scope="session")
def object_store():
    with servers.object_store() as variables:
        yield variables


@pytest.fixture
def bucket(object_store, monkeypatch):
    """The address of a folder that does not exist yet."""
    for name, value in object_store.items():
        monkeypatch.setenv(name, value)
    return f"s3://shop/{next(NUMBERS)}"
