"""The evidence that goes with a patch, or stands in for one."""

from __future__ import annotations

from agentlog.analysis.failures import FrameValues, Incident, error_text, errors_in, leading_frame
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.symptoms import Symptom
from agentlog.journal.recording import Recording
from agentlog.journal.records import Error
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import short_value, step_label
from agentlog.views.value_story import how_known

MAX_ERRORS = 4
MAX_VALUES = 6
MAX_ORIGINS = 4
_ROOM = 160


def evidence(error: Error, recording: Recording | None, incident: Incident | None) -> list[str]:
    lines, values = [], FrameValues(error)
    for each in errors_in(error)[:MAX_ERRORS]:
        lines.append(("" if each is error else "From ") + error_text(each))
        if frame := leading_frame(each):
            lines.append(f"  at {frame.file}:{frame.line} in {frame.function}: {frame.code}")
            named = list(values.on_line(frame).items())[:MAX_VALUES]
            lines += [f"  {name} = {short_value(value, _ROOM)}" for name, value in named]
    if recording and incident:
        origins = Investigation(recording, Symptom("exception", incident=incident)).trail.origins
        for origin in ([one for one in origins if one.is_central] or origins)[:MAX_ORIGINS]:
            step = origin.step
            label = step_label(reference(step, recording.session))
            lines.append(
                f"  {origin.var} came from step {label} ({step.tag} {step.name}; {how_known(origin)})"
            )
    return lines


def where_to_look(error: Error, recording: Recording | None) -> str:
    frames = (frame for each in reversed(errors_in(error)) for frame in each.frames if frame.own)
    place = next((f"{frame.file}:{frame.line}" for frame in frames), "the traceback")
    if recording is None:
        return f"Look at {place}."
    session = recording.session.info.id
    return f"Look at {place} and the steps above, with: agentlog why {session}; agentlog context {session}"
