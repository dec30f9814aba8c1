"""Where a fork may be sent, and with which credentials. Pure.

A journal may be anyone's, so its address is never trusted: the URL is built from the user's own settings,
and the recorded one only has to agree with it.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from agentlog.replay.fork.fork_request import Call, ForkError
from agentlog.values import redact_text
from agentlog.wire.formats import MESSAGES

DEFAULT_PORTS = {"http": 80, "https": 443}
SIGNED_PROVIDERS = ("aws.bedrock", "gcp.vertex_ai")

_OPENAI_ROUTE = r"/(chat/completions|responses(/compact)?)"
_OPENAI_MODEL = re.compile(r"(ft:)?(gpt-|chatgpt-|o\d)")


@dataclass(frozen=True, slots=True)
class Service:
    bases: tuple[str, ...]
    """The variables that name its address."""
    default: str | None
    routes: str
    """What may follow the address, as a pattern."""
    route: str
    """For a call with no recorded address."""
    keys: Mapping[str, tuple[str, str]]
    """A variable, and the header and prefix that carry it. The first that is set counts."""
    headers: Mapping[str, str] = field(default_factory=dict)
    optional_headers: Mapping[str, str] = field(default_factory=dict)
    """By variable."""


OPENAI = Service(
    ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "https://api.openai.com/v1",
    _OPENAI_ROUTE,
    "/chat/completions",
    {"OPENAI_API_KEY": ("authorization", "Bearer ")},
    optional_headers={"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"},
)
AZURE = Service(
    ("AZURE_OPENAI_ENDPOINT",),
    None,
    r"/openai(/v1|/deployments/\w[\w.-]*)?" + _OPENAI_ROUTE,
    "/openai/v1/chat/completions",
    {"AZURE_OPENAI_AD_TOKEN": ("authorization", "Bearer "), "AZURE_OPENAI_API_KEY": ("api-key", "")},
)
ANTHROPIC = Service(
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"),
    "https://api.anthropic.com",
    "/v1/messages",
    "/v1/messages",
    {"ANTHROPIC_API_KEY": ("x-api-key", ""), "ANTHROPIC_AUTH_TOKEN": ("authorization", "Bearer ")},
    headers={"anthropic-version": "2023-06-01"},
)


@dataclass(frozen=True, slots=True)
class Destination:
    url: str
    headers: Mapping[str, str] = field(repr=False)


def destination(call: Call, environ: Mapping[str, str]) -> Destination:
    # Env files and Windows shells leave spaces and quotes in a value.
    given = {name: text for name, value in environ.items() if (text := value.strip().strip("\"'"))}
    if call.url is None:
        return _of_reported(call, given)
    if call.provider in SIGNED_PROVIDERS:
        raise ForkError(f"a call to {call.provider} needs the program's own client; fork it with --continue")
    recorded, query = _normal(call.url, "the recorded address"), urlsplit(call.url).query
    is_azure = "/openai/deployments/" in recorded or "api-version=" in query
    services = (ANTHROPIC,) if call.form is MESSAGES else (AZURE, OPENAI) if is_azure else (OPENAI, AZURE)
    for service in services:
        for variable, base in _bases(service, given):
            own = _normal(base, variable)
            for spelling in (own, redact_text(own)):
                if recorded.startswith(spelling) and re.fullmatch(service.routes, recorded[len(spelling) :]):
                    if "<redacted:" in query:
                        raise ForkError("the query of the recorded address was redacted; use --continue")
                    url = own + recorded[len(spelling) :] + (f"?{query}" if query else "")
                    return Destination(url, _headers(service, base, given))
    service = services[0]
    base = re.sub(f"{service.routes}$", "", recorded)
    raise ForkError(
        f"the call went to {base}, which your settings do not name, so no key is sent there;"
        f" if you trust that address, set {service.bases[0]} to it"
    )


def _of_reported(call: Call, given: Mapping[str, str]) -> Destination:
    provider = (call.provider or "").lower()
    is_azure = provider.startswith("azure") and AZURE.bases[0] in given
    service = ANTHROPIC if call.form is MESSAGES else AZURE if is_azure else OPENAI
    variable, base = _bases(service, given)[0]
    is_openais = provider.startswith("openai") if provider else _OPENAI_MODEL.match(call.model)
    # Another provider's prompt must not go to OpenAI merely because nothing is set.
    if service is OPENAI and variable not in given and not is_openais:
        raise ForkError(
            f"no address was recorded for {call.provider or call.model};"
            f" set {variable} to one that serves it by Chat Completions"
        )
    return Destination(_normal(base, variable) + service.route, _headers(service, base, given))


def _bases(service: Service, given: Mapping[str, str]) -> list[tuple[str, str]]:
    named = [(variable, given[variable]) for variable in service.bases if variable in given]
    return named or ([(service.bases[0], service.default)] if service.default else [])


def _normal(url: str, what: str) -> str:
    """With no login, default port, query or closing slash."""
    try:
        split = urlsplit(url)
        if split.scheme not in DEFAULT_PORTS or not split.hostname:
            raise ValueError
        port = "" if split.port in (None, DEFAULT_PORTS[split.scheme]) else f":{split.port}"
    except ValueError:
        raise ForkError(f"{what} is not an http:// or https:// URL") from None
    host = f"[{split.hostname}]" if ":" in split.hostname else split.hostname
    return f"{split.scheme}://{host}{port}{split.path.rstrip('/')}"


def _headers(service: Service, base: str, given: Mapping[str, str]) -> dict[str, str]:
    key = next((variable for variable in service.keys if variable in given), None)
    if key is None:
        raise ForkError(f"set {' or '.join(service.keys)} (to any text, for a server that takes no key)")
    carriers = {key: service.keys[key]}
    carriers |= {name: (header, "") for name, header in service.optional_headers.items() if name in given}
    headers = dict(service.headers)
    for variable, (header, prefix) in carriers.items():
        if not (given[variable].isascii() and given[variable].isprintable()):
            raise ForkError(f"{variable} holds a character that cannot be sent in a header")
        headers[header] = prefix + given[variable]
    if (split := urlsplit(base)).username:
        login = unquote(f"{split.username}:{split.password or ''}")
        headers["authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
    return headers
