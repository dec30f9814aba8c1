"""One step whole, with links to where its values came from."""

from __future__ import annotations

from agentlog.analysis.checks.result_checks import oddities
from agentlog.analysis.failures import Incident, leading_frame
from agentlog.analysis.origins.finder import Origin, Origins
from agentlog.journal.recording import Recording, Step
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import step_detail
from agentlog.views.listing import Row


class Inspector:
    """Does once what every step of a recording needs."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._odd = {oddity.step: oddity for oddity in oddities(recording.steps)}

    def inspect(self, step: Step) -> Row:
        """`origins` are of its arguments, and `error.origins` of the values where it failed."""
        row: Row = {"id": step.first.span} | step_detail(step, self._recording)
        finder = Origins(self._recording.steps, self._odd.values())
        row["origins"] = self._links(finder.of_step(step).origins)
        if step in self._odd:
            row["odd"] = self._odd[step].text
        if step.failure:
            crossed = [other for other in self._recording.steps if other.failure is step.failure]
            row["error"]["origins"] = self._links(finder.of_failure(Incident(step.failure, crossed)).origins)
            if frame := leading_frame(step.failure.error):
                row["error"]["leading_frame"] = step.failure.error.frames.index(frame)
        return row

    def _links(self, origins: list[Origin]) -> list[Row]:
        return [
            {"var": origin.var, "by": origin.by, "path": origin.path, "name": origin.step.name}
            | {"id": origin.step.first.span, **reference(origin.step, self._recording.session)}
            for origin in origins
        ]
