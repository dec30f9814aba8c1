"""Turns a recording into a script."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Mapping

import msgspec
from msgspec import Raw

from agentlog.analysis.failures import errors_in
from agentlog.analysis.step_tree import lineage
from agentlog.capture.crashes.storms import ANOTHERS_MESSAGE
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Conditions, Raised
from agentlog.replay.call_index import MARKER, arguments_of
from agentlog.replay.crashes import crashes_of
from agentlog.replay.script import FORMAT, AnyEntry, ModelEntry, Refusal, Script, ToolEntry
from agentlog.settings import SHAPES_FACT
from agentlog.wire.loose import mapping, parsed, string

_split_object = msgspec.json.Decoder(dict[str, Raw]).decode
_split_array = msgspec.json.Decoder(list[Raw]).decode


def script_of(recording: Recording) -> tuple[Script, list[Step]]:
    """Also the step of each of its calls."""
    info, closed = recording.session.info, recording.session.closed
    if info.imported:
        raise Refusal(f"{info.id} was recorded elsewhere, and spans do not hold what a replay needs")
    if recording.facts(SHAPES_FACT) or any(log.info.shapes_only for log in recording.sessions.values()):
        raise Refusal(f"{info.id} holds shapes only (AGENTLOG_VALUES=shapes), so it has no replies to replay")
    if recording.is_partial:
        raise Refusal(f"steps of {info.id} were dropped to keep within AGENTLOG_MAX_MB; record it again")
    script = Script(
        format=FORMAT,
        session=info.id,
        redaction=mapping(next(iter(recording.facts("conditions")), None)).get("redaction", 1),
        crash=next(iter(crashes_of(recording)), None),
        exit_code=closed.exit_code if closed else None,
        timeout=closed.timeout if closed else None,
        tool_patterns=info.tool_patterns,
        conditions=conditions_of(recording),
        generators=_generators(recording),
    )
    for fact in map(mapping, recording.facts("tool")):
        codes = script.fingerprints.setdefault(string(fact.get("name")), [])
        codes += {string(fact.get("code"))}.difference(codes)
    steps = _add_calls(script, recording)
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


def _add_calls(script: Script, recording: Recording) -> list[Step]:
    def is_wrapped(step: Step) -> bool:
        is_function = not (step.fields.get("block") or step.fields.get("inferred"))
        return step.tag == "tool" and step.name in script.fingerprints and is_function

    parts: dict[bytes, int] = {}
    raised = {
        step.failure.id: step.end.raised
        for step in recording.steps
        if step.failure and step.end and step.end.raised
    }
    steps = []
    for step in recording.steps:
        if step.tag not in ("llm", "tool") or step.fields.get("by_provider"):
            continue
        inside = [each.name for each in lineage(step.parent) if is_wrapped(each)]
        entry: AnyEntry
        if is_wrapped(step):
            entry = _tool_entry(step, raised)
        elif step.tag == "llm" and step.request and step.request.url:
            entry = _model_entry(step, parts)
        else:
            if step.tag == "tool" and not inside and step.name not in script.unwrapped:
                script.unwrapped.append(step.name)
            # Without a request or a reply, the SDK failed before it sent anything, and will again.
            elif (
                step.tag == "llm"
                and not inside
                and (step.request or (step.answer and step.answer.format == "gen_ai"))
            ):
                script.off_wire.append(f"step {step.number} ({step.name})")
                script.has_framework_models |= not step.fields.get("block")
            continue
        entry.inside, entry.status, entry.ms = inside, step.status, round(step.ms or 0)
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
        entry.is_left = answer.is_left
        entry.has_raised = any(each.frames for each in causes)
        entry.message = next((each.message for each in causes if [each.type] == answer.attempts[-1:]), "")
    return entry


def _tool_entry(step: Step, raised: Mapping[str, Raised]) -> ToolEntry:
    entry = ToolEntry(step=step.number, name=step.name, args=arguments_of(step.args))
    if (end := step.end) is None:
        return entry
    entry.raised = end.raised
    if failure := step.failure:
        entry.message = failure.error.message
        if failure.like and not entry.message.endswith(ANOTHERS_MESSAGE):
            entry.raised = end.raised or raised.get(failure.like)
    if end.status == "error" and entry.raised is None and failure and failure.error.frames:
        entry.lacks = "its exception repeated so often that its details were not stored"
    for value in filter(None, (end.result, end.returned)):
        if value.is_cut:
            entry.lacks = f"its result ({value.d.get('t')}) was too large, and was cut"
        elif value.kept == "opaque":
            entry.lacks = f"its result ({value.d.get('t')}) is opaque: too large, or not plain data"
        elif value.kept == "redacted" and MARKER.fullmatch(string(value.data)):
            entry.lacks = "its result is a secret, and was redacted"
    if entry.lacks is None:
        entry.result, entry.returned = end.result and end.result.data, end.returned and end.returned.data
    return entry


def _link_overlaps(calls: list[AnyEntry], steps: list[Step]) -> None:
    """So that concurrent calls can end in the order they did."""
    ends = sorted(
        (step.end.ended, index)
        for index, step in enumerate(steps)
        if step.end and step.status != "cancelled" and not calls[index].inside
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
