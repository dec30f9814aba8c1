import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests import programs
from tests.in_process import recording_in_process
from tests.model_server import ModelServer
from tests.otlp_receiver import receiving
from tests.programs import WITH_SDKS, Project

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
os.environ["OTEL_PYTHON_DISABLED_INSTRUMENTATIONS"] = "anthropic,httpx,httpx2,openai"
# No test speaks TLS, and each of hundreds of clients would load all the world's certificates.
os.environ.pop("SSL_CERT_FILE", None)
os.environ["SSL_CERT_DIR"] = os.devnull

# Every test in these is `slow`. Elsewhere, a test carries the marker itself.
SLOW_PATHS = (
    "tests/backends/",
    "tests/capture/test_callers.py",
    "tests/capture/test_children.py",
    "tests/capture/test_foreign.py",
    "tests/capture/test_grpc_export.py",
    "tests/capture/test_outages.py",
    "tests/capture/test_startup.py",
    "tests/capture/test_storms.py",
    "tests/dashboard/test_action_routes.py",
    "tests/dashboard/test_http_server.py",
    "tests/demo/",
    "tests/instrumentors/frameworks/",
    "tests/instrumentors/clients/test_parity.py",
    "tests/instrumentors/test_any_pytest.py",
    "tests/instrumentors/test_pytest_plugin.py",
    "tests/instrumentors/test_runtime.py",
    "tests/instrumentors/test_tool_patterns.py",
    "tests/instrumentors/test_web.py",
    "tests/journal/test_kills.py",
    "tests/journal/test_retention.py",
    "tests/manual/",
    "tests/mcp/",
    "tests/privacy/test_export.py",
    "tests/privacy/test_planted.py",
    "tests/replay/effects/",
    "tests/replay/fix/test_model_patch.py",
    "tests/replay/fix/test_verifier.py",
    "tests/replay/fork/test_continuation.py",
    "tests/replay/fork/test_resend.py",
    "tests/replay/test_formats.py",
    "tests/replay/test_model_answers.py",
    "tests/replay/test_regression.py",
    "tests/replay/test_runner.py",
    "tests/replay/test_tool_answers.py",
    "tests/safety/",
    "tests/supervisor/",
    "tests/test_examples.py",
    "tests/test_pages.py",
    "tests/trace_import/test_import.py",
    "tests/trace_import/test_pull.py",
    "tests/views/test_bugs.py",
)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "slow: starts fresh interpreters; runs with --slow, or when given by path"
    )


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW_PATHS):
        item.add_marker("slow")


def pytest_collection_modifyitems(config, items):
    slow, quick = [], []
    for item in items:
        (slow if item.get_closest_marker("slow") else quick).append(item)
    if config.getoption("slow") or config.getoption("file_or_dir"):
        items[:] = slow + quick  # So that no worker is left alone with a long file at the end.
    else:
        config.hook.pytest_deselected(items=slow)
        items[:] = quick


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    programs.starts_fresh = item.get_closest_marker("slow") is not None


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def preloaded():
    return WITH_SDKS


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
