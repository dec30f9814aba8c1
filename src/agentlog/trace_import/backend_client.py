"""Requests JSON from one server with the user's header, and turns each failure into a message."""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import quote, urlencode

import httpx2

from agentlog.short_text import clip
from agentlog.trace_import.backend_address import HEADER_VARIABLE
from agentlog.trace_import.spans import LIMIT, MAX_BYTES, ImportRefused
from agentlog.values import learn_from, redact_text
from agentlog.wire.loose import Object, mapping, objects, parsed, string

SILENCE_SECONDS = 30
MAX_REDIRECTS = 10

_NO_BACKEND = "does not answer as Jaeger or Phoenix; give the address of its UI"
_ERRNO = re.compile(r"^\[Errno -?\d+\] ")
_NAMED = re.compile(r"([\w-]+)\s*(?::|=(?=[^=]))\s*(.+)", re.ASCII)


class NotThere(ImportRefused):
    """The server has no such thing, or no such API."""


class Client:
    def __init__(self, base: str, header: str, on_reply: Callable[[int], object] = int) -> None:
        """`on_reply` is called with the number of bytes received so far."""
        self.base = base
        self._header = _read_header(header)
        self._advice = f"check {HEADER_VARIABLE}" if self._header else f'set {HEADER_VARIABLE}="NAME: VALUE"'
        self._on_reply = on_reply
        self._received = 0

    def get(self, *path: str, **query: object) -> Object:
        """Each of `path` is one segment, whatever it holds. The reply is an object that has "data"."""
        return self.get_all("data", *path, **query)[0]

    def get_all(self, key: str, /, *path: str, **query: object) -> list[Object]:
        """The reply is one object that has `key`, or one on each line."""
        given = {name: value for name, value in query.items() if value is not None}
        url = "/".join((self.base, *map(_path_segment, path)))
        try:
            reply, body = self._fetch(f"{url}?{urlencode(given, doseq=True, errors='replace')}")
        # ImportError is for a SOCKS proxy, which needs another package.
        except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
            cause = self._quoted(_ERRNO.sub("", str(error)))
            raise ImportRefused(f"no answer from {self.base}: {cause}") from None
        if not reply.is_success:
            raise self._status_error(reply, body)
        found = _objects_in(body)
        if failure := next((each for each in found if mapping(each.get("error"))), None):
            raise ImportRefused(f"{self._who(reply.url)} answered with an error{self._detail(failure)}")
        # Protobuf's JSON leaves out an empty list, and only Jaeger's /api/v3 is written that way.
        if not any(key in each or (not each and key != "data") for each in found[:1]):
            if not self._is_own(reply.url):
                raise ImportRefused(f"{self._who(reply.url)} sent no traces; it may need a login")
            if reply.url.path != httpx2.URL(url).path:
                page = self._quoted(reply.url.path)
                raise NotThere(f"{self.base} redirects to {page}, which may need a login; {self._advice}")
            raise NotThere(f"{self.base} {_NO_BACKEND}")
        return found

    def _fetch(self, url: str) -> tuple[httpx2.Response, bytes]:
        """Follows redirects itself: httpx2 would send a custom login header on to another server."""
        target, redirects = httpx2.URL(url), 0
        while True:
            headers = [self._header] if self._header and self._is_own(target) else []
            with httpx2.stream("GET", target, headers=headers, timeout=SILENCE_SECONDS) as reply:
                if reply.next_request is None or redirects == MAX_REDIRECTS:
                    return reply, self._read(reply)
                target, redirects = reply.next_request.url, redirects + 1

    def _read(self, reply: httpx2.Response) -> bytes:
        chunks = []
        try:
            for chunk in reply.iter_bytes():
                chunks.append(chunk)
                self._received += len(chunk)
                if self._received > MAX_BYTES:
                    raise ImportRefused(
                        f"{self.base} sent more than {LIMIT}; pull a trace or a child session"
                    )
        except httpx2.RemoteProtocolError:
            raise ImportRefused(f"{self.base} closed the connection in the middle of its answer") from None
        self._on_reply(self._received)
        return b"".join(chunks)

    def _status_error(self, reply: httpx2.Response, body: bytes) -> ImportRefused:
        who, status = self._who(reply.url), reply.status_code
        if status in (401, 403):
            advice = self._advice if who == self.base else "the header goes only to the address that you give"
            return ImportRefused(f"{who} refused the login (HTTP {status}); {advice}")
        if status == 404:
            return NotThere(f"{self.base} {_NO_BACKEND}")
        return ImportRefused(f"{who} answered HTTP {status}{self._detail(mapping(parsed(body)))}")

    def _detail(self, data: Object) -> str:
        messages = [
            string(data.get("detail")),
            string(mapping(data.get("error")).get("message")),
            *(string(each.get("msg")) for each in objects(data.get("errors"))),
        ]
        return next((f": {self._quoted(text)}" for text in messages if text), "")

    def _is_own(self, url: httpx2.URL) -> bool:
        return _origin(url) == _origin(httpx2.URL(self.base))

    def _who(self, answered: httpx2.URL) -> str:
        return self.base if self._is_own(answered) else f"{self.base} redirects to {_origin(answered)}, which"

    def _quoted(self, text: str) -> str:
        """A server may echo our header."""
        for word in self._header[1].split()[-1:] if self._header else ():
            text = text.replace(word, "<redacted:known>")
        return clip(redact_text(text), 200)


def _objects_in(body: bytes) -> list[Object]:
    if type(whole := parsed(body)) is dict:
        return [whole]
    lines = [parsed(line) for line in body.splitlines() if line.strip()]
    return lines if lines == objects(lines) else []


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


def _origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _path_segment(text: str) -> str:
    # httpx2 would resolve "." and "..", and so request another path.
    return quote(text, safe="", errors="replace") if text.strip(".") else "%2E" * len(text)
