import pytest

from agentlog import settings
from agentlog.values.redaction import known


@pytest.fixture(autouse=True)
def forget_secrets(monkeypatch):
    monkeypatch.setattr(known, "secrets", known.KnownSecrets())


@pytest.fixture
def setting(monkeypatch):
    def change(name, value):
        monkeypatch.setenv(name, value)
        settings.current.cache_clear()

    yield change
    settings.current.cache_clear()
