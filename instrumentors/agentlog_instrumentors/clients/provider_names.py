"""Who serves a client's calls, from what the client shows of itself."""

from __future__ import annotations

import functools
from typing import Any
from urllib.parse import urlsplit

from agentlog.wire import providers
from agentlog.wire.routes import Found


def provider_of_request(found: Found, url: str, agent: str, named: str | None) -> str:
    """`named` is what the library above the HTTP client calls it."""
    return providers.of_request(found, urlsplit(url).hostname or "", agent, named)


def provider_of_sdk(client: Any) -> str:
    given = getattr(getattr(client, "_provider_runtime", None), "name", "")
    return _provider(client.__class__, given, client.base_url.host)


@functools.lru_cache(64)
def _provider(client: type, given: str, host: str) -> str:
    sdk = next(each for each in client.__mro__ if each.__name__ == "BaseClient").__module__.partition(".")[0]
    of_sdk = [each.__name__ for each in client.__mro__ if each.__module__.partition(".")[0] == sdk]
    return providers.of_client(" ".join((given, *of_sdk)).lower(), host) or sdk
