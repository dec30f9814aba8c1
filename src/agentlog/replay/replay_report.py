"""The messages printed before and after a replay. Pure."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from agentlog.replay.call_index import canonical
from agentlog.replay.outcome import Outcome
from agentlog.replay.script import AnyEntry, ModelEntry, Plan, Script, ToolEntry
from agentlog.replay.shared_state import Divergence
from agentlog.short_text import counted, shared_start
from agentlog.terminal import one_line

MAX_NAMED = 6
MAX_DIFF_LINES = 60
MAX_LINE_CHARS = 200
MAX_COMPARED = 50
NOT_PINNED = "the clock, uuid4, os.urandom, hash order, files, other generators and child processes' random"


def start_lines(plan: Plan) -> Iterator[str]:
    script = plan.script
    due = [each for each in script.calls[: plan.live_from] if set(each.inside) <= set(plan.live_tools)]
    models = sum(isinstance(each, ModelEntry) for each in due)
    answered = [each for each in due if isinstance(each, ToolEntry) and each.name not in plan.live_tools]
    tools = sum(not (each.kind == "mcp" and each.is_optional) for each in answered)
    calls = f"{counted(models, 'model call')} and {counted(tools, 'tool call')}"
    alone = f", {one_line(script.alone)} alone" if script.alone else ""
    yield f"replaying {script.session}{alone}: {calls} from the record"
    if plan.live_tools:
        yield f"runs for real: {some(plan.live_tools)}"
    unwrapped = some([name for name in script.unwrapped if name not in plan.live_tools])
    yield f"all other code runs{f', {unwrapped} included' if unwrapped else ''}, " + (
        "and has its effects for real"
        if plan.allow_effects
        else "but its files go to scratch copies, and any other effect stops the replay"
    )
    if script.stdin and script.stdin.kept == "opaque":
        yield "standard input was too large to keep: give it to this command again"
    elif script.stdin and script.stdin.kept == "redacted":
        yield "standard input was redacted, so the program gets <redacted:…> in it"
    for name in plan.live_tools:
        if outer := [
            each.inside[-1] for each in script.calls if each.name == name and each.inside and each not in due
        ]:
            yield f"inside {outer[0]}, {name} runs only with --live-tool {outer[0]} too"
    if script.off_wire:
        yield (
            f"{some(script.off_wire)} was not recorded over HTTP and cannot be replayed: "
            "that code runs for real, and the replay stops if it opens a connection from Python"
        )
    if plan.continues:
        yield "from the first call that is not on record, the model is called and effects happen for real"
    pinned = " and ".join(sorted(script.generators))
    yield f"{f'put back as recorded: {pinned}; ' if pinned else ''}not pinned: {NOT_PINNED}"


def findings(outcome: Outcome) -> Iterator[str]:
    """A line that starts with a space belongs to the one before."""
    if outcome.loose:
        yield f"loose match, with UUIDs, timestamps or secrets masked: {some(outcome.loose)}"
    if outcome.redacted:
        steps = some(outcome.redacted)
        yield f"the program got <redacted:…> in place of a secret, which may change what it does: {steps}"
    for name in outcome.changed_tools:
        what = "the new code ran" if outcome.plan.tries_fix else f"--live-tool {name} runs the new code"
        yield f"the code of {name} has changed since the recording; {what}"
    for effect in outcome.held_back:
        yield f"{effect}, so its recorded result stood in; --live-tool runs a tool for real"
    if outcome.unanswered_tools:
        yield f"ran, since the recorded result cannot be rebuilt: {some(outcome.unanswered_tools)}"
    if outcome.scratch_files:
        yield f"writes went to scratch copies, which are now gone: {some(outcome.scratch_files)}"
    if outcome.unrecorded_tools:
        yield f"ran, on arguments that were not recorded: {some(outcome.unrecorded_tools)}"
    if outcome.divergence is not None:
        yield from _divergence(outcome, outcome.divergence)
        if outcome.failed_again:
            yield from _ending(outcome)
        return
    if outcome.plan.continues:
        yield from _continued(outcome)
    if outcome.unused and not outcome.live_at:
        labels = [each.label for each in outcome.unused]
        yield f"{counted(len(labels), 'recorded call')} never made: {some(labels)}"
    if outcome.plan.live_from is None:
        yield from _ending(outcome)


def next_steps(outcome: Outcome) -> Iterator[str]:
    """After `agentlog replay`."""
    if outcome.plan.continues:
        yield f"the new session is {outcome.recording.session.info.id}"
    elif outcome.divergence is not None and outcome.divergence.kind is not None:
        yield if_meant("FILE")


def if_meant(test: str) -> str:
    return (
        "if the change is meant, `agentlog replay --continue` goes on live from here, "
        f"and `agentlog make-test --update {test}` does so for a made test and rewrites its recording"
    )


def _continued(outcome: Outcome) -> Iterator[str]:
    if outcome.live_at is None:
        yield "the program never left the record, so no model was called"
        return
    yield f"went live at {outcome.live_at}, which the record does not hold"
    if reused := [name for name in outcome.reused if name not in outcome.changed_tools]:
        yield (
            f"after that, calls of {some(reused)} that are on record were not made again; "
            "if their results may have changed, add --live-tool NAME"
        )


def _ending(outcome: Outcome) -> Iterator[str]:
    script = outcome.plan.script
    crash, code = script.crash or script.fixed, script.exit_code
    if crash is not None and outcome.failed_again:
        yield f"the recorded failure happened again: {crash.headline}"
        return
    if crash is not None:
        yield f"the recorded failure did not happen again: {crash.headline}"
    if new := [each for each in outcome.crashes if not each.was_handled]:
        yield f"the program failed in another way: {new[0].headline}"
    elif crash is None and code not in (None, outcome.ending.closed.exit_code):
        yield f"the recorded run exited with {code}"


def _divergence(outcome: Outcome, divergence: Divergence) -> Iterator[str]:
    script = outcome.plan.script
    if divergence.is_past_end:
        yield f"the program got past the recorded failure, and was stopped there: {divergence.reason}"
        return
    if divergence.is_effect:
        yield f"the replay stopped: {divergence.reason}"
        return
    expected = _expected(script, divergence, outcome.unused)
    if expected is not None:
        place = f"at {expected.label}"
    else:
        place = f"after {script.calls[-1].label}, the last on record" if script.calls else "at its first call"
    yield f"diverged {place}: {divergence.reason}"
    if divergence.request is not None:
        old = _request(script, expected) if expected and _is_alike(expected, divergence) else {}
        yield from (f"  {line}" for line in _diff(old, divergence.request))


def _expected(script: Script, divergence: Divergence, unused: list[AnyEntry]) -> AnyEntry | None:
    """The call that it concerns; else the one most like the new call among those still due."""
    if divergence.entry is not None:
        return script.calls[divergence.entry]
    alike = [each for each in unused if _is_alike(each, divergence)]
    new = set(_lines(divergence.request))
    return min(
        alike[:MAX_COMPARED],
        key=lambda each: len(new.symmetric_difference(_lines(_request(script, each)))),
        default=next(iter(unused), None),
    )


def _is_alike(entry: AnyEntry, divergence: Divergence) -> bool:
    return isinstance(entry, ModelEntry) if divergence.kind == "model" else entry.name == divergence.name


def _request(script: Script, entry: AnyEntry) -> dict[str, Any]:
    return script.request_of(entry) if isinstance(entry, ModelEntry) else entry.args


def _lines(data: object) -> list[str]:
    text = json.dumps(json.loads(canonical(data)), indent=2, ensure_ascii=False)
    return text.replace("\\n", "\\n\n").split("\n")


def _diff(old: object, new: object) -> Iterator[str]:
    lines = list(
        difflib.unified_diff(_lines(old) if old else [], _lines(new), "recorded", "now", n=2, lineterm="")
    )
    shown = lines[:MAX_DIFF_LINES]
    for line in shown:
        # A long line is shown from just before it differs from its counterpart.
        others = [other[1:] for other in shown if {line[0], other[0]} == {"-", "+"}]
        same = max((shared_start(line[1:], other) for other in others), default=0)
        skipped = same - MAX_LINE_CHARS // 4 if len(line) > MAX_LINE_CHARS else 0
        text = f"{line[0]}…{line[1 + skipped :]}" if skipped > 0 else line
        yield one_line(text if len(text) <= MAX_LINE_CHARS else f"{text[:MAX_LINE_CHARS]}…")
    if len(lines) > len(shown):
        yield f"… and {len(lines) - len(shown)} more lines"


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
