"""The routes that only read."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from agentlog import settings
from agentlog.analysis.symptoms import bad_ending
from agentlog.dashboard import store_search
from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.route_results import Page, Refusal, paged
from agentlog.dashboard.routes import Input, Limit, PageQuery, Routes
from agentlog.journal import lookup
from agentlog.journal.recording import Recording, Step
from agentlog.supervisor import pause
from agentlog.views import detail, flow, inspection, lineage, model_call, search, timeline, why
from agentlog.views.comparison import diff
from agentlog.views.context.plan import render_context
from agentlog.views.context.stacks import thread_stacks
from agentlog.views.listing import Row, session_rows

Terms = Annotated[str, Meta(description="Words, quoted phrases and filters, as for `agentlog search`.")]

# An apostrophe, a backslash and a # are ordinary in what people search for.
_TERM = re.compile(r'(?:"[^"]*"|[^\s"])+')

routes = Routes()


class RunsQuery(PageQuery):
    roots: Annotated[bool, Meta(description="Leave out child sessions.")] = False
    q: Annotated[str, Meta(description="Words of the id, name, command or notes, or `status=failed`.")] = ""


class SpansQuery(PageQuery):
    limit: Limit = 1000


class TimelineQuery(SpansQuery):
    q: Terms = ""
    folded: Annotated[str, Meta(description="Comma-separated spans whose children are left out.")] = ""
    find: Annotated[str, Meta(description="A span; the page that holds it is given instead.")] = ""


class AboutQuery(Input):
    about: Annotated[str, Meta(description="A wrong value to follow to where it first came from.")] = ""


class ContextQuery(AboutQuery):
    max_tokens: Annotated[int, Meta(ge=settings.MIN_TOKENS, le=1_000_000)] | None = None


class DiffQuery(Input):
    expected_output: Annotated[str, Meta(description="Overrides the expectation of a fork.")] = ""


class SearchQuery(PageQuery, kw_only=True):
    q: Terms
    run: Annotated[str, Meta(description="Only this run; by default all.")] = ""


@routes.add("GET", "/runs")
def list_runs(cache: RunCache, query: RunsQuery) -> Page:
    """The runs, newest first, each followed by its child sessions."""
    wanted = _query(query.q)
    rows = (
        _with_pause(row, run.launch)
        for run in cache.stored()
        for row in run.rows()[: 1 if query.roots else None]
        if wanted.matches_run(row)
    )
    return paged(rows, query)


@routes.add("GET", "/runs/{id}")
def get_run(cache: RunCache, id: str) -> Row:
    """One run. Its `version` changes whenever more is recorded.

    If it ended badly, `ending` says how, and `stacks` where its threads were.
    """
    run = cache.run(id)
    own, *children = run.view(session_rows)
    more: Row = {"children": len(children), "notices": [*run.recording.notices], "version": str(run.version)}
    more |= {"ending": bad_ending(run.recording.session), "stacks": run.view(thread_stacks)}
    more["has_calls"] = any(log.calls for log in run.recording.sessions.values())
    return _with_pause(own, run.launch) | more


@routes.add("GET", "/runs/{id}/children")
def list_children(cache: RunCache, id: str, query: PageQuery) -> Page:
    """The sessions within a run, oldest first."""
    return paged(cache.run(id).view(session_rows)[1:], query)


@routes.add("GET", "/runs/{id}/spans")
def list_spans(cache: RunCache, id: str, query: SpansQuery) -> Page:
    """The steps of a run and its children, as they started. An `id` is the OpenTelemetry span id."""
    recording = cache.run(id).recording
    page = paged(recording.steps, query)
    return Page([timeline.span_row(step, recording) for step in page.rows], page.next_offset)


@routes.add("GET", "/runs/{id}/spans/{span_id}")
def get_span(cache: RunCache, id: str, span_id: str) -> Row:
    """One step whole, with the origins of its values."""
    run = cache.run(id)
    return run.view(inspection.Inspector).inspect(run.step(span_id))


@routes.add("GET", "/runs/{id}/spans/{span_id}/request")
def get_request(cache: RunCache, id: str, span_id: str) -> Row:
    """The JSON `body` that a model call sent, and its `messages` and `system` as a fork takes them."""
    step = cache.run(id).step(span_id)
    return {"body": msgspec.Raw(detail.body_of(step, "request")), **model_call.editable(step)}


@routes.add("GET", "/runs/{id}/timeline")
def get_timeline(cache: RunCache, id: str, query: TimelineQuery) -> Row:
    """A page of the steps as a tree: each is followed by those inside it."""
    run = cache.run(id)
    whole = run.view(timeline.Timeline)
    shown = whole.matching(_query(query.q)) if query.q.strip() else whole.unfolded(query.folded.split(","))
    return whole.page(shown, query.offset, query.limit, run.step(query.find) if query.find else None)


@routes.add("GET", "/runs/{id}/lineage")
def get_lineage(cache: RunCache, id: str) -> list[Row]:
    """The forks that led here, from the first ancestor to the run itself, each with its `notes`."""
    return lineage.lineage(cache.run(id).recording, lambda name: lookup.load(cache.store, name))


@routes.add("GET", "/runs/{id}/forks")
def list_forks(cache: RunCache, id: str, query: PageQuery) -> Page:
    """The forks that were made of a run or its children, newest first."""
    family = cache.run(id).recording.sessions
    forks = (
        row
        for run in cache.stored()
        if (root := run.root()) and root.fork and root.fork.session in family
        for row in run.rows()[:1]
    )
    return paged(forks, query)


@routes.add("GET", "/runs/{id}/why")
def get_why(cache: RunCache, id: str, query: AboutQuery) -> Row:
    """The first step that went wrong, as `agentlog why --json` gives it."""
    run = cache.run(id)
    return why.why(run.recording, about=query.about) if query.about else run.view(why.why)


@routes.add("GET", "/runs/{id}/flow")
def get_flow(cache: RunCache, id: str) -> Row:
    """Which agent handed what to which, as `agentlog flow --json` gives it."""
    return cache.run(id).view(flow.flow)


@routes.add("GET", "/runs/{id}/context")
def get_context(cache: RunCache, id: str, query: ContextQuery) -> Row:
    """The text for a coding agent, as `context`."""
    budget = query.max_tokens or settings.current().max_tokens
    return {"context": render_context(cache.run(id).recording, budget, about=query.about or None)}


@routes.add("GET", "/runs/{a}/diff/{b}")
def get_diff(cache: RunCache, a: str, b: str, query: DiffQuery) -> Row:
    """Two runs compared, as `agentlog diff --json` gives it.

    Has `metrics_delta`, `assertion_result` with its `verdict`, `messages_diff` and `response_diff`.
    """
    runs = cache.run(a).recording, cache.run(b).recording
    return diff.diff(*runs, query.expected_output, load=lambda name: lookup.load(cache.store, name))


@routes.add("GET", "/search")
def search_spans(cache: RunCache, query: SearchQuery) -> Page:
    """The steps that match every term, in the newest run first, each with its `run` and the `match`."""
    wanted, runs = _query(query.q), {}
    among = [cache.run(query.run).recording] if query.run else store_search.candidates(cache, wanted)

    def row(step: Step, home: Recording) -> Row:
        if (name := home.session.info.id) not in runs:
            own = session_rows(home)[0]
            runs[name] = {key: own[key] for key in ("id", "agent", "task", "command", "fork", "notes")}
        return timeline.found_row(step, home, wanted) | {"run": runs[name]}

    return paged((row(step, home) for step, home in search.search(among, wanted)), query)


def _with_pause(row: Row, launch: Path) -> Row:
    state = pause.state(launch).as_json() if row["status"] == "running" else {}
    idle: Row = {"paused": False, "held": [], "passes": 0, "waits_for": []}
    return row | {key: state.get(key, value) for key, value in idle.items()}


def _query(text: str) -> search.Query:
    """A term that starts with a quotation mark is text, whatever signs it holds."""
    if text.count('"') % 2:
        raise Refusal(422, "bad query: a quotation mark is not closed")
    terms = [(term.replace('"', ""), term.startswith('"')) for term in _TERM.findall(text)]
    return search.Query(
        [term for term, is_text in terms if not is_text], [term for term, is_text in terms if is_text]
    )
