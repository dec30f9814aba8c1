"""servers.md, from the MCP tools and the dashboard's routes."""

import inspect

import msgspec

from agentlog.dashboard.request_handler import ROUTES
from agentlog.mcp.run_tools import RunTools
from agentlog.mcp.tool_definitions import TOOLS
from tests.manual.markdown import table

MCP = """\
[`agentlog mcp`](../guides/coding-agents.md) serves these. Each only reads, stays within `max_tokens` (at
least 200), and says how to get what it left out."""

RUNNING = """\
`agentlog mcp --allow-run` adds these, which run the program by the [rules of a replay](replay-rules.md). Only
the server's own `--allow-effects` lifts those."""

HTTP = """\
The [dashboard](../guides/dashboard.md) serves these, and `/openapi.json` has their schemas. A run is a
session, named as on the command line. A span is a step, named by its OpenTelemetry span id or its
number. A `Link` header names a list's next page.

An error is `{"error": "the cause"}`: 401 without the token, 403 for a foreign `Host` or `Origin`, 404
for an unknown run or span, 409 for pausing a run that has ended, 413 for a body over 8 MiB, and 400 or
422 for another bad request."""


def _parameter(name, default, is_required):
    has_value = not is_required and isinstance(default, int | str) and default != ""
    return f"`{name}={default}`" if has_value else f"`{name}`" + " (required)" * is_required


def _tool_row(tool):
    parameters = inspect.signature(tool).parameters.values()
    takes = (_parameter(each.name, each.default, each.default is each.empty) for each in parameters)
    return f"`{tool.__name__}`", ", ".join(takes), inspect.getdoc(tool)


def _route_row(route):
    fields = [field for kind in (route.query, route.body) if kind for field in msgspec.structs.fields(kind)]
    takes = (_parameter(each.name, each.default, each.required) for each in fields)
    return f"`{route.method} {route.path}`", ", ".join(takes), inspect.getdoc(route.handler)


def paragraphs():
    yield "# MCP tools and HTTP routes"
    yield from ("## MCP tools", MCP, table(("Tool", "Takes", "Gives"), map(_tool_row, TOOLS)))
    yield from (RUNNING, table(("Tool", "Takes", "Gives"), map(_tool_row, RunTools(False).all())))
    yield from ("## HTTP routes", HTTP, table(("Route", "Takes", "Gives"), map(_route_row, ROUTES)))
