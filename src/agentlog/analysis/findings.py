"""Something that is wrong or unusual at one step, and the table of its kinds."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from agentlog.journal.recording import Step

T = TypeVar("T")
Fault = Literal["harness", "tool", "model", "undetermined"]
Path = tuple[str, ...]


class Kind(NamedTuple):
    fault: Fault
    weight: Literal["wrong", "unusual", "hint"]
    """What is "wrong" is so wherever it stands. What is "unusual" is a cause only if a failing value came
    from it. Healthy runs are full of hints, so these are shown and never blamed."""


KINDS = {
    "invariant": Kind("harness", "wrong"),
    "request_too_long": Kind("harness", "wrong"),
    "history_broken": Kind("harness", "wrong"),
    "result_missing": Kind("harness", "wrong"),
    "tool_call_missing": Kind("harness", "wrong"),
    "result_cut": Kind("harness", "wrong"),
    "result_altered": Kind("harness", "wrong"),
    "system_prompt_gone": Kind("harness", "wrong"),
    "template_unfilled": Kind("harness", "wrong"),
    "request_refused": Kind("harness", "wrong"),
    "other_embedding_model": Kind("harness", "wrong"),
    "reply_cut": Kind("model", "wrong"),
    "unknown_tool": Kind("model", "wrong"),
    "bad_arguments": Kind("model", "wrong"),
    "refused": Kind("model", "wrong"),
    "reply_empty": Kind("model", "wrong"),
    "call_as_text": Kind("model", "wrong"),
    "call_missing": Kind("model", "wrong"),
    "invented_id": Kind("model", "wrong"),
    "not_json": Kind("model", "wrong"),
    "call_failed": Kind("model", "wrong"),
    "tool_failed": Kind("tool", "wrong"),
    "action_failed": Kind("undetermined", "wrong"),
    "never_returned": Kind("undetermined", "wrong"),
    "odd_nan": Kind("tool", "wrong"),
    "odd_error": Kind("tool", "wrong"),
    "odd_type": Kind("tool", "unusual"),
    "odd_shape": Kind("tool", "unusual"),
    "odd_keys": Kind("tool", "unusual"),
    "odd_size": Kind("tool", "unusual"),
    "reply_unlike": Kind("model", "unusual"),
    "odd_input": Kind("undetermined", "unusual"),
    "loop": Kind("model", "wrong"),
    "odd_loop": Kind("undetermined", "unusual"),
    "odd_empty": Kind("tool", "unusual"),
    "source_cut": Kind("harness", "hint"),
    "odd_failure": Kind("tool", "hint"),
    "odd_warning": Kind("tool", "hint"),
    "odd_partial": Kind("tool", "hint"),
    "odd_value": Kind("tool", "hint"),
    "odd_member": Kind("tool", "hint"),
    "odd_row": Kind("tool", "hint"),
    "no_progress": Kind("undetermined", "unusual"),
    "value_rejected": Kind("undetermined", "unusual"),
    "shared_by_failures": Kind("undetermined", "unusual"),
    "value_origin": Kind("undetermined", "unusual"),
}
"""By the `kind` that `why` prints. The context shows them in this order."""

RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


class Breach(NamedTuple):
    """Of a JSON schema: the value at `path` breaks a `rule`, such as "maximum", which sets this `bound`."""

    path: Path
    value: Any
    rule: str
    bound: Any
    message: str

    @property
    def text(self) -> str:
        return f"{'.'.join(self.path)}: {self.message}" if self.path else self.message


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    step: Step
    kind: str
    text: str
    """One phrase for the reader, with the counts that show it."""
    others: tuple[Step, ...] = ()
    """The steps that show it, apart from its own."""
    path: Path | None = None
    """Where in the result the odd value stands; None where no one value is odd."""
    count: int = 1
    """How many calls were odd in this way."""
    part: Any = None
    """The odd item of a result that has many."""
    party: Fault | None = None
    """Set where the evidence points elsewhere than it does for most of its kind."""
    subject: str = ""
    """The tool or the id that a model made up."""
    breach: Breach | None = None
    was_retried: bool = False
    """The tool returned an error, and a retry then worked."""

    def doubted(self, reason: str | None) -> Finding:
        """With no party, if there is a reason."""
        return replace(self, text=f"{self.text}; {reason}", party="undetermined") if reason else self

    @property
    def fault(self) -> Fault:
        return self.party or KINDS[self.kind].fault

    @property
    def gist(self) -> str:
        """The same for a fault that comes again in each turn."""
        return re.sub(r" \(step \d+\)|(?<=wrote) at step \d+", "", self.text)

    @property
    def is_wrong(self) -> bool:
        return KINDS[self.kind].weight == "wrong"

    @property
    def is_hint(self) -> bool:
        return KINDS[self.kind].weight == "hint"

    @property
    def is_loop(self) -> bool:
        return self.kind in ("loop", "odd_loop")

    @property
    def witnesses(self) -> tuple[Step, ...]:
        """The step that shows what a request should have held."""
        return () if self.is_loop else self.others[-1:]

    def covers(self, step: Step) -> bool:
        """Whether the step is one of the rounds of this loop."""
        is_within = self.is_loop and self.step.started <= step.started <= self.others[-1].started
        return is_within and step.name == self.step.name

    @property
    def is_routine(self) -> bool:
        """What a tool does time and again, as a cache misses, is likely meant."""
        return self.was_retried or (self.count > 2 and not self.is_wrong and not self.is_loop)

    @property
    def order(self) -> tuple[int, bool, int]:
        """A loop is known only by its repeats, and a request comes before its reply."""
        known_at = max(step.started for step in (self.step, *self.others))
        return known_at, self.fault != "harness", self.step.started


def first_of_each(items: Iterable[T], key: Callable[[T], Hashable] = attrgetter("text")) -> list[T]:
    """By default of findings, since a fault that every request repeats is the first one's."""
    first: dict[Hashable, T] = {}
    for item in items:
        first.setdefault(key(item), item)
    return list(first.values())
