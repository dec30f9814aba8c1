"""What a pasted address and the options beside it ask for. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from agentlog import attributes as names
from agentlog.trace_import.spans import ImportRefused, hex_id
from agentlog.wire.loose import mapping, parsed, string

HEADER_VARIABLE = "AGENTLOG_PULL_HEADER"

Backend = Literal["jaeger", "phoenix"]

# How the paths of each UI end. What comes before is the server's own prefix.
PAGES: tuple[tuple[Backend, str], ...] = (
    ("phoenix", r"/projects/(?P<project>[^/]+)/(?:traces|spans)/(?P<trace>[^/]+)"),
    ("phoenix", r"/projects/(?P<project>[^/]+)/sessions/(?P<session_page>[^/]+)"),
    ("phoenix", r"(?:/v1)?/projects(?:/(?P<project>[^/]+)(?:/(?:traces|spans|sessions|metrics|config))?)?"),
    ("phoenix", r"/v1/traces"),
    ("phoenix", r"/redirects/traces/(?P<trace>[^/]+)"),
    ("phoenix", r"/redirects/sessions/(?P<session>[^/]+)"),
    ("jaeger", r"/(?:trace|api(?:/v3)?/traces)/(?P<trace>[^/]+)"),
    ("jaeger", r"/search|/api/traces"),
)


@dataclass(frozen=True, slots=True)
class Wanted:
    base: str = ""
    """With no closing slash."""
    backend: Backend | None = None
    trace: str | None = None
    session: str | None = None
    session_page: str | None = None
    """Phoenix's own id for a session."""
    service: str | None = None
    project: str | None = None
    days: float | None = None


def read_address(url: str, options: Wanted) -> Wanted:
    """An option overrides the address."""
    linked = _linked(url.strip().strip("<>\"'"))
    if options.trace and options.session:
        raise ImportRefused("give --trace or --session, not both")
    if options.trace or options.session:
        linked = replace(linked, trace=options.trace, session=options.session, session_page=None)
    named: Backend | None = "jaeger" if options.service else "phoenix" if options.project else None
    if (options.service and options.project) or (named and linked.backend not in (None, named)):
        raise ImportRefused("--service is for Jaeger, and --project for Phoenix")
    if not (linked.trace or linked.session or linked.session_page):
        raise ImportRefused("the address names no trace or session; add --trace ID or --session ID")
    trace = linked.trace and hex_id(linked.trace.strip().removeprefix("0x").replace("-", ""), 32)
    if linked.trace and not trace:
        hint = "; give a session as --session" if options.trace else ""
        raise ImportRefused(
            f'"{linked.trace}" is not a trace id, which has up to 32 hexadecimal digits{hint}'
        )
    return replace(
        linked,
        backend=linked.backend or named,
        trace=trace,
        service=options.service or linked.service,
        project=options.project or linked.project,
        days=options.days,
    )


def _linked(url: str) -> Wanted:
    try:
        split = urlsplit(url if "://" in url else f"http://{url}")
        is_web = split.scheme in ("http", "https") and split.hostname and split.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise ImportRefused("that is not an http:// or https:// address; agentlog import reads files")
    if "@" in split.netloc:
        raise ImportRefused(f"take the login out of the address, and give it in {HEADER_VARIABLE}")
    origin, path = f"{split.scheme}://{split.netloc}", split.path.rstrip("/")
    for backend, ending in PAGES:
        if match := re.search(f"(?:{ending})$", path):
            found = {name: unquote(text) for name, text in match.groupdict().items() if text}
            if backend == "jaeger" and not found:
                found = _searched(dict(parse_qsl(split.query)))
            return replace(Wanted(origin + path[: match.start()], backend), **found)  # type: ignore[arg-type]
    return Wanted(origin + path)


def _searched(query: dict[str, str]) -> dict[str, str]:
    """Jaeger has no page for a session, but a search for its tag serves as one."""
    session = string(mapping(parsed(query.get("tags", ""))).get(names.SESSION_ID))
    return {name: text for name, text in (("service", query.get("service")), ("session", session)) if text}
