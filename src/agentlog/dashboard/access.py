"""Authentication, and the security headers that limit what a browser may do with a response."""

from __future__ import annotations

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentlog.dashboard.route_results import Refusal

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}

# Any port, since a tunnel may give it another.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HOLDS_NO_DATA = re.compile(r"/|/openapi\.json|/favicon\.ico|/page/[\w.-]+")


class Guards:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        await (refusal.response() if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> Refusal | None:
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return Refusal(403, "the Host header must name 127.0.0.1 or localhost")
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
            return Refusal(403, "the Origin header names another site")
        if _HOLDS_NO_DATA.fullmatch(path):
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), self._token):
            return None
        cause = "the token is wrong" if given else "no token was given"
        hint = 'send "Authorization: Bearer TOKEN" with the one printed at start'
        return Refusal(401, f"{cause}; {hint}", {"WWW-Authenticate": "Bearer"})
