"""What is patched in the HTTP clients and in the SDKs above them."""

from __future__ import annotations

import sys
from collections.abc import Callable

from agentlog_instrumentors.integration import Diagnosis, Integration, diagnose_unimported, installed_as
from agentlog_instrumentors.patches import Patches

_HTTPX = ("httpx2", "httpx")
_GROUP, _ASYNC_GROUP = "exchanges:grouped", "exchanges:async_grouped"


def _patches(module: str, wrappers: dict[str, str], then: Callable[[], None] = lambda: None) -> Patches:
    named = {target: f"{__package__}.{wrapper}" for target, wrapper in wrappers.items()}
    return Patches(module, named, then)


# Never `Client.send`: openai notices a wrapper there and retries differently.
_TAPS = [
    _patches(
        f"{library}._client",
        {
            "Client._send_single_request": "httpx_client:send",
            "AsyncClient._send_single_request": "httpx_client:async_send",
        },
    )
    for library in _HTTPX
]
_CLIENTS = {
    **{
        f"{library}._client": {
            "Client._send_handling_auth": "httpx_client:request",
            "AsyncClient._send_handling_auth": "httpx_client:async_request",
        }
        for library in _HTTPX
    },
    "requests.sessions": {"Session.send": "urllib3_client:session_send"},
    "urllib3.connectionpool": {
        "HTTPConnectionPool.urlopen": "urllib3_client:urlopen",
        "HTTPConnectionPool._make_request": "urllib3_client:make_request",
        "HTTPSConnectionPool._prepare_proxy": "urllib3_client:prepare_proxy",
    },
    "urllib.request": {
        "OpenerDirector.open": "urllib_client:open_url",
        "AbstractHTTPHandler.do_open": "urllib_client:do_open",
    },
    "aiohttp.client": {"ClientSession._request": "aiohttp_client:request"},
    "websockets.sync.client": {"reconnect.__init__|connect": "websocket_client:connect"},
    "websockets.asyncio.client": {"connect.__init__": "websocket_client:connect"},
}
# Libraries that retry by themselves, or have a client of their own. Each takes seconds to import.
_ABOVE_CLIENTS = {
    "botocore": {"botocore.client": {"BaseClient._make_api_call": "exchanges:grouped_for_aws"}},
    "cohere": {
        "cohere.core.http_client": {"HttpClient.request": _GROUP, "AsyncHttpClient.request": _ASYNC_GROUP}
    },
    "dspy": {
        "dspy.clients.execution": {"execute": "dspy_client:execute", "aexecute": "dspy_client:async_execute"},
        "dspy.predict.react": {"format_error_for_lm|_fmt_exc": "dspy_client:tell_the_model"},
        "dspy._vendor.lm15.transports._sync": {"StdlibTransport.stream": "dspy_client:stream"},
        "dspy._vendor.lm15.transports._async": {
            "StdlibAsyncTransport._do_stream": "dspy_client:async_stream"
        },
    },
    "google-genai": {
        "google.genai._api_client": {
            "BaseApiClient._request": _GROUP,
            "BaseApiClient._async_request": _ASYNC_GROUP,
        }
    },
    "groq": {"groq._base_client": {"SyncAPIClient.request": _GROUP, "AsyncAPIClient.request": _ASYNC_GROUP}},
    "mistralai": {
        module: {"BaseSDK.do_request": _GROUP, "BaseSDK.do_request_async": _ASYNC_GROUP}
        for module in ("mistralai.client.basesdk", "mistralai.basesdk")
    },
}

tapped_for: set[str] = set()
"""The packages whose integrations need the inner hook of httpx."""


def tap(package: str) -> None:
    tapped_for.add(package)
    for patches in _TAPS:
        patches.attach()


def _untap(package: str) -> None:
    tapped_for.discard(package)
    if not tapped_for:
        for patches in _TAPS:
            patches.detach()


class HttpClients(Integration):
    def __init__(self) -> None:
        self._clients = [_patches(module, wrappers) for module, wrappers in _CLIENTS.items()]
        self._above = [_patches(*row) for rows in _ABOVE_CLIENTS.values() for row in rows.items()]

    def diagnose(self) -> Diagnosis:
        found = filter(None, (patches.diagnose() for patches in (*self._clients, *_TAPS)))
        above = filter(None, map(installed_as, _ABOVE_CLIENTS))
        return [*dict.fromkeys(found), *((name, "patched when imported") for name in above)]

    def _attach(self) -> None:
        tap("http")
        for patches in (*self._clients, *self._above):
            patches.attach()

    def _detach(self) -> None:
        _untap("http")
        for patches in (*self._clients, *self._above):
            patches.detach()


_TRACING = {"anthropic": {"trace_headers": f"{__package__}.anthropic_headers:trace_headers"}}


class Sdk(Integration):
    """For openai and anthropic, which share their seam."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._patches = Patches(
            f"{package}._base_client",
            {
                "SyncAPIClient.request": f"{__package__}.sdk_requests:request",
                "AsyncAPIClient.request": f"{__package__}.sdk_requests:async_request",
            },
        )
        self._tracing = Patches(f"{package}._tracing", _TRACING.get(package, {}))

    def diagnose(self) -> Diagnosis:
        return [self._patches.diagnose() or (self._package, "not installed")]

    def _attach(self) -> None:
        tap(self._package)
        self._patches.attach()
        self._tracing.attach()

    def _detach(self) -> None:
        self._patches.detach()
        self._tracing.detach()
        _untap(self._package)


_CALL, _ASYNC_CALL = "litellm_requests:call", "litellm_requests:async_call"
_LITELLM = {
    "litellm.llms.custom_httpx.http_handler": {
        "HTTPHandler.post": "litellm_requests:post",
        "AsyncHTTPHandler.post": "litellm_requests:async_post",
    },
    # What retries. Newer versions export a dispatcher that stands before each of these functions.
    **{
        f"litellm.{module}": {"completion": _CALL, "acompletion": _ASYNC_CALL}
        for module in ("main", "chat_completions.dispatch")
    },
    **{
        f"litellm.responses.{module}": {"responses": _CALL, "aresponses": _ASYNC_CALL}
        for module in ("main", "dispatch")
    },
    "litellm.router_rust.core": {"RustCore._call_sync": _CALL, "RustCore._drive": _ASYNC_CALL},
}


def _export_again() -> None:
    """Where LiteLLM was imported first, its package has the functions from before they were wrapped."""
    exported = getattr(sys.modules.get("litellm"), "__dict__", {})
    for module, names in _LITELLM.items():
        for name in exported.keys() & names:
            wrapped = getattr(sys.modules.get(module), name, None)
            if getattr(wrapped, "__wrapped__", None) is exported[name]:
                exported[name] = wrapped


class LiteLlm(Integration):
    def __init__(self) -> None:
        self._patches = [_patches(module, wrappers, _export_again) for module, wrappers in _LITELLM.items()]

    def diagnose(self) -> Diagnosis:
        return diagnose_unimported("litellm")

    def _attach(self) -> None:
        tap("litellm")
        for patches in self._patches:
            patches.attach()

    def _detach(self) -> None:
        for patches in self._patches:
            patches.detach()
        _untap("litellm")
