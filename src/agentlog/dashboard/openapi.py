"""The OpenAPI description, derived from the routes so that it cannot drift from them."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import msgspec

from agentlog.dashboard.route_results import Page
from agentlog.dashboard.routes import Input, Route

Object = dict[str, Any]

_RUN = "A session's id or a unique prefix of it, its agent or task, latest or latest~1."
_PARTS = {"id": _RUN, "a": _RUN, "b": _RUN, "span_id": "A span's id, a step's number, or SESSION_ID:NUMBER."}
_ROWS = {"type": "array", "items": {"type": "object"}}
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
_REFUSALS = {
    "401": "The token is missing or wrong.",
    "403": "The Host or the Origin is not this server's.",
    "404": "There is no such run or span.",
    "4XX": "The request is malformed or too large, or cannot be carried out; `error` names the cause.",
}


def description(routes: Sequence[Route]) -> Object:
    return {
        "openapi": "3.1.0",
        "info": {"title": "agentlog", "version": metadata.version("agentlog-otel")},
        "paths": {route.path: {route.method.lower(): _operation(route)} for route in routes},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    }


def _operation(route: Route) -> Object:
    summary, _, more = (inspect.getdoc(route.handler) or "").partition("\n\n")
    parameters = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "string"},
            "description": _PARTS[name],
        }
        for name in route.parts
    ]
    query = _schema(route.query) if route.query else {"properties": {}}
    parameters += [
        {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
        for name, schema in query["properties"].items()
    ]
    is_list = route.gives is Page or getattr(route.gives, "__origin__", None) is list
    success = {"description": more or summary, **_content(_ROWS if is_list else {"type": "object"})}
    if route.gives is Page:
        success["headers"] = {"Link": {"description": "The next page, if any.", "schema": {"type": "string"}}}
    refusals = {status: {"description": text, **_content(_ERROR)} for status, text in _REFUSALS.items()}
    return {
        "operationId": route.handler.__name__,
        "summary": summary,
        "parameters": parameters,
        **({"requestBody": {"required": True, **_content(_schema(route.body))}} if route.body else {}),
        "responses": {"200": success, **refusals},
    }


def _schema(kind: type[Input]) -> Object:
    return dict(msgspec.json.schema_components([kind])[1][kind.__name__])


def _content(schema: Object) -> Object:
    return {"content": {"application/json": {"schema": schema}}}
