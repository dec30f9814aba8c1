"""Signs a request for Bedrock with botocore, which whoever calls Bedrock has installed."""

from __future__ import annotations

import importlib
import re
from collections.abc import Mapping
from typing import Any

_SCOPE = re.compile(r"Credential=([^/]+)/\d+/([^/]+)/([^/]+)/aws4_request, ?SignedHeaders=([^,]+)")
_OF_SIGNATURE = ("authorization", "x-amz-date", "x-amz-security-token")


def session() -> Any:
    """Raises ImportError without botocore."""
    return importlib.import_module("botocore.session").get_session()


def signed(
    url: str, headers: Mapping[str, str], body: bytes, credentials: Any, region: str, service: str = "bedrock"
) -> dict[str, str]:
    """The headers to add, by lower-case name."""
    request = importlib.import_module("botocore.awsrequest").AWSRequest("POST", url, dict(headers), body)
    signer = importlib.import_module("botocore.auth").SigV4Auth
    signer(credentials.get_frozen_credentials(), service, region).add_auth(request)
    return {name.lower(): value for name, value in request.headers.items() if name.lower() in _OF_SIGNATURE}


def signed_again(url: str, headers: Mapping[str, str], body: bytes, credentials: Any) -> dict[str, str]:
    """For a new body. Empty if the request was not signed, or by whom is not known."""
    if not (scope := _SCOPE.search(headers.get("authorization", ""))):
        return {}
    key, region, service, names = scope.groups()
    try:
        credentials = credentials or session().get_credentials()
    except ImportError:
        return {}
    if credentials is None or credentials.access_key != key:
        return {}
    covered = {**headers, "content-length": str(len(body))}
    kept = {name: covered[name] for name in names.split(";") if name in covered and name not in _OF_SIGNATURE}
    return signed(url, kept, body, credentials, region, service)
