"""Fetches a trace, or a session with its descendants, from whichever backend is at an address."""

from __future__ import annotations

import contextlib

from agentlog import attributes as names
from agentlog.trace_import.backend_address import Wanted
from agentlog.trace_import.backend_client import Client, NotThere
from agentlog.trace_import.backends import Jaeger, Phoenix
from agentlog.trace_import.redacted_spans import is_own_id
from agentlog.trace_import.spans import Batch, ImportRefused, hex_id


def fetch(client: Client, wanted: Wanted) -> Batch:
    batch = Batch()
    backend, session = _backend(client, wanted, batch), wanted.session
    if wanted.session_page and isinstance(backend, Phoenix):
        with contextlib.suppress(NotThere):
            session = backend.session_on_page(wanted.session_page)
    if wanted.trace:
        backend.add_trace(wanted.trace)
    if session:
        _add_session(backend, session, batch)
        # A trace that names no session is known by its own id.
        if not batch.spans and len(session) == 32 and (trace := hex_id(session, 32)):
            backend.add_trace(trace)
    if not batch.spans:
        what = f"trace {wanted.trace}" if wanted.trace else f'session "{session or wanted.session_page}"'
        where = f' in "{name}"' if (name := wanted.service or wanted.project) else ""
        raise ImportRefused(f"{client.base} has no {what}{where}")
    return batch


def _backend(client: Client, wanted: Wanted, batch: Batch) -> Jaeger | Phoenix:
    try:
        return (Jaeger if wanted.backend == "jaeger" else Phoenix)(client, wanted, batch)
    except NotThere:
        if wanted.backend:
            raise
    return Jaeger(client, wanted, batch)


def _add_session(backend: Jaeger | Phoenix, session: str, batch: Batch) -> None:
    if not is_own_id(session):
        for key in names.SESSION_IDS:
            backend.add_tagged(key, session)
        return
    # Every span of a run names its root.
    backend.add_tagged(names.JOURNAL, session)
    if batch.spans:
        return
    backend.add_tagged(names.SESSION_ID, session)
    family = [session]
    for parent in family:
        backend.add_tagged(names.PARENT_SESSION, parent)
        children = (
            span.attributes for span in batch.spans if span.attributes.get(names.PARENT_SESSION) == parent
        )
        family += sorted({str(child.get(names.SESSION_ID)) for child in children}.difference(family))
