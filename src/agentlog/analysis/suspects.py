"""All that went wrong in a recording, and which of it was put right."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from agentlog.analysis.checks.reply_checks import reply_faults
from agentlog.analysis.checks.request_checks import first_of_each, request_faults
from agentlog.analysis.checks.result_checks import Oddity, oddities
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.findings import Fault, Finding
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import clip, clip_middle

MAX_CALLS_CHECKED = 300
MAX_RETRIES_SOUGHT = 200

_TELLING_ODDITIES = ("type", "shape", "nan", "error")
_REFUSED_REQUESTS = (400, 401, 403, 404, 413, 422)


class Suspects:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.conversations = Conversations(steps)
        self.oddities = oddities(steps)
        self._odd = {oddity.step: oddity for oddity in self.oddities}
        self._found: dict[Step, list[Finding]] = {}
        self._namesakes: dict[tuple[str, str], list[Step]] = {}
        self._places: dict[Step, int] = {}
        for step in steps:
            alike = self._namesakes.setdefault((step.tag, step.name), [])
            self._places[step] = len(alike)
            alike.append(step)
        failed = [step for step in steps if step.tag in ("tool", "llm") and step.status == "error"]
        self._relaying = {
            outer for step in failed for outer in lineage(step.parent) if outer.failure is step.failure
        }
        calls = self.conversations.calls
        self.unchecked = max(0, len(calls) - MAX_CALLS_CHECKED)
        self._notable = [*failed, *self._odd, *calls[self.unchecked :]]

    def findings(self, steps: Iterable[Step] | None = None) -> list[Finding]:
        """Of these steps, or else of all; the earliest first."""
        found = [
            one for step in dict.fromkeys(self._notable if steps is None else steps) for one in self._at(step)
        ]
        found.sort(key=lambda finding: finding.order)
        kept = set(first_of_each(finding for finding in found if finding.fault == "harness"))
        return [finding for finding in found if finding.fault != "harness" or finding in kept]

    def stands(self, finding: Finding) -> bool:
        """Whether nothing put it right. A wrong request stays in the history of those that follow."""
        if finding.fault == "harness" and finding.step.status != "error":
            return True
        # The calls that make a result look odd are not retries of it.
        is_by_contrast = finding.kind in ("loop", "odd_loop", "odd_type", "odd_shape")
        return is_by_contrast or not self.was_retried(finding.step)

    def was_retried(self, step: Step) -> bool:
        """Whether a later step did the same job, and did it well."""
        place = self._places[step] + 1
        for later in self._namesakes[step.tag, step.name][place : place + MAX_RETRIES_SOUGHT]:
            is_sound = later.status == "ok" and all(one.fault == "harness" for one in self._at(later))
            if is_sound and step.end and later.started >= step.end.ended and self._is_same_job(step, later):
                return True
        return False

    def _is_same_job(self, step: Step, later: Step) -> bool:
        if step.tag != "llm":
            # A model that is told of an error tries other arguments.
            return step.args == later.args or ("asked_by" in step.fields and "asked_by" in later.fields)
        talks = self.conversations
        if step not in talks or later not in talks:
            return True
        return talks.prompt(step).messages == talks.prompt(later).messages or step in talks.history(later)

    def _at(self, step: Step) -> list[Finding]:
        if step not in self._found:
            self._found[step] = list(self._check(step))
        return self._found[step]

    def _check(self, step: Step) -> Iterator[Finding]:
        if step in self.conversations:
            yield from request_faults(step, self.conversations)
            yield from reply_faults(step, self.conversations)
        if step.status == "error" and step.tag in ("tool", "llm") and step not in self._relaying:
            yield _of_failure(step)
        elif step in self._odd and step.tag in ("tool", "llm"):
            yield self._of_oddity(self._odd[step])

    def _of_oddity(self, oddity: Oddity) -> Finding:
        step = oddity.step
        if step.tag == "tool":
            is_telling = oddity.kind in _TELLING_ODDITIES
            text = f"{step.name} gave an odd result: {oddity.text}"
            return Finding(step, "tool", f"odd_{oddity.kind}", text, is_telling=is_telling)
        if oddity.kind == "loop":
            repeats = self._namesakes[step.tag, step.name][self._places[step] + 1 :][: oddity.count - 1]
            return Finding(step, "model", "loop", f"it {oddity.text}", tuple(repeats[-1:]))
        if oddity.kind != "cut":
            return Finding(
                step, "model", "odd_reply", f"it gave an odd reply: {oddity.text}", is_telling=False
            )
        limit = self.conversations.prompt(step).settings.get("max_tokens")
        text = f"its {oddity.text.replace('reply', 'reply was', 1)}"
        return Finding(step, "model", "reply_cut", text + (f"; the request allowed {limit}" if limit else ""))


def error_text(error: Error) -> str:
    return ": ".join(filter(None, (clip(error.type, 100), clip_middle(error.message, 240))))


def _of_failure(step: Step) -> Finding:
    said = error_text(step.failure.error) if step.failure else "an error"
    if step.tag == "tool":
        return Finding(step, "tool", "tool_failed", f"{step.name} failed with {said}")
    last = step.answer.attempts[-1] if step.answer and step.answer.attempts else None
    if last in _REFUSED_REQUESTS:
        return Finding(step, "harness", "request_refused", f"the provider refused the request with {said}")
    # With no HTTP status, it may as well be the network or the program's settings.
    fault: Fault = "model" if type(last) is int else "undetermined"
    return Finding(step, fault, "call_failed", f"the call failed with {said}")
