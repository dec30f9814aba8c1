"""Errors that stand for others: wrapped by the program or a library, or raised again by a pool."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from agentlog.analysis.errors import core_error, errors_in, gist, is_own_check, stems_from_its_cause
from agentlog.analysis.failures import Incident
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame

_AROUND_A_CHECK = re.compile("^(?!RetryError$).*(?:Validat|Retr[iy]|ModelBehavior)")
"""tenacity's `RetryError` wraps whatever it retried."""
_LEAST_QUOTED = 16
_MOST_CALLS_BACK = 100
_OF_A_TEAMS_ERROR = re.compile(r"^Unhandled message in agent container: .*GroupChatError")
_OF_A_GUARDRAIL = re.compile(r"^\w*GuardrailTripwire|guardrail.{0,8} validation after")


def without_relays(found: list[Incident]) -> list[Incident]:
    """An exception that the program wrapped in another, or that a pool raised again, is no second failure."""
    if len(found) < 2:
        return found
    by_text = {gist(one.failure.error): one for one in reversed(found)}
    # One that left a worker through a tool is on record as that tool's.
    in_pools = {gist(one.failure.error): one for one in reversed(found) if one.how in ("in a pool", None)}
    calls = sorted((one for one in found if one.step.tag == "llm" and not one.was_retried), key=_when)
    kept: dict[Incident, Incident] = {}
    relayed = set[Incident]()
    for outer in found:
        if outer in relayed:
            continue
        whole = _with_quoted_cause(outer, found)
        error = whole.failure.error
        for relay in filter(_came_from_a_pool, errors_in(error)):
            worker = in_pools.get(gist(relay))
            if worker and worker.step.session.info.process != outer.step.session.info.process:
                whole = _joined(whole, relay, worker)
                relayed.add(worker)
        # A library logs an error of its own for a call's, as LiteLLM does before it falls back.
        for each in errors_in(error)[1:] if is_a_librarys_note(outer) else _wrapped_by(error):
            inner = by_text.get(gist(each))
            if inner and inner.how is None and inner not in kept and inner is not outer:
                lead, rest = (inner, whole) if is_a_librarys_note(whole) else (whole, inner)
                whole = replace(lead, wrapped=lead.wrapped + rest.all_steps)
                whole.was_retried |= whole.was_handled and inner.was_retried
                relayed.add(inner)
        for inner in _restated_by(outer, found):
            whole = replace(whole, wrapped=whole.wrapped + inner.all_steps)
            if not whole.failure.error.cause and error.message.startswith(f"{inner.failure.error.type}: "):
                whole = _with_cause(whole, inner.failure.error)
            relayed.add(inner)
        if (call := _refusal_behind(outer, calls)) and call not in kept:
            whole = replace(whole, wrapped=whole.wrapped + call.all_steps)
            relayed.add(call)
        kept[outer] = whole
    return list(kept.values())


def _when(incident: Incident) -> int:
    return incident.failure.at


def _refusal_behind(outer: Incident, calls: list[Incident]) -> Incident | None:
    """A call that was seen as HTTP has only the provider's words, and its client then raises with them."""
    error = outer.failure.error
    if not error.frames or error.frames[0].own or any(step.tag == "llm" for step in outer.all_steps):
        return None
    earlier = calls[max(0, (end := bisect(calls, _when(outer), key=_when)) - _MOST_CALLS_BACK) : end]
    last = next((one for one in reversed(earlier) if one.step.session is outer.step.session), None)
    said = last.failure.error if last else None
    is_quoted = (
        said and not said.frames and len(said.message) >= _LEAST_QUOTED and said.message in error.message
    )
    return last if is_quoted else None


def _restated_by(outer: Incident, found: list[Incident]) -> Iterator[Incident]:
    """AutoGen logs an agent's exception, passes it round the team as text, and raises that text."""
    error = outer.failure.error
    if outer.was_handled or not error.frames or error.frames[0].own:
        return
    for one in filter(is_a_librarys_note, found):
        said = one.failure.error
        is_quoted = error.message.startswith(f"{said.type}: {said.message}")
        if one.failure.at < outer.failure.at and (is_quoted or _OF_A_TEAMS_ERROR.search(said.message)):
            yield one


def _with_quoted_cause(outer: Incident, found: list[Incident]) -> Incident:
    """The program kept only the words of a call's exception, and later raised an error with them."""
    error = outer.failure.error
    if outer.was_handled or error.cause or not is_own_check(error):
        return outer
    caught = (
        one for one in found if one.how is None and not one.was_retried and one.failure.at < outer.failure.at
    )
    said = (one.failure.error for one in caught if one.step.session is outer.step.session)
    quoted = [one for one in said if len(one.message) >= _LEAST_QUOTED and one.message in error.message]
    if len(quoted) != 1 or _reads_another_result(error.frames[0], quoted[0].message):
        return outer
    return _with_cause(outer, quoted[0])


def _with_cause(outer: Incident, cause: Error) -> Incident:
    error = structs.replace(outer.failure.error, cause=cause)
    return replace(outer, failure=structs.replace(outer.failure, error=error))


def _reads_another_result(frame: Frame, words: str) -> bool:
    """Then the `raise` may be about that, and only add the words as a remark."""
    others = (name for name, value in frame.values.items() if words not in str(value.data))
    return any(flow.results or flow.inputs for flow in map(frame.flows.get, others) if flow)


def as_raised(error: Error, steps: list[Step]) -> Error:
    """A worker's own error in place of its pool's copy, which has none of the worker's frames."""
    failures = (step.failure.error for step in reversed(steps) if step.failure)
    own = (one for one in failures if gist(one) == gist(error) and not _came_from_a_pool(one))
    return next(own, error) if _came_from_a_pool(error) else error


def is_a_librarys_note(incident: Incident) -> bool:
    """A library wrapped an exception and logged that, as an MCP server does, so the wrapper adds nothing."""
    frames = incident.failure.error.frames
    return incident.how == "logged" and bool(frames) and not frames[0].own


def _came_from_a_pool(error: Error) -> bool:
    return error.cause is not None and error.cause.type.endswith("RemoteTraceback")


def _joined(outer: Incident, relay: Error, worker: Incident) -> Incident:
    """With the worker's own error in place of the pool's copy, however deep that is wrapped."""

    def mended(error: Error) -> Error:
        if error is relay:
            return worker.failure.error
        if not any(each is relay for each in errors_in(error)):
            return error
        cause = error.cause and mended(error.cause)
        return structs.replace(error, cause=cause, members=list(map(mended, error.members)))

    if relay is core_error(outer.failure.error):
        return replace(outer, failure=worker.failure, crossed=outer.crossed + worker.crossed)
    failure = structs.replace(outer.failure, error=mended(outer.failure.error))
    return replace(outer, failure=failure, wrapped=outer.wrapped + worker.crossed)


def validator_behind(error: Error) -> Frame | None:
    """The program's own check that raised, where a library called it and then raised an error of its own."""
    wrappers = (one for one in errors_in(error) if _AROUND_A_CHECK.search(one.type))
    for outer in wrappers:
        for inner in _wrapped_by(outer):
            # A check may fail in a library that it calls. Whatever is retried may do that too.
            if own := [one for one in inner.frames[: None if "Validat" in outer.type else 1] if one.own]:
                return own[0]
    return None


def is_from_a_guardrail(error: Error) -> bool:
    """A framework raised because a check of the program's said no, which leaves no frame of the check."""
    is_a_librarys = not any(frame.own for frame in error.frames[:1])
    return is_a_librarys and not error.cause and bool(_OF_A_GUARDRAIL.search(f"{error.type} {error.message}"))


def _wrapped_by(error: Error) -> Iterator[Error]:
    for inner in [*error.members, *([error.cause] if error.cause and stems_from_its_cause(error) else [])]:
        yield from (inner, *_wrapped_by(inner))
