"""Where a fork may be sent, and with which credentials.

A journal may be anyone's, so its address is never trusted: the URL is built from the user's own settings,
and the recorded one only has to agree with it.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from agentlog.replay.fork import logins
from agentlog.replay.fork.fork_request import Call, ForkError
from agentlog.values import redact_text
from agentlog.wire.api import Service
from agentlog.wire.providers import is_own

DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, slots=True)
class Destination:
    url: str
    headers: Mapping[str, str] = field(repr=False)


def destination(call: Call, environ: Mapping[str, str]) -> Destination:
    # Env files and Windows shells leave spaces and quotes in a value.
    given = {name: text for name, value in environ.items() if (text := value.strip().strip("\"'"))}
    if call.url is None:
        return _of_reported(call, given)
    recorded, query = _normal(call.url, "the recorded address"), urlsplit(call.url).query
    services = _likeliest_first(call, recorded)
    for service in services:
        for variable, base in _bases(service, given, recorded):
            own = _normal(base, variable)
            for spelling in (own, redact_text(own)):
                if recorded.startswith(spelling) and re.fullmatch(service.routes, recorded[len(spelling) :]):
                    url = own + recorded[len(spelling) :] + _query(service, query)
                    headers = _headers(service, base, given)
                    return Destination(url, headers or logins.headers_for(service, url, call.content))
    service = services[0]
    base = re.sub(f"{service.routes}$", "", recorded)
    raise ForkError(
        f"the call went to {base}, which your settings do not name, so no key is sent there;"
        f" if you trust that address, set {service.bases[0]} to it"
    )


def _likeliest_first(call: Call, recorded: str) -> list[Service]:
    def rank(service: Service) -> tuple[bool, bool]:
        is_signalled = bool(service.sign and re.search(service.sign, call.url or ""))
        return not is_signalled, not (service.default and recorded.startswith(service.default))

    return sorted(call.form.services, key=rank)


def _query(service: Service, recorded: str) -> str:
    kept = "&".join(each for each in recorded.split("&") if each.partition("=")[0] != service.key_in_query)
    if "<redacted:" in kept:
        raise ForkError("the query of the recorded address was redacted; use --continue")
    return f"?{kept}" if kept else ""


def _of_reported(call: Call, given: Mapping[str, str]) -> Destination:
    usual, *others = (each for each in call.form.services if each.route)
    provider = (call.provider or "").lower()
    named = (each for each in others if each.provider and provider.startswith(each.provider))
    service = next((each for each in named if each.bases[0] in given), usual)
    variable, base = _bases(service, given, "")[0]
    # Another provider's prompt must not go to the format's own merely because nothing is set.
    if call.form.is_common and variable not in given and not is_own(call.form, provider, call.model):
        raise ForkError(
            f"no address was recorded for {call.provider or call.model};"
            f" set {variable} to one that serves it as {call.form.name}"
        )
    return Destination(_normal(base, variable) + service.route, _headers(service, base, given))


def _bases(service: Service, given: Mapping[str, str], recorded: str) -> list[tuple[str, str]]:
    named = [
        (variable, _with_scheme(service, given[variable])) for variable in service.bases if variable in given
    ]
    providers = re.match(f"({service.own_addresses})/", recorded) if service.own_addresses else None
    default = providers[1] if providers else service.default
    return named or ([(service.bases[0], default)] if default else [])


def _with_scheme(service: Service, address: str) -> str:
    if "://" in address or not service.default_port:
        return address
    return f"http://{address}" + ("" if ":" in address else f":{service.default_port}")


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
    if key is None and (service.is_keyless or service.login):
        return {}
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
