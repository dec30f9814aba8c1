"""The first step that went wrong, and whose fault it was. docs/investigating.md states the rule."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from agentlog.analysis import exchanges
from agentlog.analysis.checks.request_checks import first_of_each
from agentlog.analysis.failures import Incident, errors_in, incidents, is_the_end, leading_frame
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.finder import Origin, Origins
from agentlog.analysis.origins.traced_values import values_of
from agentlog.analysis.step_tree import lineage, without_neighbours
from agentlog.analysis.suspects import MAX_CALLS_CHECKED, Suspects
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error
from agentlog.short_text import clip
from agentlog.values import Descriptor

MAX_FOLLOWED = 40
MAX_INCIDENTS = 20

Link = Literal["trail", "near", "alone"]

_INVARIANT = re.compile(r'invariant violated by "(.*?)": ', re.DOTALL)
_REJECTS_A_VALUE = re.compile(r"(?:Value|Assertion|Validation|Decode|Parser?|Syntax)(?:Error|Exception)$")
_OUTAGE = re.compile(r"Connect|Timeout|OSError|RateLimit|InternalServer|Overloaded|Unavailable")


@dataclass(slots=True)
class Blame:
    cause: Finding | None = None
    link: Link | None = None
    """How the cause bears on the symptom."""
    symptom: Incident | None = None
    origins: list[Origin] = field(default_factory=list)
    """Of the values that the symptom's line held."""
    package: str | None = None
    others: list[Finding] = field(default_factory=list)
    """What else went wrong and was not put right."""
    unchecked: int = 0


def blame(recording: Recording) -> Blame:
    failures = incidents(recording)
    is_fatal = bool(failures) and is_the_end(failures[0], recording)
    steps = without_neighbours(recording, failures[0].innermost) if is_fatal else recording.steps
    suspects = Suspects(steps)
    found = Blame(unchecked=suspects.unchecked)
    standing = [finding for finding in suspects.findings() if suspects.stands(finding)]
    stuck = None if is_fatal else _stuck(recording)
    unretried = (one for one in failures[:MAX_INCIDENTS] if not any(map(suspects.was_retried, _jobs(one))))
    found.symptom = failures[0] if is_fatal else None if stuck else next(unretried, None)
    if found.symptom:
        _explain(found, found.symptom, suspects, Origins(steps, suspects.oddities))
    if found.cause is None and not is_fatal:
        found.cause = stuck or next((finding for finding in standing if finding.is_telling), None)
        found.link = "alone" if found.cause else None
    told = {found.cause.text if found.cause else None}
    told |= {one.text for one in standing if found.symptom and one.step in found.symptom.crossed}
    found.others = first_of_each(finding for finding in standing if finding.text not in told)
    return found


def _explain(found: Blame, symptom: Incident, suspects: Suspects, finder: Origins) -> None:
    error = symptom.failure.error
    for each in errors_in(error):
        if (named := _INVARIANT.match(each.message)) or each.type == "InvariantError":
            found.cause = Finding(symptom.innermost, "harness", "invariant", clip(each.message, 300))
            found.package, found.link = named[1] if named else None, "trail"
            return
    trail = finder.of_failure(symptom)
    # In `json.loads(ask())`, only the library's frame holds the text.
    library = [frame for frame in error.frames[:1] if not frame.own]
    handed = {name for frame in library for name in (*frame.values, *frame.locals)}
    found.origins = [origin for origin in trail.origins if origin.is_central or origin.var in handed]
    found.origins = found.origins or _unnamed_reply(symptom, suspects)
    raised_in = [step for step in symptom.crossed if step.tag in ("tool", "llm")]
    if raised_in and _OUTAGE.search(error.type):
        found.cause, found.link = next(iter(suspects.findings(raised_in)[-1:]), None), "trail"
        return
    sources = [*(origin.step for origin in found.origins), *raised_in]
    direct = {*sources, *filter(None, map(finder.asker, raised_in))}
    on_trail = [
        finding
        for finding in suspects.findings(_upstream(sources, suspects, finder))
        if finding.step in direct or (finding.is_telling and suspects.stands(finding))
    ]
    rejected = [one for one in _rejected(symptom, found.origins, finder) if not suspects.findings([one.step])]
    if causes := [*on_trail, *rejected]:
        found.cause, found.link = min(causes, key=lambda finding: finding.order), "trail"
        return
    nearby = _upstream(_nearby(symptom, trail.origins, suspects), suspects, finder) if not sources else ()
    found.cause = next(
        (one for one in suspects.findings(nearby) if one.is_telling and suspects.stands(one)), None
    )
    found.link = "near" if found.cause else None


def _unnamed_reply(symptom: Incident, suspects: Suspects) -> list[Origin]:
    """In `float(ask())` no variable holds the reply, but the message or a library's frame does."""
    error, at = symptom.failure.error, symptom.failure.at
    ended = [step for step in suspects.conversations.calls if step.end and step.end.ended <= at]
    if (
        not ended
        or suspects.conversations.reply(ended[-1]).tool_calls
        or not _REJECTS_A_VALUE.search(error.type)
    ):
        return []
    said = exchanges.reply_text(ended[-1])
    library = [frame for frame in error.frames[:1] if not frame.own]
    held = [value.data for frame in library for value in (frame.values | frame.locals).values()]
    is_quoted = repr(said.strip())[:100] in error.message or repr(said)[:100] in error.message
    return [Origin("input", ended[-1], "equal")] if is_quoted or said in held else []


def _upstream(sources: Iterable[Step], suspects: Suspects, finder: Origins) -> Iterator[Step]:
    """The steps, where their arguments came from, and all that their conversations had held."""
    talks = suspects.conversations
    queue = list(dict.fromkeys(sources))
    seen = set(queue)
    for step in islice(queue, MAX_FOLLOWED):
        yield step
        for earlier in islice(talks.history(step), MAX_CALLS_CHECKED):
            yield from (earlier, *talks.tools_of(earlier))
        for source in (*(origin.step for origin in finder.of_step(step).origins), finder.asker(step)):
            if source is not None and source not in seen:
                seen.add(source)
                queue.append(source)


def _rejected(symptom: Incident, origins: list[Origin], finder: Origins) -> Iterator[Finding]:
    """A value that looked sound when it was produced, and that the failing line could not use."""
    error = symptom.failure.error
    held = {name: value.d for name, value, _ in reversed(list(values_of(error)))}
    is_only_source = len({origin.step for origin in origins}) == 1
    for origin in origins:
        step, d = origin.step, held.get(origin.var, {})
        # A tool that fails on arguments which its schema allows is itself at fault.
        if step.tag not in ("tool", "llm") or origin.by in ("asked", "part", "computed"):
            continue
        is_refused = is_only_source and any(_refuses(each, step, d) for each in errors_in(error))
        if not is_refused and not _trips_on_nothing(error, d):
            continue
        text = f"the value that the program could not use ({error.type})"
        sources = [one.step for one in finder.of_step(step).origins if one.by != "asked"]
        if step.tag == "llm":
            yield Finding(step, "model", "value_rejected", f"it wrote {text}")
        elif is_refused and sources:
            text = f"{step.name} returned {text}, but may only have been given a wrong one"
            yield Finding(step, "undetermined", "value_rejected", text, tuple(sources[:3]))
        else:
            yield Finding(step, "tool", "value_rejected", f"{step.name} returned {text}")


def _trips_on_nothing(error: Error, d: Descriptor) -> bool:
    if d.get("t") == "NoneType":
        return "NoneType" in error.message
    is_empty = d.get("n") == 0 or d.get("v") in ("", [], {})
    return (
        error.type in ("IndexError", "KeyError", "ZeroDivisionError")
        if is_empty
        else (error.type == "ZeroDivisionError" and d.get("v") == 0)
    )


def _refuses(error: Error, source: Step, d: Descriptor) -> bool:
    if error.type == "KeyError" and source.tag == "llm":
        # The model named the key, or left out one that it was asked for.
        key = error.message.strip("'")
        return key == d.get("v") or key in " ".join(exchanges.new_input(source))
    return bool(_REJECTS_A_VALUE.search(error.type))


def _nearby(symptom: Incident, origins: list[Origin], suspects: Suspects) -> list[Step]:
    """For a failure whose line shows no origin: the steps that the code around it had just dealt with."""
    error, at = symptom.failure.error, symptom.failure.at
    ended = [step for step in suspects.conversations.steps if step.end and step.end.ended <= at]
    last = [step for step in ended if step.tag in ("tool", "llm", "span")][-1:]
    just_failed = [step for step in last if step.status == "error" and step.session is symptom.step.session]
    if "'NoneType'" in error.message:  # A handler may have turned a failure into None.
        return just_failed
    if error.frames and not error.frames[0].code.startswith(("raise", "assert")):
        return []
    own = leading_frame(error)
    names = {*own.values, *own.locals} if own else set()
    held = [origin.step for origin in origins if origin.var.partition("[")[0] in names]
    # Code that gives up on a loop, and an agent that fails within a framework, hold no value from the model.
    newest = [step for step in ended if step.tag == "llm"][-1:]
    is_looping = any(one.kind == "loop" and list(one.others) == newest for one in suspects.findings())
    inside = [step for step in newest if is_looping or symptom.innermost in lineage(step)]
    return [*held, *just_failed, *inside]


def _jobs(incident: Incident) -> list[Step]:
    return [step for step in incident.crossed if step.tag != "error"]


def _stuck(recording: Recording) -> Finding | None:
    """The step in which the run was killed or timed out."""
    unfinished = [step for step in recording.steps if step.status == "incomplete"]
    closed = recording.session.closed
    if not unfinished or (closed and not (closed.signal or closed.timeout)):
        return None
    step = unfinished[-1]
    if closed and closed.timeout and step.tag in ("tool", "llm"):
        text = f"{step.name} had not returned when the run timed out after {closed.timeout:g} s"
        return Finding(step, "tool" if step.tag == "tool" else "model", "never_returned", text)
    ending = f"killed by {closed.signal}" if closed and closed.signal else "stopped"
    return Finding(
        step, "undetermined", "never_returned", f"{step.name} was running when the run was {ending}"
    )
