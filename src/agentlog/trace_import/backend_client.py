"""Asks one server for JSON, with the user's header, and words whatever goes wrong."""

from __future__ import annotations

import http.client
import re
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from agentlog.short_text import clip
from agentlog.trace_import.backend_address import HEADER_VARIABLE
from agentlog.trace_import.spans import LIMIT, MAX_BYTES, ImportRefused
from agentlog.values import learn_from, redact_text
from agentlog.wire.loose import Object, mapping, objects, parsed, string

SILENCE_SECONDS = 30

_NO_BACKEND = "does not answer as Jaeger or Phoenix; give the address of its UI"
_NAMED = re.compile(r"([\w-]+)\s*(?::|=(?=[^=]))\s*(.+)", re.ASCII)


class NotThere(ImportRefused):
    """The server has no such thing, or no such API."""


class _Redirects(urllib.request.HTTPRedirectHandler):
    def __init__(self, sign: Callable[[urllib.request.Request], None]) -> None:
        self._sign = sign

    def redirect_request(self, *given: Any) -> urllib.request.Request | None:
        request = super().redirect_request(*given)
        if request is None or request.type not in ("http", "https"):
            return None
        self._sign(request)
        return request


class Client:
    def __init__(self, base: str, header: str, on_reply: Callable[[int], object] = int) -> None:
        """`on_reply` is told how many bytes have come in all."""
        self.base = base
        self._header = _read_header(header)
        self._advice = f"check {HEADER_VARIABLE}" if self._header else f'set {HEADER_VARIABLE}="NAME: VALUE"'
        self._on_reply = on_reply
        self._received = 0
        self._opener = urllib.request.build_opener(_Redirects(self._sign))

    def get(self, *path: str, **query: object) -> Object:
        """Each of `path` is one segment, whatever it holds. The reply is an object that has "data"."""
        given = {name: value for name, value in query.items() if value is not None}
        url = "/".join((self.base, *(quote(each, safe="", errors="replace") for each in path)))
        try:
            request = urllib.request.Request(f"{url}?{urlencode(given, doseq=True, errors='replace')}")
            self._sign(request)
            with self._opener.open(request, timeout=SILENCE_SECONDS) as reply:
                body, answered = reply.read(MAX_BYTES - self._received + 1), reply.url
                is_cut = bool(reply.length)
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            words = self._quoted(getattr(cause, "strerror", None) or str(cause))
            raise ImportRefused(f"no answer from {self.base}: {words}") from None
        self._received += len(body)
        if self._received > MAX_BYTES:
            raise ImportRefused(f"{self.base} sent more than {LIMIT}; pull a trace or a child session")
        if is_cut:
            raise ImportRefused(f"{self.base} hung up in the middle of its answer")
        self._on_reply(self._received)
        if "data" not in (found := mapping(parsed(body))):
            if _origin(answered) != _origin(self.base):
                raise ImportRefused(f"{self._who(answered)} sent no traces; it may want a login")
            if urlsplit(answered).path != urlsplit(url).path:
                page = self._quoted(urlsplit(answered).path)
                raise NotThere(f"{self.base} redirects to {page}, which may want a login; {self._advice}")
            raise NotThere(f"{self.base} {_NO_BACKEND}")
        return found

    def _sign(self, request: urllib.request.Request) -> None:
        if self._header and _origin(request.full_url) == _origin(self.base):
            request.add_unredirected_header(*self._header)

    def _refusal(self, error: urllib.error.HTTPError) -> ImportRefused:
        who = self._who(error.url)
        if error.code in (401, 403):
            advice = self._advice if who == self.base else "the header goes only to the address that you give"
            return ImportRefused(f"{who} refused the login (HTTP {error.code}); {advice}")
        if error.code == 404:
            return NotThere(f"{self.base} {_NO_BACKEND}")
        try:
            body = mapping(parsed(error.read(10_000)))
        except (OSError, http.client.HTTPException):
            body = {}
        said = [
            string(body.get("detail")),
            *(string(each.get("msg")) for each in objects(body.get("errors"))),
        ]
        words = next((f": {self._quoted(text)}" for text in said if text), "")
        return ImportRefused(f"{who} answered HTTP {error.code}{words}")

    def _who(self, answered: str) -> str:
        if _origin(answered) == _origin(self.base):
            return self.base
        scheme, host, port = _origin(answered)
        return f"{self.base} redirects to {scheme}://{host}:{port}, which"

    def _quoted(self, text: str) -> str:
        """A server may say our header back to us."""
        for word in self._header[1].split()[-1:] if self._header else ():
            text = text.replace(word, "<redacted:known>")
        return clip(redact_text(text), 200)


def _read_header(given: str) -> tuple[str, str] | None:
    """ "NAME: VALUE" or "NAME=VALUE", or the value of Authorization alone."""
    text = given.strip().strip("\"'").strip()  # Env files and Windows shells leave spaces and quotes.
    if not text:
        return None
    if not (text.isascii() and text.isprintable()):
        raise ImportRefused(f"{HEADER_VARIABLE} holds a character that cannot be sent in a header")
    named = _NAMED.fullmatch(text)
    name, value = (named[1], named[2]) if named else ("Authorization", text)
    learn_from({"authorization": value})  # So that it is redacted, should a span hold it.
    return name, value


def _origin(url: str) -> tuple[str, str | None, int]:
    split = urlsplit(url)
    return split.scheme, split.hostname, split.port or (443 if split.scheme == "https" else 80)
