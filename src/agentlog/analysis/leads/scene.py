"""The steps around an exception, and the facts about them that several signs share."""

from __future__ import annotations

import re
from functools import cache, cached_property
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.audit import Audit
from agentlog.analysis.checks import rejections
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, errors_in, leading_frame, plain_message
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import LEAST_FOR_ROUTINE
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.wrapping import validator_behind
from agentlog.journal.recording import Step

MOST_OF_A_KIND = 10
MOST_HOLDERS = 3

_MOST_LEAVES = 300
_MOST_CHARS = 4_000
_MARKER = re.compile(r"<redacted:\w+>")
_WORD = re.compile(r"\w[\w./@-]*\w|\d")

_SMALL_WORD = re.compile("[a-z]{1,3}")


class Scene:
    def __init__(self, case: Investigation, audit: Audit, incident: Incident) -> None:
        self.case, self.audit, self.incident, self.trail = case, audit, incident, case.trail
        self.error = incident.root_error
        self.crossed = incident.all_steps
        self.sources = case.trail.makers
        self.output = cache(_output)

    @cached_property
    def steps(self) -> list[Step]:
        """Those that are weighed."""
        trail = self.trail
        found = [one.step for one in reversed(self.audit.standing) if not one.is_routine]
        kinds = (self.audit.upstream, trail.run[::-1], trail.background, found, self.case.ranking.telling)
        steps = [*trail.causes, *self.crossed, *(step for kind in kinds for step in kind[:MOST_OF_A_KIND])]
        steps += [step.parent for step in steps if step.parent]
        if validator_behind(self.incident.failure.error):  # Its library tells the model as a tool would.
            steps = [step for step in steps if not step.fields.get("inferred")]
        return [
            step
            for step in dict.fromkeys(steps)
            if step.tag in ("tool", "llm", "span") and step.started <= self.incident.failure.at
        ]

    @cached_property
    def pointed_at(self) -> Step | None:
        origins = self.trail.origins
        relays = set(self.trail.sources) - set(self.sources) | {self.trail.raised_in}
        return rejections.pointed_at([one for one in origins if one.step not in relays], self.error)

    @cached_property
    def odd_tools(self) -> list[Step]:
        """Those upstream whose result stands out."""
        standing = filter(self.audit.bears_on_the_failure, self.audit.standing)
        found = (one for one in standing if one.step in self.audit.upstream)
        found = (one for one in found if not (one.is_routine or one.is_loop or one.step.failure))
        return [one.step for one in found if one.step.tag == "tool" and not self.audit.was_worked_around(one)]

    @cached_property
    def message_words(self) -> set[str]:
        """Those that the failing line does not spell out."""
        said = " ".join(plain_message(each)[:400] for each in errors_in(self.error)).replace("\\n", " ")
        said = _MARKER.sub("", said)
        frame = leading_frame(self.error)
        return {word for word in _WORD.findall(said) if not _SMALL_WORD.fullmatch(word)} - set(
            _WORD.findall(frame.code if frame else "")
        )

    @cached_property
    def quoted(self) -> set[Step]:
        """The steps that were the first to produce a rare word of the error's message.

        Requests are not read, since a trace that comes back from a backend seldom has them.
        """
        if self.error.type in OF_THE_WRONG_TYPE and not self.audit.gave_up:
            return set()  # Python's own message has types, and never a value.
        holders: dict[str, list[Step]] = {}
        for step in sorted(self.steps, key=lambda step: step.end.ended if step.end else step.started):
            for word in self.message_words.intersection(_WORD.findall(self.output(step))):
                holders.setdefault(word, []).append(step)
        rare = {word: steps[0] for word, steps in holders.items() if len(steps) <= MOST_HOLDERS}
        return {
            step for word, step in rare.items() if word not in _text([one.data for one in step.args.values()])
        }

    def findings(self, step: Step) -> list[Finding]:
        return self._findings.get(step, [])

    def is_routine(self, step: Step) -> bool:
        calls = self.case.jobs.by_name.get(step.name, ())
        return len(calls) >= LEAST_FOR_ROUTINE and step not in self.trail.causes

    @cached_property
    def _findings(self) -> dict[Step, list[Finding]]:
        found: dict[Step, list[Finding]] = {}
        standing = filter(self.audit.stands, self.audit.findings(self.steps))
        for one in filter(self.audit.bears_on_the_failure, standing):
            found.setdefault(one.step, []).append(one)
        return found


def _output(step: Step) -> str:
    """The start of its reply and tool calls, or of its result."""
    if step.answer is None:
        return _text(step.result and step.result.data)
    asked = [[call.get("name"), (call.get("args") or {}).get("v")] for call in step.answer.tool_calls]
    return _text([exchanges.reply_text(step), *asked])


def _text(data: object) -> str:
    found = islice(leaves(data), _MOST_LEAVES)
    keyed = (part for path, leaf in found for part in (*(key for key in path[-1:] if type(key) is str), leaf))
    return " ".join(str(part)[:_MOST_CHARS] for part in keyed)[:_MOST_CHARS]
