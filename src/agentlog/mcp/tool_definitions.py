"""The tools. Their signatures and docstrings are what a coding agent is shown."""

import itertools
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from agentlog import settings
from agentlog.journal import lookup
from agentlog.journal.recording import Recording
from agentlog.short_text import clip
from agentlog.terminal import one_line
from agentlog.views import calls, detail, failure_groups, flow, listing, search, tokens, why
from agentlog.views.comparison import diff
from agentlog.views.context.plan import render_context
from agentlog.views.context.step_lines import step_line
from agentlog.views.fitting import fit_data, fit_rows
from agentlog.wire.loose import parsed

Session = Annotated[
    str, Field(description="An id or its prefix, an agent or task name, or latest; add ~1 or @failed.")
]
Budget = Annotated[int, Field(ge=settings.MIN_TOKENS, le=100_000, description="The most tokens to return.")]
Offset = Annotated[int, Field(ge=0, description="How many rows to skip.")]
About = Annotated[
    str,
    Field(description="A wrong value, to see where it was used and came from.", coerce_numbers_to_str=True),
]

_LARGER = "raise max_tokens"


def get_debug_context(session: Session = "latest", max_tokens: Budget = 4000, about: About = "") -> str:
    """Start here. Why a run failed: the error, its locals, and the tool and model calls they came from."""
    return render_context(_load(session), max_tokens, about=about or None)


def find_cause(session: Session = "latest", max_tokens: Budget = 1000, about: About = "") -> str:
    """The first step that went wrong, and whether the harness, a tool or the model is at fault; or leads."""
    return fit_data(why.why(_load(session), about=about or None), max_tokens, _LARGER)


def get_failures(
    session: Annotated[str | None, Field(description="Only this run; by default all.")] = None,
    offset: Offset = 0,
    max_tokens: Budget = 2000,
) -> str:
    """Failed tasks, tests and runs in groups by cause, the largest first, each with an example session."""
    if session:
        found = failure_groups.failures_in(_load(session))
    else:
        found = failure_groups.failures_across(lookup.originals(settings.current().store))
    said = [failure_groups.headline(found["failed"], found["total"], found["unjudged"])]
    said += [clip(remark, max_tokens // 4) for remark in failure_groups.remarks(found)]
    notes = f"# {one_line('; '.join(said))}\n"
    rows = ({key: one for key, one in row.items() if one and key != "sessions"} for row in found["groups"])
    return notes + _page(rows, offset, max_tokens - tokens.estimate(notes))


def list_sessions(
    offset: Offset = 0,
    max_tokens: Budget = 1000,
    failed: Annotated[bool, Field(description="Only the sessions that failed.")] = False,
) -> str:
    """The recorded runs, newest first, each followed by its child sessions."""
    runs = lookup.originals(settings.current().store)
    rows = listing.failed_rows(runs) if failed else (row for run in runs for row in listing.session_rows(run))
    keys = (
        "id",
        "parent",
        "started",
        "status",
        "steps",
        "errors",
        "agent",
        "task",
        "command",
        "outcome",
        "flaky",
    )
    brief = ({key: row[key] for key in keys if row.get(key) is not None} for row in rows)
    notes = "".join(f"# {text}\n" for text in lookup.unreadable(settings.current().store)[:1])
    return notes + _page(brief, offset, max_tokens - tokens.estimate(notes))


def list_steps(session: Session = "latest", offset: Offset = 0, max_tokens: Budget = 2000) -> str:
    """An outline of a session, one line a step. Use get_step for one of them."""
    recording = _load(session)
    rows = (listing.outline_row(step, recording) for step in recording.steps[offset:])
    brief = ({key: value for key, value in row.items() if value is not None} for row in rows)
    return fit_rows(brief, max_tokens, lambda shown: f"pass offset={offset + shown}")


def get_step(
    step: Annotated[int | str, Field(description="Its number, or SESSION_ID:NUMBER for a child session's.")],
    session: Session = "latest",
    part: Literal["all", "request", "response"] = "all",
    max_tokens: Budget = 2000,
) -> str:
    """One step whole: arguments, result, output and locals, or what a model was sent and what it said."""
    recording = _load(session)
    found = lookup.find_step(recording, str(step))
    data = detail.step_detail(found, recording) if part == "all" else parsed(detail.body_of(found, part))
    return fit_data(data, max_tokens, _LARGER)


def search_steps(
    terms: Annotated[
        list[str], Field(description="Texts, or filters such as tool=lookup or confidence<0.5.")
    ],
    session: Annotated[str | None, Field(description="Only this session; by default all.")] = None,
    offset: Offset = 0,
    max_tokens: Budget = 2000,
) -> str:
    """The steps that match every term, in the newest run first."""
    among = [_load(session)] if session else lookup.originals(settings.current().store)
    found = search.search(among, search.Query(terms))
    rows = (step_line(step, home.session) | {"session": step.session.info.id} for step, home in found)
    return _page(rows, offset, max_tokens)


def get_flow(session: Session = "latest", max_tokens: Budget = 1500) -> str:
    """Which agent handed what to which, down to the error."""
    return fit_data(flow.flow(_load(session)), max_tokens, _LARGER)


def get_calls(
    session: Session = "latest",
    function: Annotated[str | None, Field(description="A function's name, or #ID for one call.")] = None,
    max_tokens: Budget = 2000,
) -> str:
    """The calls of the project's own functions; of one function, its lines and the variables they changed."""
    return calls.calls_text(_load(session), function or None, max_tokens)


def compare_sessions(a: Session = "latest~1", b: Session = "latest", max_tokens: Budget = 2000) -> str:
    """The actions in which two runs differ, what else changed, and the deltas in latency, tokens and cost."""
    return fit_data(diff.diff(_load(a), _load(b), load=_load), max_tokens, _LARGER)


TOOLS = (
    get_debug_context,
    find_cause,
    get_failures,
    list_sessions,
    list_steps,
    get_step,
    search_steps,
    get_flow,
    get_calls,
    compare_sessions,
)


def _load(session: str) -> Recording:
    return lookup.load(settings.current().store, session)


def _page(rows: Iterable[object], offset: int, max_tokens: int) -> str:
    return fit_rows(
        itertools.islice(rows, offset, None), max_tokens, lambda shown: f"pass offset={offset + shown}"
    )
