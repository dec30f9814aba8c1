"""The headers for a cloud that takes no plain key. Its own library finds the user's credentials."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable

from agentlog.capture.models import aws_signing
from agentlog.replay.fork.fork_request import ForkError
from agentlog.values import redact_text
from agentlog.wire.api import Service

_AWS_REGION = re.compile(r"\.([\w-]+)\.amazonaws\.com/")
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


def _aws(url: str, body: bytes) -> dict[str, str]:
    session = aws_signing.session()
    credentials, in_host = session.get_credentials(), _AWS_REGION.search(url)
    region = in_host[1] if in_host else session.get_config_variable("region") or "us-east-1"
    return {} if credentials is None else aws_signing.signed(url, {}, body, credentials, region)


def _google(url: str, body: bytes) -> dict[str, str]:
    credentials, _ = importlib.import_module("google.auth").default([_GOOGLE_SCOPE])
    credentials.refresh(importlib.import_module("google.auth.transport.requests").Request())
    billed = {"x-goog-user-project": credentials.quota_project_id} if credentials.quota_project_id else {}
    return {"authorization": f"Bearer {credentials.token}", **billed}


# By `Service.login`: the package that it needs, and the headers for an address and a body.
_LOGINS: dict[str, tuple[str, Callable[[str, bytes], dict[str, str]]]] = {
    "AWS": ("botocore", _aws),
    "Google Cloud": ("google-auth[requests]", _google),
}


def headers_for(service: Service, url: str, body: bytes) -> dict[str, str]:
    if service.login is None:
        return {}
    package, log_in = _LOGINS[service.login]
    otherwise = f"set {next(iter(service.keys))}, or fork with --continue"
    try:
        headers = log_in(url, body)
    except ImportError:
        raise ForkError(f"a call to {service.login} needs {package}; install it, {otherwise}") from None
    except Exception as error:  # Each source of credentials has errors of its own.
        raise ForkError(
            f"your {service.login} credentials cannot be used ({redact_text(str(error))}); {otherwise}"
        ) from None
    if not headers:
        raise ForkError(f"no {service.login} credentials were found; {otherwise}")
    return headers
