"""The query APIs of Jaeger and Phoenix. Each adds the whole traces that it finds to a batch."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from agentlog.journal.lookup import nearest
from agentlog.trace_import import trace_formats
from agentlog.trace_import.backend_address import Wanted
from agentlog.trace_import.backend_client import Client, NotThere
from agentlog.trace_import.spans import Batch, ImportRefused, Span
from agentlog.wire.loose import Object, mapping, objects, string

TRACES_A_PAGE = 100
SPANS_A_PAGE = 100
TRACES_A_QUERY = 40

_DAY = 86_400 * 10**6
_RAW_TRACE = {"rawTraces": "true", "raw_traces": "true"}
_HIDDEN_PROJECTS = {"include_experiment_projects": "true", "include_dataset_evaluator_projects": "true"}


class Jaeger:
    """Uses the UI's old API while the server has it, since /api/v3 of those versions cannot search by tag."""

    def __init__(self, client: Client, wanted: Wanted, batch: Batch) -> None:
        self._client, self._batch = client, batch
        self._traces: set[str] = set()
        now = time.time_ns() // 1000
        self._window = (max(1, now - int(wanted.days * _DAY)) if wanted.days else 1), now + _DAY
        try:
            listed, self._has_old_api = client.get("api", "services")["data"], True
        except NotThere:
            listed = client.get_all("services", "api", "v3", "services")[0].get("services")
            self._has_old_api = False
        known = [string(each) for each in listed] if type(listed) is list else []
        self._services = _chosen("service", wanted.service if wanted.session else None, known, client)

    def add_trace(self, trace: str) -> None:
        found = self._fetch(trace, raw="true") if self._has_old_api else self._fetch(trace, **_RAW_TRACE)
        self._add(found, {trace})

    def add_tagged(self, key: str, value: str) -> None:
        """A search has no cursor, so the time of one that comes back full is split in two."""
        searches = [(service, *self._window, TRACES_A_PAGE) for service in self._services]
        while searches:
            service, start, end, limit = searches.pop()
            query = _old_search if self._has_old_api else _search
            found = self._fetch(**query(service, json.dumps({key: value}), start, end, limit))
            # A server ignores a filter that it does not know.
            self._add(found, {span.trace for span in found.spans if _is_tagged(span, key, value)})
            if len({span.trace for span in found.spans}) < limit:
                continue
            times = (span.started // 1000 for span in found.spans)
            if within := sorted(at for at in times if start < at < end):
                middle = within[len(within) // 2]
                searches += [(service, start, middle, limit), (service, middle, end, limit)]
            else:
                searches.append((service, start, end, limit * 4))

    def _fetch(self, *trace: str, **query: object) -> Batch:
        key, api = ("data", ("api",)) if self._has_old_api else ("result", ("api", "v3"))
        found = Batch()
        with contextlib.suppress(NotThere):  # Jaeger's answer when no trace matches.
            trace_formats.read_document(self._client.get_all(key, *api, "traces", *trace, **query), found)
        return found

    def _add(self, found: Batch, wanted: set[str]) -> None:
        if new := wanted - self._traces:
            self._traces |= new
            found.spans = [span for span in found.spans if span.trace in new]
            found.resources = [
                each for each in found.resources if any(span.resource is each for span in found.spans)
            ]
            self._batch.extend(found)


def _old_search(service: str, tags: str, start: int, end: int, limit: int) -> Object:
    return {"service": service, "tags": tags, "start": start, "end": end, "limit": limit, "raw": "true"}


def _search(service: str, tags: str, start: int, end: int, limit: int) -> Object:
    """Each parameter goes by all the names that it has had."""
    spellings = {
        ("serviceName", "service_name"): service,
        ("attributes",): tags,
        ("startTimeMin", "start_time_min"): _timestamp(start),
        ("startTimeMax", "start_time_max"): _timestamp(end),
        ("searchDepth", "search_depth", "num_traces"): limit,
        tuple(_RAW_TRACE): "true",
    }
    return {f"query.{name}": value for names, value in spellings.items() for name in names}


def _timestamp(microseconds: int) -> str:
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(microseconds=microseconds):%Y-%m-%dT%H:%M:%S.%fZ}"


def _is_tagged(span: Span, key: str, value: str) -> bool:
    return any(str(tags[key]) == value for tags in (span.attributes, span.resource) if key in tags)


class Phoenix:
    def __init__(self, client: Client, wanted: Wanted, batch: Batch) -> None:
        self._client, self._batch = client, batch
        self._traces: set[str] = set()
        # By id, since a name may hold what a path cannot.
        listed = self._pages("v1", "projects", **_HIDDEN_PROJECTS)
        known = {string(each.get("id")): string(each.get("name")) for each in listed}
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
