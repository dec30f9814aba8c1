"""The evidence that goes with a patch, or stands in for one."""

from __future__ import annotations

from agentlog.analysis.errors import core_error, error_text, errors_in, gist, is_on_purpose, leading_frame
from agentlog.analysis.frame_values import FrameValues
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.verdict import verdict_on
from agentlog.journal.recording import Recording
from agentlog.journal.records import Error
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import step_label
from agentlog.views.value_story import how_known
from agentlog.views.value_text import short_value

MAX_ERRORS = 4
MAX_VALUES = 6
MAX_ORIGINS = 4
_ROOM = 160


def evidence(error: Error, case: Investigation | None) -> list[str]:
    lines, values = [], FrameValues(error)
    for position, each in enumerate(errors_in(core_error(error))[:MAX_ERRORS]):
        lines.append(("From " if position else "") + error_text(each))
        if frame := leading_frame(each):
            lines.append(f"  at {frame.file}:{frame.line} in {frame.function}: {frame.code}")
            named = list(values.on_line(frame).items())[:MAX_VALUES]
            lines += [f"  {name} = {short_value(value, _ROOM)}" for name, value in named]
    if case:
        origins = case.trail.origins
        for origin in ([one for one in origins if one.is_central] or origins)[:MAX_ORIGINS]:
            step = origin.step
            label = step_label(reference(step, case.recording.session))
            lines.append(
                f"  {origin.var} came from step {label} ({step.tag} {step.name}; {how_known(origin)})"
            )
    return lines


def where_to_look(error: Error, recording: Recording | None, case: Investigation | None) -> list[str]:
    """At the tool that `why` names, if that raised an exception of its own."""
    cause = verdict_on(case).suspect if case else None
    behind = cause.step.failure if cause and cause.step.tag == "tool" else None
    is_its_own = behind and behind.error.frames and gist(behind.error) not in map(gist, errors_in(error))
    if not (recording and cause and behind and is_its_own):
        return [_place_to_look(error, recording)]
    step = step_label(reference(cause.step, recording.session))
    told = [f"Behind it, {cause.step.name} failed at step {step}:", *evidence(behind.error, None)]
    return [*told, _place_to_look(behind.error, recording)]


def _place_to_look(error: Error, recording: Recording | None) -> str:
    is_a_handlers_own = error.cause and error.implicit_cause and not is_on_purpose(error)
    errors = errors_in(error) if is_a_handlers_own else reversed(errors_in(error))
    frames = (frame for each in errors for frame in each.frames if frame.own)
    place = next((f"{frame.file}:{frame.line}" for frame in frames), "the traceback")
    if recording is None:
        return f"Look at {place}."
    session = recording.session.info.id
    return f"Look at {place} and the steps above, with: agentlog why {session}; agentlog context {session}"
