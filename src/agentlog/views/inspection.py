"""One step whole, with links to where its values came from."""

from __future__ import annotations

from agentlog.analysis.errors import leading_frame
from agentlog.analysis.failures import Incident
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.symptoms import Symptom
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import beyond_descriptors, step_detail
from agentlog.views.listing import Row


class Inspector:
    """Does once what every step of a recording needs."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._case = recording, Investigation(recording)
        self._whole = Investigation(recording, Symptom("value"))
        """For the steps of other requests than the one that failed."""

    def inspect(self, step: Step) -> Row:
        """`origins` are of its arguments, and `error.origins` of the values where it failed."""
        row: Row = {"id": step.first.span} | step_detail(step, self._recording)
        case = self._case if step in self._case.steps else self._whole
        row["origins"] = self._links(case.origins.of_step(step).origins)
        if step in case.odd:
            row["odd"] = case.odd[step].text
        if step.failure:
            crossed = [other for other in self._recording.steps if other.failure is step.failure]
            row["error"]["origins"] = self._links(case.about(Incident(step.failure, crossed)).trail.origins)
            _add_to_frames(row["error"], step.failure.error)
        return row

    def _links(self, origins: list[Origin]) -> list[Row]:
        return [
            {"var": origin.var, "by": origin.by, "path": origin.path, "name": origin.step.name}
            | {"id": origin.step.first.span, **reference(origin.step, self._recording.session)}
            | {"frames": [f"{frame.file}:{frame.line} {frame.function}" for frame in origin.frames]}
            for origin in origins
        ]


def _add_to_frames(row: Row, error: Error) -> None:
    """Which frames are the program's `own`, and the `values` that their descriptors cut short."""
    if leading := leading_frame(error):
        row["leading_frame"] = error.frames.index(leading)
    for shown, frame in zip(row.get("frames", ()), error.frames, strict=True):
        shown |= {"own": frame.own, "values": beyond_descriptors(frame.values | frame.locals)}
    if error.cause:
        _add_to_frames(row.get("cause") or row["context"], error.cause)
    for shown, member in zip(row.get("members", ()), error.members, strict=True):
        _add_to_frames(shown, member)
