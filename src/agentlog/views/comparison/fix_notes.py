"""What two runs do and do not show of a failure that is gone. To stop raising is not yet to be right."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.analysis.actions import has_failed
from agentlog.analysis.audit import Audit
from agentlog.analysis.errors import core_error, leading_frame
from agentlog.analysis.failures import Incident
from agentlog.analysis.origins.source_flow import last_name
from agentlog.analysis.verdict import verdict_on
from agentlog.journal.recording import Step
from agentlog.short_text import clip
from agentlog.views.comparison.hidden_failures import was_saved_since
from agentlog.views.comparison.run_pair import RunPair
from agentlog.views.value_text import short_value

MOST_FAILURES = 3


def fix_notes(runs: RunPair) -> list[str]:
    notes = (note for failure in runs.fixed[:MOST_FAILURES] for note in _on_failure(failure, runs))
    return list(dict.fromkeys((*notes, *_on_its_cause(runs))))


def _on_failure(failure: Incident, runs: RunPair) -> Iterator[str]:
    frame = leading_frame(core_error(failure.failure.error))
    if (tool := _mended_tool(failure, runs)) and tool.result:
        yield f"{clip(tool.name, 60)} (step {tool.number}) now gives {short_value(tool.result)}"
    elif frame and frame.own and failure.innermost.tag == "error":
        yield f"the failure in {clip(frame.function, 60)} is gone, but no result from there was compared"
    if frame and frame.own and not failure.was_handled and was_saved_since(frame, runs.new):
        yield f"{clip(frame.file, 80)} was saved after the new run, so it was not read for a silent handler"


def _mended_tool(failure: Incident, runs: RunPair) -> Step | None:
    """A plain function that a model asked for is a step only once it returns."""
    functions = {frame.function.rpartition(".")[2] for frame in failure.failure.error.frames if frame.own}
    for old, new in ((pair.a, pair.b) for pair in runs.pairs if pair.b and pair.b.step.tag == "tool"):
        if old:
            is_its_call = old.input_key == new.input_key and old.step in failure.all_steps
        else:
            is_its_call = failure.innermost.tag == "error" and last_name(new.step) in functions
        if is_its_call and not has_failed(new.step):
            return new.step
    return None


def _on_its_cause(runs: RunPair) -> Iterator[str]:
    before, after = runs.cases
    cause = verdict_on(before).cause if before.incident in runs.fixed else None
    if cause is None or cause.step.failure:
        return
    alike = (one for one in Audit(after).standing if one.kind == cause.kind)
    if again := next((one for one in alike if one.step.name == cause.step.name), None):
        step = f"{clip(again.step.name, 60)} (step {again.step.number})"
        yield f"a fault like its cause is still in {step}: {clip(again.text, 200)}"
