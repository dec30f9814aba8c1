"""The query APIs of Jaeger and Phoenix. Each adds the whole traces that it finds to a batch."""

from __future__ import annotations

import functools
import json
import time
from collections.abc import Iterator

from agentlog.journal.lookup import nearest
from agentlog.trace_import import trace_formats
from agentlog.trace_import.backend_address import Wanted
from agentlog.trace_import.backend_client import Client, NotThere
from agentlog.trace_import.spans import Batch, ImportRefused
from agentlog.wire.loose import Object, count, mapping, objects, string

TRACES_A_PAGE = 100
SPANS_A_PAGE = 100
TRACES_A_QUERY = 40

_DAY = 86_400 * 10**6


class Jaeger:
    def __init__(self, client: Client, wanted: Wanted, batch: Batch) -> None:
        self._client, self._batch = client, batch
        self._traces: set[str] = set()
        now = time.time_ns() // 1000
        self._window = (max(1, now - int(wanted.days * _DAY)) if wanted.days else 1), now + _DAY
        self._service = wanted.service if wanted.session else None

    @functools.cached_property
    def _services(self) -> list[str]:
        listed = self._client.get("api", "services")["data"]
        known = [string(each) for each in listed] if type(listed) is list else []
        return _chosen("service", self._service, known, self._client)

    def add_trace(self, trace: str) -> None:
        try:
            self._add(objects(self._client.get("api", "traces", trace, raw="true")["data"]))
        except NotThere:
            _ = self._services  # Raises if the server is not Jaeger; otherwise only the trace is missing.

    def add_tagged(self, key: str, value: str) -> None:
        """A search has no cursor, so the time of one that comes back full is split in two."""
        searches = [(service, *self._window, TRACES_A_PAGE) for service in self._services]
        while searches:
            service, start, end, limit = searches.pop()
            query = {"service": service, "tags": json.dumps({key: value}), "start": start, "end": end}
            traces = objects(self._client.get("api", "traces", **query, limit=limit, raw="true")["data"])
            self._add(traces)
            if len(traces) < limit:
                continue
            times = (count(span.get("startTime")) for each in traces for span in objects(each.get("spans")))
            if within := sorted(at for at in times if at and start < at < end):
                middle = within[len(within) // 2]
                searches += [(service, start, middle, limit), (service, middle, end, limit)]
            else:
                searches.append((service, start, end, limit * 4))

    def _add(self, traces: list[Object]) -> None:
        for trace in traces:
            if (name := string(trace.get("traceID"))) not in self._traces:
                self._traces.add(name)
                trace_formats.read_jaeger_trace(trace, self._batch)


class Phoenix:
    def __init__(self, client: Client, wanted: Wanted, batch: Batch) -> None:
        self._client, self._batch = client, batch
        self._traces: set[str] = set()
        # By id, since a name may hold what a path cannot.
        known = {string(each.get("id")): string(each.get("name")) for each in self._pages("v1", "projects")}
        chosen = _chosen(
            "project", known.get(wanted.project or "", wanted.project), [*known.values()], client
        )
        self._projects = {identity: name for identity, name in known.items() if name in chosen}

    def session_on_page(self, page: str) -> str:
        return string(mapping(self._client.get("v1", "sessions", page)["data"]).get("session_id"))

    def add_trace(self, trace: str) -> None:
        for project in self._projects:
            self._add(project, [trace])

    def add_tagged(self, key: str, value: str) -> None:
        for project in self._projects:
            tagged = self._spans(project, attribute=f"{key}:{json.dumps(value)}")
            # An older Phoenix ignores a filter that it does not know.
            traces = {_trace_of(span) for span in tagged if mapping(span.get("attributes")).get(key) == value}
            new = sorted(traces - self._traces)
            self._traces |= traces
            for at in range(0, len(new), TRACES_A_QUERY):
                self._add(project, new[at : at + TRACES_A_QUERY])

    def _add(self, project: str, traces: list[str]) -> None:
        for span in self._spans(project, trace_id=traces):
            if _trace_of(span) in traces:
                trace_formats.read_phoenix_span(span, self._projects[project], self._batch)

    def _spans(self, project: str, **query: object) -> Iterator[Object]:
        return self._pages("v1", "projects", project, "spans", limit=SPANS_A_PAGE, **query)

    def _pages(self, *path: str, **query: object) -> Iterator[Object]:
        cursor, seen = None, set[str | None]()
        while cursor not in seen:
            seen.add(cursor)
            page = self._client.get(*path, **query, cursor=cursor)
            yield from objects(page["data"])
            if not (cursor := string(page.get("next_cursor"))):
                return
        raise ImportRefused(f"{self._client.base} gave the same page twice")


def _trace_of(span: Object) -> str:
    return string(mapping(span.get("context")).get("trace_id"))


def _chosen(noun: str, name: str | None, known: list[str], client: Client) -> list[str]:
    if name and name not in known:
        raise ImportRefused(f'{client.base} has no {noun} "{name}"{nearest(name, set(known))}')
    return [name] if name else known
