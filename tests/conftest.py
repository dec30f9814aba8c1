import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.in_process import recording_in_process
from tests.model_server import ModelServer
from tests.otlp_receiver import receiving
from tests.preloaded import Preloaded
from tests.programs import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A run in the background inherits an ignored SIGINT, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

for name in [name for name in os.environ if name.startswith(("AGENTLOG", "OTEL_"))]:
    del os.environ[name]
os.environ["AGENTLOG_STRICT"] = "true"
# Other instrumentations are installed for the tests that turn them on, and must stay out of the rest.
os.environ["OTEL_PYTHON_DISABLED_INSTRUMENTATIONS"] = "httpx,httpx2,openai"
# No test speaks TLS, and each of hundreds of clients would load all the world's certificates.
os.environ.pop("SSL_CERT_FILE", None)
os.environ["SSL_CERT_DIR"] = os.devnull

SLOWEST = ("tests/privacy", "tests/instrumentors", "tests/test_pages", "tests/views", "tests/replay")


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOWEST))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def preloaded():
    with Preloaded() as process:
        yield process


@pytest.fixture
def otlp():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def recorded(tmp_path):
    with recording_in_process(tmp_path / ".agentlog") as run:
        yield run
