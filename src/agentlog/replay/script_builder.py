"""Turns a recording into a script."""

from __future__ import annotations

import contextlib
import heapq
import itertools
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

import msgspec
from msgspec import Raw

from agentlog.analysis.errors import errors_in
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Conditions
from agentlog.replay.crashes import crashes_of
from agentlog.replay.script import FORMAT, AnyEntry, ModelEntry, Refusal, Script, ToolEntry
from agentlog.replay.span_script import script_of_spans
from agentlog.replay.tool_entries import ToolEntries
from agentlog.settings import SHAPES_FACT
from agentlog.wire.loose import mapping, parsed, string
from agentlog.wire.streams import Packed

_split_object = msgspec.json.Decoder(dict[str, Raw]).decode
_split_array = msgspec.json.Decoder(list[Raw]).decode


def script_of(recording: Recording) -> tuple[Script, list[Step]]:
    """Also the step of each of its calls."""
    info, closed = recording.session.info, recording.session.closed
    if recording.facts(SHAPES_FACT) or any(log.info.shapes_only for log in recording.sessions.values()):
        raise Refusal(f"{info.id} holds shapes only (AGENTLOG_VALUES=shapes), so it has no replies to replay")
    if info.imported and not (recording.dropped or recording.unread):
        return script_of_spans(recording)
    if recording.is_cut:
        raise Refusal(f"steps of {info.id} were dropped to keep within AGENTLOG_MAX_MB; record it again")
    tools, given = ToolEntries(recording), recording.session.input
    # What failed in a command will not fail again, since the command will not run.
    replayed = replace(recording, steps=[step for step in recording.steps if not tools.calls_around(step)])
    script = Script(
        format=FORMAT,
        session=info.id,
        recorded_on=date.fromtimestamp((recording.steps[-1] if recording.steps else info).started / 1e9),
        redaction=mapping(next(iter(recording.facts("conditions")), None)).get("redaction", 1),
        crash=next(iter(crashes_of(replayed if tools.unlisted else recording)), None),
        exit_code=closed.exit_code if closed else None,
        timeout=closed.timeout if closed else None,
        tool_patterns=info.tool_patterns,
        conditions=conditions_of(recording),
        generators=_generators(recording),
        stdin=given.body if given and given.protocol == "stdin" else None,
    )
    for fact in map(mapping, recording.facts("tool")):
        codes = script.fingerprints.setdefault(string(fact.get("name")), [])
        codes += {string(fact.get("code"))}.difference(codes)
    steps = _add_calls(script, recording, tools)
    answered = {entry.name for entry in script.calls if isinstance(entry, ToolEntry)}
    script.unwrapped = [name for name in script.unwrapped if name not in answered]
    _name_callers(script.calls, steps)
    _link_overlaps(script.calls, steps)
    return script, steps


def conditions_of(recording: Recording) -> Conditions | None:
    with contextlib.suppress(msgspec.ValidationError, IndexError):
        return msgspec.convert(recording.facts("conditions")[0], Conditions)
    return None


def _generators(recording: Recording) -> dict[str, str]:
    own = recording.session.facts
    unused = [fact.value for fact in own if fact.name == "generator unused"]
    found = (mapping(fact.value) for fact in own if fact.name == "generator")
    return {
        string(one.get("module")): string(one.get("state"))
        for one in found
        if one.get("module") not in unused
    }


def _add_calls(script: Script, recording: Recording, tools: ToolEntries) -> list[Step]:
    parts: dict[bytes, int] = {}
    steps = []
    for step in heapq.merge(recording.steps, _in_order(tools.unlisted), key=lambda step: step.started):
        if step.tag not in ("llm", "tool") or step.fields.get("by_provider"):
            continue
        inside = [each.name for each in lineage(step.parent) if tools.is_answerable(each)]
        inside += tools.calls_around(step)
        entry: AnyEntry
        if step in tools.unlisted:
            entry = tools.unlisted[step]
        elif tools.is_answerable(step):
            entry = tools.entry_of(step)
        elif step.tag == "llm" and step.request and step.request.url:
            entry = _model_entry(step, parts)
            entry.status = step.status
        else:
            if step.tag == "tool" and not inside and step.name not in script.unwrapped:
                script.unwrapped.append(step.name)
            # Without a request or a reply, the SDK failed before it sent anything, and will again.
            elif (
                step.tag == "llm"
                and not inside
                and (step.request or (step.answer and step.answer.format == "gen_ai"))
            ):
                place = "" if step.session is recording.session else f" of {step.session.info.id}"
                script.off_wire.append(f"step {step.number}{place} ({step.name})")
                script.has_framework_models |= not step.fields.get("block")
            continue
        entry.inside, entry.ms = inside, round(step.ms or 0)
        entry.session = None if step.session is recording.session else step.session.info.id
        script.calls.append(entry)
        steps.append(step)
    script.parts = [parsed(raw) for raw in parts]
    return steps


def _model_entry(step: Step, parts: dict[bytes, int]) -> ModelEntry:
    def index(raw: Raw) -> int:
        return parts.setdefault(bytes(raw), len(parts))

    if step.request is None or (body := step.request_body()) is None:
        raise Refusal(f"part of the request of step {step.number} is missing from the journal")
    request: dict[str, int | list[int]] = {
        key: list(map(index, _split_array(raw))) if memoryview(raw)[0] == ord("[") else index(raw)
        for key, raw in _split_object(body).items()
    }
    entry = ModelEntry(step=step.number, name=step.name, format=step.request.format, request=request)
    if answer := step.answer:
        entry.attempts, entry.paced, entry.headers = answer.attempts, answer.paced, answer.headers
        entry.streamed, entry.deltas, entry.reply = answer.streamed, answer.deltas, parsed(bytes(answer.body))
        causes = errors_in(step.failure.error) if step.failure else []
        entry.is_left, entry.events = answer.is_left, _events(answer.events)
        entry.has_raised = any(each.frames for each in causes)
        entry.message = next((each.message for each in causes if [each.type] == answer.attempts[-1:]), "")
    return entry


def _in_order(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: step.started)


def _name_callers(calls: list[AnyEntry], steps: list[Step]) -> None:
    """Only where one tool or model had several, so that most recordings are no longer for it."""
    lanes: dict[str, set[int]] = {}
    for step in steps:
        lanes.setdefault(step.name, set()).add(step.lane)
    for entry, step in zip(calls, steps, strict=True):
        entry.lane = step.lane if len(lanes[step.name]) > 1 else 0


def _events(stored: Raw) -> Packed | None:
    events: Packed | None = msgspec.json.decode(stored, type=Packed | None)
    return events


def _link_overlaps(calls: list[AnyEntry], steps: list[Step]) -> None:
    """So that concurrent calls can end in the order they did."""
    ends = sorted(
        (step.end.ended, index)
        for index, step in enumerate(steps)
        if step.end and calls[index].status != "cancelled" and not calls[index].inside
        if getattr(calls[index], "kind", None) != "command"
        if not (step.result and step.result.d.get("t") == "generator")
    )
    for (ended, earlier), (_, later) in itertools.pairwise(ends):
        step = steps[later]
        first_chunk_ms = step.answer.first_chunk_ms if step.answer else None
        # What began while a stream was being read may be waiting for that stream.
        is_independent = (
            first_chunk_ms is None or steps[earlier].started < step.started + first_chunk_ms * 1e6
        )
        if ended > step.started and is_independent:
            calls[later].after = earlier
