"""Origins that no search for an equal value finds."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.errors import is_of_parsing, leading_frame, quoted_words, unread_text
from agentlog.analysis.findings import Finding
from agentlog.analysis.frame_values import is_input
from agentlog.analysis.groups import Jobs
from agentlog.analysis.origins.judge import Judge, is_common
from agentlog.analysis.origins.links import QUOTED_TEXT, Links, Origin
from agentlog.analysis.origins.reply_ids import call_holding, call_with, ids_in
from agentlog.analysis.origins.sightings import is_number, leaves, path_text
from agentlog.analysis.origins.source_flow import Callees
from agentlog.analysis.origins.traced_values import (
    Held,
    Named,
)
from agentlog.analysis.origins.unheld import fields_read
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame
from agentlog.values import Value, capture, plain
from agentlog.wire.loose import mapping

MAX_ODD = 100
MAX_REPLIES_COMPARED = 2_000
LEAST_WORD = 4

_SEARCHES = frozenset(("retrieve", "aretrieve", "invoke", "ainvoke"))
_OF_AN_ANSWER = re.compile(
    r"\.(?:(?:final_)?output|pydantic|(?:output_)?parsed)\b|structured_(?:output|response)"
)
"""Any data may have a null under that name, so the line must read it where a library puts the answer."""


class IndirectOrigins:
    def __init__(self, jobs: Jobs, odd: Mapping[Step, Finding], judge: Judge, callees: Callees) -> None:
        self._jobs, self._odd, self._judge, self._callees = jobs, odd, judge, callees

    def of_value(self, held: Held) -> Origin | None:
        found = self._of_odd_item(held) or self._of_total(held)
        return found or self._of_empty_reply(held) or self._of_empty_search(held) or self._of_printed(held)

    def _of_printed(self, held: Held) -> Origin | None:
        """A framework passes a record on as `str` writes it, which is no JSON."""
        text, before = held.value.data, held.sought.before
        if not (held.is_central and type(text) is str and text.startswith(("{'", "[{'"))):
            return None
        calls = (step for steps in self._jobs.by_name.values() for step in steps[-MAX_ODD:])
        ended = (step for step in calls if step.tag == "tool" and step.end and step.end.ended <= before)
        alike = [step for step in ended if step.result and str(step.result.data) == text]
        return Origin(held.var, alike[0], "computed") if len(alike) == 1 else None

    def _of_odd_item(self, held: Held) -> Origin | None:
        """A list's one odd item is from the one call whose result was odd in just that way."""
        item, before = held.value.d.get("odd"), held.sought.before
        if type(item) is not dict or "count" in item:
            return None
        marks = {key: item[key] for key in ("t", "sh", "range", "v", "n") if key in item}
        alike = [
            step
            for step, oddity in self._odd.items()
            if oddity.path == () and step.end and step.end.ended <= before
            if step.result and all(step.result.d.get(key) == mark for key, mark in marks.items())
        ]
        if len(alike) != 1 or not (held.is_central or len(marks) > 1):
            return None
        return Origin(f"{held.var}[{item.get('i')!r}]", alike[0], "rare", is_central=held.is_central)

    def _of_total(self, held: Held) -> Origin | None:
        """The sum or the mean of a tool's results is mostly from the one that is far above the rest."""
        before = held.sought.before
        total: Any = held.forms[0].data if held.forms else None
        if not (held.is_central and is_number(total)) or is_common(total):
            return None
        for step, odd in islice(self._odd.items(), MAX_ODD):
            if odd.kind == "odd_size" and odd.path is not None and step.end and step.end.ended <= before:
                numbers = self._judge.numbers_at(step, odd.path, before)
                is_largest = max(numbers, default=0) > sum(numbers) / 2
                if is_largest and any(abs(sum(numbers) / each - total) < 0.01 for each in (1, len(numbers))):
                    return Origin(held.var, step, "total", path_text(odd.path))
        return None

    def _of_empty_reply(self, held: Held) -> Origin | None:
        """An SDK gives an empty reply as None or as no text, so no search by value finds it."""
        flow, is_nothing = held.sought.flow, any(form.data in ("", None) for form in held.forms)
        call = self.newest_model_call(held.sought.before) if is_nothing and held.is_central else None
        said = call and call.status == "ok" and exchanges.reply(call)
        if not (call and said) or said.text or said.tool_calls or exchanges.is_embedding(call):
            return None
        is_allowed = self._callees.allows(flow, call) and not self._callees.is_whole(flow)
        return Origin(held.var, call, "rare") if is_allowed and (flow.results or flow.inputs) else None

    def _of_empty_search(self, held: Held) -> Origin | None:
        """A framework's retriever is named after its class, and the source calls only its method."""
        if held.value.data != [] or _SEARCHES.isdisjoint(held.sought.flow.results):
            return None
        calls = (steps for steps in self._jobs.by_name.values() if steps[0].fields.get("kind") == "retriever")
        ended = (one for steps in calls for one in steps if one.end and one.end.ended <= held.sought.before)
        last = max(ended, key=lambda step: step.started, default=None)
        is_empty = last is not None and last.result is not None and last.result.data == []
        return Origin(held.var, last, "assigned", is_central=held.is_central) if last and is_empty else None

    def of_reply_objects(
        self, named: list[Named], holders: Callable[[str, Value], tuple[Frame, ...]], before: int
    ) -> list[Origin]:
        """Of the replies, or their parts, that the failing line reads."""

        def places(name: str, value: Value) -> set[tuple[str, int]]:
            return {(re.split(r"[.\[]", name)[0], id(frame)) for frame in holders(name, value) or [None]}

        # Another frame may have an older reply under the same name.
        read = {place for name, value, is_central in named if is_central for place in places(name, value)}
        calls, newest = self._jobs.model_calls[-MAX_REPLIES_COMPARED:], self.newest_model_call(before)
        found: dict[Step, Origin] = {}
        for name, value, _ in named:
            is_read = name.isidentifier() and not read.isdisjoint(places(name, value))
            step = is_read and (
                call_with(ids_in(value.data), calls, before) or call_holding(value.data, newest)
            )
            if step:
                found.setdefault(step, Origin(name, step, "id", value=value, frames=holders(name, value)))
        return list(found.values())

    def of_quoted_reply(self, error: Error, before: int) -> list[Origin]:
        """In `float(ask())` no variable holds the reply, but the message or a library's frame does."""
        newest = self.newest_model_call(before)
        if newest is None or not (said := exchanges.answer_text(newest)).strip() or self._has_a_twin(newest):
            return []
        if _was_parsed(said, error):
            return [Origin(QUOTED_TEXT, newest, "equal", value=capture(said))]
        code = leading.code if (leading := leading_frame(error)) else ""
        words = set(re.findall(r"\w+", said)) if error.type == "KeyError" else ()
        is_part = any(
            text in said if " " in text.strip() else text in words and text not in code
            for text in quoted_words(error, LEAST_WORD)
        )
        return [Origin(QUOTED_TEXT, newest, "text", value=capture(said))] if is_part else []

    def of_answer_field(self, error: Error, before: int) -> list[Origin]:
        """In `run().output.rows[0]` no variable holds the field of the typed answer that the line reads."""
        call, frame = self.newest_model_call(before), leading_frame(error)
        if call is None or frame is None:
            return []
        unheld = fields_read(frame.code) - fields_read(" ".join(frame.values))
        fields = islice(leaves(exchanges.typed_answer(call)), MAX_ODD)
        return [
            Origin(
                QUOTED_TEXT if type(leaf) is str else str(path[-1]),
                call,
                "name",
                path_text(path),
                value=capture(leaf),
            )
            for path, leaf in fields
            if path and path[-1] in unheld and _is_complained_of(leaf, error)
            if leaf or _OF_AN_ANSWER.search(frame.code)
        ][:1]

    def from_what_was_in_hand(self, links: Links, error: Error, before: int) -> Links:
        """In `float(price(item))` the line holds `item`, but it is the call's output that was not read."""
        central = [one for one in links.origins if one.is_central]
        frame = leading_frame(error)
        if not (central and frame and (inline := frame.flows.get(""))):
            return links
        called = [*self._callees.newest(inline, before), *filter(None, [self.newest_model_call(before)])]
        later = (step for step in called if all(one.step.started < step.started for one in central))
        is_traced = any(one.by == "equal" and _parsed_text(one.step, error) for one in central)
        for origin in () if is_traced else filter(None, (_parsed_text(step, error) for step in later)):
            others = [replace(one, is_central=False) for one in links.origins if one.step is not origin.step]
            return Links([origin, *others])
        for origin in self._of_reply_in_a_library(error, before):
            if all(one.step.started < origin.step.started for one in central):
                return Links([origin, *(replace(one, is_central=False) for one in links.origins)])
        return links

    def _of_reply_in_a_library(self, error: Error, before: int) -> list[Origin]:
        """A framework that raises while it reads a reply has the reply among its locals."""
        library = tuple(frame for frame in error.frames[:1] if not (frame.own or error.cause))
        held = (each for frame in library for each in (frame.values | frame.locals).items())
        # Plain data may be what the program made of an earlier reply.
        named = [
            (name, one, True) for name, one in held if not is_input(one) and "id" in mapping(plain(one.data))
        ]
        return self.of_reply_objects(named, lambda *_: library, before)

    def _has_a_twin(self, call: Step) -> bool:
        """Another that was open at the same time gave the same reply."""
        earlier = (one for one in self._jobs.model_calls[-MAX_ODD:] if one.started < call.started)
        beside = (one for one in earlier if one.end and one.end.ended > call.started)
        return exchanges.answer_text(call) in map(exchanges.answer_text, beside)

    def asker_of_a_frame(self, error: Error, before: int) -> Step | None:
        """The newest model call, if it asked for a tool that is named as one of the error's functions."""
        call = self.newest_model_call(before)
        functions = {one.function.rpartition(".")[2] for one in error.frames}
        asked = call.answer.tool_calls if call and call.answer else ()
        return call if any(one.get("name") in functions for one in asked) else None

    def newest_model_call(self, before: int) -> Step | None:
        calls = reversed(self._jobs.model_calls)
        return next((step for step in calls if step.end and step.end.ended <= before), None)


def _is_complained_of(data: object, error: Error) -> bool:
    if data is None:
        return "NoneType" in error.message
    if data == []:
        return error.type in ("IndexError", "ZeroDivisionError") or "empty" in error.message
    return type(data) is str and data == unread_text(error.message)


def _parsed_text(step: Step, error: Error) -> Origin | None:
    said = is_of_parsing(error) and (exchanges.reply_text(step) or (step.result and step.result.data))
    was_parsed = type(said) is str and _was_parsed(said, error)
    return Origin(QUOTED_TEXT, step, "equal", value=capture(said)) if was_parsed else None


def _was_parsed(text: str, error: Error) -> bool:
    library = [frame for frame in error.frames[:1] if not frame.own]
    held = [value.data for frame in library for value in (frame.values | frame.locals).values()]
    return text in held or repr(text.strip())[:100] in error.message
