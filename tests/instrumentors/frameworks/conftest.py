import pytest

from tests.instrumentors.frameworks import running


@pytest.fixture(scope="module")
def ran(request, tmp_path_factory):
    """One run of the module's PROGRAM."""
    return running.run(tmp_path_factory.mktemp("framework"), request.module.PROGRAM)
