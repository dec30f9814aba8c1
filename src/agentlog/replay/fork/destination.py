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

from agentlog.capture.models import aws_signing
from agentlog.replay.fork.fork_request import Call, ForkError
from agentlog.values import redact_text
from agentlog.wire.api import Service
from agentlog.wire.formats import written_for

DEFAULT_PORTS = {"http": 80, "https": 443}
NEED_THE_PROGRAM = ("gcp.vertex_ai",)

_OPENAI_MODEL = re.compile(r"(ft:)?(gpt-|chatgpt-|o\d)")
_AWS_REGION = re.compile(r"\.([\w-]+)\.amazonaws\.com/")


@dataclass(frozen=True, slots=True)
class Destination:
    url: str
    headers: Mapping[str, str] = field(repr=False)


def destination(call: Call, environ: Mapping[str, str]) -> Destination:
    # Env files and Windows shells leave spaces and quotes in a value.
    given = {name: text for name, value in environ.items() if (text := value.strip().strip("\"'"))}
    if call.url is None:
        return _of_reported(call, given)
    if call.provider in NEED_THE_PROGRAM:
        raise ForkError(f"a call to {call.provider} needs the program's own client; fork it with --continue")
    recorded, query = _normal(call.url, "the recorded address"), urlsplit(call.url).query
    services = _likeliest_first(call, recorded)
    for service in services:
        for variable, base in _bases(service, given, recorded):
            own = _normal(base, variable)
            for spelling in (own, redact_text(own)):
                if recorded.startswith(spelling) and re.fullmatch(service.routes, recorded[len(spelling) :]):
                    url = own + recorded[len(spelling) :] + _query(service, query)
                    return Destination(url, _headers(service, base, given) or _signed(service, url, call))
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
    provider = (call.provider or "").lower()
    usual, *others = (each for each in call.form.services if each.route)
    is_azure = provider.startswith("azure") and others and others[0].bases[0] in given
    service = others[0] if is_azure else usual
    variable, base = _bases(service, given, "")[0]
    is_openais = provider.startswith("openai") if provider else _OPENAI_MODEL.match(call.model)
    # Another provider's prompt must not go to OpenAI merely because nothing is set.
    if call.form is written_for("openai", "") and variable not in given and not is_openais:
        raise ForkError(
            f"no address was recorded for {call.provider or call.model};"
            f" set {variable} to one that serves it by Chat Completions"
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
    if key is None and (service.is_keyless or service.is_signed_by_aws):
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


def _signed(service: Service, url: str, call: Call) -> dict[str, str]:
    if not service.is_signed_by_aws:
        return {}
    otherwise = f"set {next(iter(service.keys))}, or fork with --continue"
    try:
        session = aws_signing.session()
        credentials, in_host = session.get_credentials(), _AWS_REGION.search(url)
        region = in_host[1] if in_host else session.get_config_variable("region") or "us-east-1"
        if credentials is not None:
            return aws_signing.signed(url, {}, call.content, credentials, region)
    except ImportError:
        raise ForkError(f"signing a call to Bedrock needs botocore; install it, {otherwise}") from None
    except Exception as error:  # Each source of credentials has errors of its own.
        raise ForkError(
            f"your AWS credentials cannot be used ({redact_text(str(error))}); {otherwise}"
        ) from None
    raise ForkError(f"no AWS credentials were found; {otherwise}")
