"""Groups the steps that do the same job: a tool's calls, a log line's, or a model's with one prompt."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain, islice

from agentlog.journal.recording import Step

NEWEST_MODEL_CALLS = 2_000
LEAST_FOR_A_TEMPLATE = 5
LEAST_FOR_ROUTINE = 15
NOT_RUN = "no call of the tool is on record, so the program may have answered for it"
_OPENING_WORDS = 6
_LONGEST_HISTORY = 64
_FIRST_CALLS = 50
_WORD = re.compile(rb"[A-Za-z_\x80-\xff]{1,24}")
_FRAMING = frozenset(b"role user system developer content parts type text input_text message".split())
_DIGITS = re.compile(r"\w*\d\w*")


class Jobs:
    """Every list of steps is in the order they started."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps

    @cached_property
    def by_name(self) -> dict[str, list[Step]]:
        found = defaultdict(list)
        for step in self.steps:
            found[(step.end or step.first).name].append(step)
        return dict(found)

    @cached_property
    def model_calls(self) -> list[Step]:
        models = (steps for steps in self.by_name.values() if "llm" in (steps[0].tag, steps[-1].tag))
        calls = (step for steps in models for step in steps if step.tag == "llm")
        return sorted(calls, key=lambda step: step.first.at)

    def asker(self, tool: Step) -> Step | None:
        """The model call whose reply had this call."""
        return self._models.get(str(tool.fields.get("asked_by")))

    def did_not_run(self, tool: Step) -> bool:
        """Its tool's calls are recorded, and this one is known only from what the model was told."""
        if not tool.fields.get("inferred") or tool.status != "ok":
            return False
        # A span with no result is given one by an inferred step.
        first = self.by_name[tool.name][:_FIRST_CALLS]
        seen = [one for one in first if one.result and not one.fields.get("inferred")]
        return bool(seen) and all(one.session is tool.session and "asked_by" in one.fields for one in seen)

    @cached_property
    def _models(self) -> dict[str, Step]:
        return {step.first.span: step for step in self.model_calls}

    @cached_property
    def of_models(self) -> list[list[Step]]:
        """By model, and by the longest start of the prompt that several calls share."""
        openings = {step: (step.name, *_opening(step)) for step in self.model_calls[-NEWEST_MODEL_CALLS:]}
        shared: Counter[tuple[object, ...]] = Counter()
        for words, count in Counter(openings.values()).items():
            shared.update({words[:length]: count for length in range(2, len(words) + 1)})
        jobs = defaultdict(list)
        for step, words in openings.items():
            starts = (words[:length] for length in range(len(words), 1, -1))
            jobs[next((one for one in starts if shared[one] >= LEAST_FOR_A_TEMPLATE), words)].append(step)
        return list(jobs.values())

    @cached_property
    def of_others(self) -> list[list[Step]]:
        """Names that differ only in their numbers, as those of formatted log lines do, are one."""
        jobs = defaultdict(list)
        for name, steps in self.by_name.items():
            if (tag := steps[-1].tag) not in ("llm", "error"):
                jobs[name if tag == "tool" else _DIGITS.sub("", name)].append(steps)
        return [
            lists[0] if len(lists) == 1 else sorted(chain(*lists), key=lambda step: step.started)
            for lists in jobs.values()
        ]


def _opening(step: Step) -> list[bytes]:
    """The first words of a request's first text. Parsing thousands of requests for them would be too slow."""
    from agentlog.wire.formats import format_named  # A run with no model call should not pay for it.

    request, parts = step.request, step.request_parts or {}
    form = format_named(request.format if request else None)
    keys = (*form.instructions, form.history)
    if request is None or (key := next((key for key in keys if key in request.body), None)) is None:
        return []
    last, length = (request.lists.get(key) or [(request.parts.get(key, 0), 1)])[0]
    if length > _LONGEST_HISTORY:
        return []
    part = parts.get(last)
    for _ in range(length - 1):
        part = part and parts.get(part.after)
    part = part and parts.get(part.same, part)
    words = _WORD.findall(memoryview(part.data if part else request.body[key])[:200])
    return list(islice((word for word in words if word not in _FRAMING), _OPENING_WORDS))
