import pytest

from tests.backends import servers


@pytest.fixture(scope="session")
def phoenix(tmp_path_factory):
    with servers.phoenix(tmp_path_factory.mktemp("phoenix")) as server:
        yield server
