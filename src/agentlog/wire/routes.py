"""Tells a model call from other requests, by its path and the keys of its body."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import quote, unquote

from agentlog.wire.api import Format, Route
from agentlog.wire.formats import FORMATS

# Each with its last letters, which rule it out for far less than it costs to compile its pattern.
_ROUTES = [
    (re.split(r"[^\w/:-]", route.pattern)[-1], form, route)
    for form in FORMATS.values()
    for route in form.routes
]
_ENDINGS = tuple({ending + slash for ending, _, _ in _ROUTES for slash in ("", "/")})

# How the APIs that we do not read name their routes, prompts and settings.
_HINT = "generat|complet|chat|infer|predict|invo[ck]|embed|rerank|/run/"
_PROMPTS = frozenset(("messages", "prompt", "input", "inputs", "contents", "instances", "conversation"))
_SHORT_PROMPTS = frozenset(("message", "text", "texts", "query", "question"))
_MODELS = frozenset(("model", "model_id", "modelId", "model_name"))
_SETTINGS = frozenset(("temperature", "max_tokens", "max_new_tokens", "maxTokens", "n_predict", "parameters"))
_CALLS_NO_MODEL = re.compile(r"(?i)(count_?tokens|tokenize|input_tokens|cachedContents)/?$")
_ONLY_FOR_MODELS = re.compile(
    r"(/chat/completions|/model/[^/]+/(invoke|converse)[\w-]*|enerateContent|awPredict)/?$"
)
_LIVE_SOCKET = re.compile(r"/realtime/?$|BidiGenerateContent")
_SNIFFED_BYTES = 1024

_has_hint = re.compile(_HINT).search


class Found(NamedTuple):
    form: Format
    route: Route
    model: str | None
    """Where the path names it."""
    start: int
    """Where the route begins, in the path or address that was searched."""


def may_be_model_call(url: str, body: object) -> bool:
    """The one test that every other POST pays. Of a long body it reads only the two ends.

    `url` may be only a path, and `body` bytes, a text, or the object that will be sent as JSON.
    """
    if _has_route_or_hint(url):
        return True
    if type(body) is bytes:
        if len(body) > 2 * _SNIFFED_BYTES:
            body = body[:_SNIFFED_BYTES] + body[-_SNIFFED_BYTES:]
        return body.rfind(b'"model') > 0
    if type(body) is dict:
        return not _MODELS.isdisjoint(body)
    if isinstance(body, str):
        return '"model' in body[:_SNIFFED_BYTES] or '"model' in body[-_SNIFFED_BYTES:]
    if isinstance(body, (bytes, bytearray, memoryview)):
        return may_be_model_call(url, bytes(body[:_SNIFFED_BYTES]) + bytes(body[-_SNIFFED_BYTES:]))
    return False


def find(url: str, keys: Collection[str] | None = None) -> Found | None:
    """`url` may be only a path. Without the body's `keys`, the first route that fits counts."""
    for found in _matches(url.partition("?")[0]):
        if keys is None or all(any(key in keys for key in need.split("|")) for need in found.route.needs):
            return found
    return None


def looks_like_model_call(path: str, keys: Collection[str] | None) -> bool:
    """For a request that `find` does not know. `keys` is None if its body is a stream, or compressed."""
    if _ONLY_FOR_MODELS.search(path):
        return True
    if keys is None:
        return bool(find(path) and _has_hint(path))
    if _CALLS_NO_MODEL.search(path):
        return False
    if not _has_route_or_hint(path):
        return not (_MODELS.isdisjoint(keys) or _PROMPTS.isdisjoint(keys))
    return not ((_MODELS | _SETTINGS).isdisjoint(keys) or (_PROMPTS | _SHORT_PROMPTS).isdisjoint(keys))


def looks_like_model_socket(path: str) -> bool:
    return bool(_LIVE_SOCKET.search(path))


def with_model(url: str, model: str) -> str:
    """Unchanged if its route names no model."""
    place, mark, query = url.partition("?")
    for found in _matches(place):
        named = re.search(f"{found.route.pattern}/?$", place)
        if found.model and named:
            return place[: named.start(1)] + quote(model, safe="") + place[named.end(1) :] + mark + query
    return url


@functools.lru_cache(256)
def _has_route_or_hint(url: str) -> bool:
    path = url.partition("?")[0]
    return path.endswith(_ENDINGS) or _has_hint(path) is not None


@functools.lru_cache(256)
def _matches(place: str) -> tuple[Found, ...]:
    place = place.rstrip("/") if place.startswith("/") or "://" in place else f"/{place.rstrip('/')}"
    return tuple(
        Found(form, route, unquote(found[1]) if found.lastindex else None, found.start())
        for ending, form, route in _ROUTES
        if place.endswith(ending) and (found := re.search(f"{route.pattern}$", place))
    )
