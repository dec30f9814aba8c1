"""Origins of a value that the program computed, from its source and from the locals beside it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.frame_values import is_of_a_framework
from agentlog.analysis.origins.indirect import IndirectOrigins
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.links import Links, Origin
from agentlog.analysis.origins.sightings import Search, leaves
from agentlog.analysis.origins.source_flow import Callees, helpers_of, is_named_in, last_name, names_in
from agentlog.analysis.origins.traced_values import Held
from agentlog.journal.recording import Step
from agentlog.journal.records import Flow

MAX_LEAVES_COMPARED = 30
MAX_PIECE = 80


@dataclass(frozen=True, slots=True)
class ComputedOrigins:
    _callees: Callees
    _indirect: IndirectOrigins
    _produced: Search
    _read_by: Callable[[Step], list[Origin]]
    """Gives the origins of a model call's request."""
    bounds: dict[Step, Flow] = field(default_factory=dict)
    """For a step whose call was read in the source, what its arguments can have come from."""

    def link(
        self, held: Held, linked: dict[Held, list[Origin]], links: Links, quoted: Collection[Step]
    ) -> None:
        """Adds to `linked` what the source shows of the value, and to `links` what it only allows."""
        flow, before = held.sought.flow, held.sought.before
        sole = self._callees.sole_calls(flow, before)
        if linked.get(held):
            links.callees += sole if held.is_central else ()
        elif whole := _cut_from(held, linked):
            linked[held] = [Origin(held.var, whole.step, "text", whole.path, is_central=True)]
        elif names_in(flow):
            if held.is_central and (reply := _reply_behind(held, linked)):
                # What went into the model's request is a step further back.
                sole = [reply[0], *(one for one in sole if not is_named_in(reply[1], one))]
            in_hand = self._call_in_hand(held, linked) if held.is_central and not sole else []
            # What went into a call is not where its result came from, but may be the only lead.
            is_told = any(linked[other] for other in linked if other.var.startswith(f"{held.var}."))
            needs_a_lead = held.is_central and not is_told
            steps = [step for step in sole or in_hand if needs_a_lead or _may_be_its_call(flow, step)]
            steps = [step for step in steps if not _is_another_record(held, step)]
            models = [step for step in steps if helpers_of(step)]
            between = self._model_that_read([step for step in steps if step not in models], held)
            steps = between or [step for step in models if _is_its_reply(held, step)] or steps
            # A client made those calls, and is not from them.
            if is_of_a_framework(held.value) and all(step.tag != "tool" for step in steps):
                links.callees += steps if held.is_central else ()
                steps = []
            linked[held] = [Origin(held.var, step, "computed", is_central=held.is_central) for step in steps]
            if held.is_central and not (in_hand or between):
                links.callees += self._callees.suspects(flow, before, held.sought.clues, quoted)
        for origin in linked.get(held, ()):
            if last_name(origin.step) in names_in(flow) and self._callees.is_whole(flow):
                self.bounds[origin.step] = Flow(near=names_in(flow))

    def _model_that_read(self, tools: list[Step], held: Held) -> list[Step]:
        """In `answer = predict(search())`, a model was given the result, and wrote what the value holds."""
        is_open = all(step.tag == "tool" for step in tools) and not self._callees.is_whole(held.sought.flow)
        call = self._indirect.newest_model_call(held.sought.before) if tools and is_open else None
        if call is None or not any(one.step in tools for one in self._read_by(call)):
            return []
        if _is_its_reply(held, call):
            return [call]
        found = (leaf for _, leaf in islice(leaves(held.value.data or held.value.d), MAX_LEAVES_COMPARED))
        written = (leaf for leaf in found if not is_common(leaf) and self._produced.within(call, leaf))
        return [call] if any(not exchanges.was_shown(call, leaf) for leaf in written) else []

    def _call_in_hand(self, held: Held, linked: dict[Held, list[Origin]]) -> list[Step]:
        """Of many calls that the source allows, the one whose result another local holds."""
        flow, before = held.sought.flow, held.sought.before
        lists = (other.value.data for other in linked if type(other.value.data) is list)
        if held.is_container and any(held.value.data in items[:-1] for items in lists):
            return []  # An earlier round of a loop made it, and the other locals are of the last.
        calls = {*flow.results, *flow.inputs}
        steps = {
            origin.step
            for other, origins in linked.items()
            for origin in origins
            if origin.by == "equal"
            and self._callees.allows(flow, origin.step)
            and calls.intersection(_calls_that_gave(other, origin.step))
        }
        # A call that failed since then may have left its own value in the variable, and any a None.
        rivals = self._callees.recent if held.value.d.get("t") == "NoneType" else self._callees.newest
        has_failed = any(step.status == "error" for step in rivals(flow, before))
        return list(steps) if len(steps) == 1 and not has_failed else []


def _is_its_reply(held: Held, call: Step) -> bool:
    return held.is_container and held.value.data == exchanges.reply_as_data(call)


def _reply_behind(held: Held, linked: dict[Held, list[Origin]]) -> tuple[Step, Flow] | None:
    """The one model call whose reply another local holds, if the value is computed from its function."""
    flow = held.sought.flow
    found = {
        origin.step: other.sought.flow
        for other, origins in linked.items()
        for origin in origins
        if origin.by == "equal" and origin.step.tag == "llm"
        if not set(other.sought.flow.results).isdisjoint(flow.inputs)
    }
    return found.popitem() if len(found) == 1 else None


def _calls_that_gave(held: Held, step: Step) -> list[str]:
    """A tool's result is not from every call that went into choosing the tool or its arguments."""
    flow = held.sought.flow
    return [*flow.results, *(flow.inputs if step.tag != "tool" or is_named_in(flow, step) else ())]


def _cut_from(held: Held, linked: dict[Held, list[Origin]]) -> Origin | None:
    """A text that is too short to be sought in the whole run may stand in one of the other values."""
    text = held.value.data
    if not (held.is_central and type(text) is str and 1 < len(text.strip()) <= MAX_PIECE):
        return None
    piece, calls = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)"), set(names_in(held.sought.flow))
    texts = (other for other in linked if type(other.value.data) is str and piece.search(other.value.data))
    wholes = (other for other in texts if calls.intersection(names_in(other.sought.flow)))
    found = [one for other in wholes for one in linked[other] if one.by == "equal"]
    return found[0] if len(found) == 1 else None


def _is_another_record(held: Held, call: Step) -> bool:
    """It is a dict with nothing of what the model wrote, as one from a cache may be."""
    data = held.value.data
    if call.tag != "llm" or type(data) is not dict or held.value.d.get("t") != "dict" or call.answer is None:
        return False
    written = exchanges.reply_as_data(call)
    if type(written) is not dict or call.answer.tool_calls:
        return False
    own, theirs = (
        {*record, *(repr(leaf) for _, leaf in islice(leaves(record), MAX_LEAVES_COMPARED))}
        for record in (data, written)
    )
    return bool(theirs) and own.isdisjoint(theirs)


def _may_be_its_call(flow: Flow, step: Step) -> bool:
    return not flow.results or step.tag == "llm" or last_name(step) in flow.results
