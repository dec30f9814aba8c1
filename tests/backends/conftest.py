import pytest

from tests.backends import servers


@pytest.fixture(scope="module")
def browser():
    from tests.backends.browsers import chromium

    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def phoenix(tmp_path_factory):
    with servers.phoenix(tmp_path_factory.mktemp("phoenix")) as server:
        yield server


@pytest.fixture(scope="session")
def jaeger(tmp_path_factory):
    server = servers.Jaeger(tmp_path_factory.mktemp("jaeger"))
    with server.running():
        yield server


@pytest.fixture(scope="session")
def collector(tmp_path_factory, jaeger, phoenix):
    server = servers.Collector(tmp_path_factory.mktemp("collector"), jaeger, phoenix.url)
    with server.running():
        yield server
