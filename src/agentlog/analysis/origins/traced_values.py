"""Which values of a failure or a step are worth tracing, and what is known about each beforehand."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from agentlog.analysis.errors import errors_in, leading_frame
from agentlog.analysis.frame_values import FrameValues, is_input, operands
from agentlog.analysis.origins.judge import Sought, is_common
from agentlog.analysis.origins.sightings import comparable, leaves
from agentlog.analysis.origins.source_flow import UNKNOWN, names_in
from agentlog.analysis.origins.unheld import unheld_values, unlike_records
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Flow, Frame
from agentlog.short_text import parsed
from agentlog.values import Value

MAX_SOUGHT = 24
MAX_MEMBERS = 4
_ID = re.compile(r"\w[\w.@-]{4,}\w")

Named = tuple[str, Value, bool]
"""What the program calls a value, the value, and whether it is central: on a failing line, or an argument."""


@dataclass(slots=True, eq=False)
class Held:
    var: str
    value: Value
    is_central: bool
    forms: list[Sought]
    """The ways in which it may be recognised, the surest first."""
    sought: Sought
    """What is known of it whatever its form."""

    @property
    def is_container(self) -> bool:
        return any(type(form.data) in (dict, list) and form.data for form in self.forms[:1])

    def members(self, fields: set[str]) -> list[Sought]:
        """Of a container that the program built: the item unlike the rest, or else the first few.

        Of records, only the `fields` that the line reads count.
        """
        is_constant = self.var.isupper() and not names_in(self.sought.flow)
        if not self.is_container or is_constant:
            return []
        whole, odd = self.forms[0], self.value.d.get("odd")
        items = dict(whole.data.items() if type(whole.data) is dict else enumerate(whole.data))
        keys = [odd["i"]] if type(odd) is dict and odd.get("i") in items else []
        if (unlike := unlike_records(items, fields)) is not None:
            keys = [*unlike][:1]
        if not keys and len(items) <= 3 * MAX_MEMBERS:
            keys = [key for key, item in items.items() if not is_common(item)][:MAX_MEMBERS]
        whole = replace(whole, aliases=(), was_collected=type(whole.data) is list)
        return [replace(whole, var=f"{self.var}[{key!r}]", data=items[key]) for key in keys]

    def parts(self) -> list[Sought]:
        """Of a path, an address or a query that the program put together: the words that look like ids."""
        texts = [form for form in self.forms if type(form.data) is str and len(form.data) <= 300]
        words = [word for form in texts for word in _ID.findall(form.data) if not word.isalpha()]
        return [replace(texts[0], data=word) for word in words[:MAX_MEMBERS] if word != texts[0].data]


def values_of(error: Error) -> Iterator[Named]:
    """The failing lines of the error, its causes and its members; then their other locals; then callers."""
    values = FrameValues(error)
    leading = [frame for each in errors_in(error) if (frame := leading_frame(each))]
    if error.implicit_cause:  # A retry in a handler fails on the same line, with other values.
        leading[1:] = [
            one for one in leading[1:] if (one.file, one.line) != (leading[0].file, leading[0].line)
        ]
    pointed = unheld_values(error, leading[0].code, values.on_line(leading[0])) if leading else {}
    yield from ((*item, True) for item in pointed.items())
    # The other items of its list are sound, but only the list may lead to a bare one.
    telling = (name for name, item in pointed.items() if telling_leaves(item.data))
    narrowed = {name.rpartition("[")[0] for name in telling if error.type == "TypeError"}
    for frame in leading:
        # A library's None or timeout is one of its own defaults.
        held, read = values.on_line(frame).items(), operands(frame, values)
        for name, value in held:
            if frame.own or not (is_common(value.data) or "timeout" in name):
                yield name, value, name in read and name not in narrowed
    # In `json.loads(ask())`, only the library's frame holds the text.
    for frame in (each.frames[0] for each in errors_in(error) if each.frames and not each.frames[0].own):
        held = (values.on_line(frame) | values.others(frame)).items()
        yield from ((name, value, False) for name, value in held if is_input(value))
    yield from ((name, value, False) for frame in leading for name, value in values.others(frame).items())
    for frame in error.frames:
        if frame.own and not any(frame is other for other in leading):
            yield from (
                (name, value, False) for name, value in (values.on_line(frame) | values.others(frame)).items()
            )


def bystanders(error: Error) -> set[str]:
    """Callers' locals that were not passed on, such as what a finished loop left behind."""
    callers = [frame for frame in error.frames if frame.own][1:]
    return {name for frame in callers for name in frame.locals} - {
        name for frame in error.frames for name in (frame.values if frame in callers else frame.locals)
    }


def frames_of(error: Error) -> Callable[[str, Value], tuple[Frame, ...]]:
    """Frames may use one name for different values, so they are looked up by both. The innermost first."""
    values = FrameValues(error)
    holders: dict[tuple[str, int], list[Frame]] = {}
    for frame in (frame for each in errors_in(error) for frame in each.frames):
        for name, value in (values.on_line(frame) | values.others(frame)).items():
            holders.setdefault((name, id(value)), []).append(frame)
    return lambda name, value: tuple(holders.get((name, id(value)), ()))


def flows_of(error: Error) -> Callable[[str, Value], Flow]:
    holders = frames_of(error)

    def flow_of(name: str, value: Value) -> Flow:
        flow = next((frame.flows[name] for frame in holders(name, value) if name in frame.flows), UNKNOWN)
        is_of_a_sort = not flow.results and flow.near[:1] == ["sort"]  # As in `ranked = rows.sort()`.
        return Flow() if is_of_a_sort and value.d.get("t") == "NoneType" else flow

    return flow_of


def sought_values(
    named: list[Named], before: int, outermost: Step, flow_of: Callable[[str, Value], Flow]
) -> list[Held]:
    """A telling value that goes by several names is sought once, under the first."""
    found: list[tuple[Named, list[Any], list[str]]] = []
    for name, value, is_central in named[: 4 * MAX_SOUGHT]:
        forms = comparable(value)
        is_telling = any(not is_common(form) for form in forms)
        known = (
            names for (_, other, _), _, names in found if other is value or (is_telling and other == value)
        )
        if (aliases := next(known, None)) is not None:
            aliases.append(name)
        elif (forms or "odd" in value.d or names_in(flow_of(name, value))) and len(found) < MAX_SOUGHT:
            found.append(((name, value, is_central), forms, []))
    clues = frozenset(leaf for _, forms, _ in found for form in forms[:1] for leaf in telling_leaves(form))
    texts = frozenset(one.data for (_, one, _), *_ in found if type(one.data) is str and one.data in clues)
    collected = [odd.get("t") for _, value, _ in named if type(odd := value.d.get("odd")) is dict]
    held = []
    for (name, value, is_central), forms, aliases in found:
        sought = Sought(
            name,
            None,
            before,
            clues,
            is_central,
            outermost,
            tuple(aliases),
            value.d.get("t") in collected,
            flow_of(name, value),
            texts,
        )
        each = [replace(sought, data=form) for form in forms]
        if type(value.data) is str and type(record := parsed(value.data)) is dict:
            each.append(replace(sought, data=record, is_a_models=True))
        held.append(Held(name, value, is_central, each, sought))
    return held


def is_hidden(data: Any) -> bool:
    """Two redacted values read the same, whatever they were."""
    return type(data) is str and data.startswith("<redacted:") and data.endswith(">")


def telling_leaves(data: Any) -> list[Any]:
    """A long list says nothing of which of its items was in hand, so only a short one counts."""
    if type(data) is list and len(data) > MAX_MEMBERS:
        return []
    found = (leaf for path, leaf in islice(leaves(data), 12) if len(path) <= 2)
    return [
        leaf
        for leaf in found
        if type(leaf) in (str, int, float) and not is_common(leaf) and not is_hidden(leaf)
    ]


def holds(container: Any, data: Any) -> bool:
    return any(type(leaf) is type(data) and leaf == data for _, leaf in islice(leaves(container), 200))
