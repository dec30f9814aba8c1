"""Where values came from. Each link names its evidence, and no link is better than a wrong one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.errors import is_of_parsing, leading_frame, quoted_words
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import Jobs
from agentlog.analysis.origins.carriers import Carriers
from agentlog.analysis.origins.computed import ComputedOrigins
from agentlog.analysis.origins.indirect import LEAST_WORD, MAX_ODD, IndirectOrigins
from agentlog.analysis.origins.inline_calls import with_inline_results
from agentlog.analysis.origins.judge import Evidence, Judge, Sought, is_common
from agentlog.analysis.origins.links import Links, Origin
from agentlog.analysis.origins.prompts import results_in_request
from agentlog.analysis.origins.shared_state import changers
from agentlog.analysis.origins.sightings import Search, Sighting, is_number, path_text
from agentlog.analysis.origins.source_flow import UNKNOWN, Callees, is_named_in, last_name, names_in
from agentlog.analysis.origins.traced_values import (
    Held,
    Named,
    bystanders,
    flows_of,
    frames_of,
    holds,
    is_hidden,
    sought_values,
    values_of,
)
from agentlog.analysis.origins.unheld import fields_read
from agentlog.analysis.origins.unread_cells import of_unread_cell
from agentlog.analysis.step_tree import lineage
from agentlog.journal import suites
from agentlog.journal.recording import Step
from agentlog.journal.records import ENVIRONMENT, Error, Flow, Frame
from agentlog.values import Value

MAX_HANDLERS = 3
RECENT_STEPS = 10_000
"""Further back, only a telling value of a failing line or an argument is sought."""
_FILE_NAME = re.compile(r"""["'/]([\w.-]{2,60}\.[a-z]{2,7})["']""")


class Origins:
    """Answers from the given steps only, which are in the order they started."""

    def __init__(
        self, steps: list[Step], oddities: Mapping[Step, Finding] = {}, jobs: Jobs | None = None
    ) -> None:
        self.steps = steps
        self.jobs = jobs or Jobs(steps)
        self._oddities = oddities
        self._odd = {
            step: odd for step, odd in self._oddities.items() if odd.path is not None and not odd.is_hint
        }
        self._links: dict[Step, Links] = {}
        self._asked_for_the_function: dict[Step, Step | None] = {}
        """By the step of a failure: the model call whose tool it happened in, though that is no step."""

    def knowing(self, oddities: Mapping[Step, Finding]) -> Origins:
        """It shares the searches, which do not depend on what is odd."""
        other = Origins(self.steps, oddities, self.jobs)
        other._produced, other._given = self._produced, self._given
        return other

    def of_failure(self, incident: Incident) -> Links:
        raiser, failure = incident.raiser
        error, at = incident.root_error, failure.at
        named = list(values_of(error))
        # What a tool was called with counts even where no frame of it was captured.
        known = {name for name, _, _ in named}
        named += [(name, value, not named) for name, value in raiser.args.items() if name not in known]
        holders = frames_of(error)
        quoted, flows = self._quoted_in(error, at), flows_of(error)
        self._asked_for_the_function[raiser] = self._indirect.asker_of_a_frame(error, at)
        links = self.of_values(named, at, raiser, flows, quoted, holders, is_a_symptom=True)
        given, began = raiser.args.keys() - known, raiser.started
        links.origins = [one for one in links.origins if one.var not in given or one.step.started < began]
        # In a loop, a caller's variable still holds what the same call gave in the round before.
        links.origins = [one for one in links.origins if one.is_central or not _is_left_over(one, incident)]
        if incident.how == suites.FAILED_IN["call"]:
            links.origins = _without_expectations(links.origins, flows, incident.step.session.info.task or "")
        if not any(origin.is_central and origin.by == "equal" for origin in links.origins) and (
            replies := self._indirect.of_reply_objects(named, holders, at)
        ):
            links.origins = [*replies, *(one for one in links.origins if one.by != "computed")]
            links.callees = [step for step in links.callees if step.tag != "llm"]
        links = self._indirect.from_what_was_in_hand(links, error, at)
        if is_of_parsing(error):
            during = range(self._start_of_recent(at), at)
            links.origins[:0] = of_unread_cell(links.origins, error, self._produced, self.jobs, during)[:1]
        links = with_inline_results(links, error, self._callees, at)
        if any(origin.is_central for origin in links.origins):
            aside = bystanders(error)
            links.origins = [one for one in links.origins if one.is_central or one.var not in aside]
        # A group's own line only started its tasks, also those that it then cancelled.
        if not error.members and (frame := leading_frame(error)) and (inline := frame.flows.get("")):
            links.callees += self._callees.newest(inline, at)
        if not any(origin.is_central for origin in links.origins):
            # What a library was working on is what the failing line handed it.
            library = [frame for frame in error.frames[:1] if not frame.own]
            links.origins = [
                replace(one, is_central=True) if one.frames[:1] == tuple(library) != () else one
                for one in links.origins
            ]
        if not any(origin.is_central for origin in links.origins):
            links.origins += self._indirect.of_quoted_reply(error, at) or self._indirect.of_answer_field(
                error, at
            )
        if raiser.tag != "tool" and not any(origin.is_central for origin in links.origins):
            links.passed += self._given_its_file(error, at)
        links.passed += (
            tool for one in links.origins if one.is_central for tool in self.given_otherwise(one)
        )
        traced = {(one.var, one.step) for one in links.origins}
        changed = changers(incident, self.jobs.by_name)
        links.origins += (one for one in changed if (one.var, one.step) not in traced)
        return links

    def given_otherwise(self, origin: Origin) -> list[Step]:
        """The model wrote this text as a tool's argument, and the tool got another."""
        name, _, parameter = origin.path[1:].partition(".")
        written = origin.value and origin.value.data
        if origin.step.tag != "llm" or origin.by != "equal" or type(written) is not str:
            return []
        asked = [one for one in self.jobs.by_name.get(name, ()) if self.jobs.asker(one) is origin.step]
        given = (one.args[parameter].data if parameter in one.args else None for one in asked)
        are_others = (type(one) in (str, int) and str(one).casefold() != written.casefold() for one in given)
        return asked if all(are_others) else []

    def _given_its_file(self, error: Error, before: int) -> list[Step]:
        """The last tools that were given the name of a file which the failing line spells out."""
        frame, during = leading_frame(error), range(self._start_of_recent(before), before)
        names = _FILE_NAME.findall(frame.code)[:1] if frame and frame.own else []
        found = (
            one for name in names for one in self._given.find(name, during, lambda step: step.tag == "tool")
        )
        return sorted({one.step for one in found}, key=lambda step: -step.started)[:MAX_HANDLERS]

    def at_the_end(self, values: Mapping[str, Value], flows: Mapping[str, Flow]) -> Links:
        """Of values that the program held after its last step."""
        last = max(self.steps, key=lambda step: step.end.ended if step.end else step.started)
        named = [(name, value, True) for name, value in values.items()]
        ended = last.end.ended if last.end else last.started
        return self.of_values(named, ended, last, lambda name, _: flows.get(name, UNKNOWN), is_a_symptom=True)

    def of_step(self, step: Step) -> Links:
        """Of a tool's arguments, or of the tool results in a model's request."""
        if step not in self._links:
            named = [(name, value, True) for name, value in step.args.items()]
            bound = self._computed.bounds.get(step, UNKNOWN)
            links = self.of_values(named, step.started, step, lambda *_: bound) if named else Links()
            self._links[step] = Links(self._read_by_model(step)) if step.tag == "llm" else links
        return self._links[step]

    def of_values(
        self,
        named: list[Named],
        before: int,
        at: Step,
        flow_of: Callable[[str, Value], Flow],
        quoted: Collection[Step] = (),
        frames_of: Callable[[str, Value], tuple[Frame, ...]] = lambda *_: (),
        *,
        is_a_symptom: bool = False,
    ) -> Links:
        """For values that were held within the step `at`, at the time `before`.

        Only for a symptom's are the steps sought that handled them, which can take a search of the whole run.
        """
        held = sought_values(named, before, [*lineage(at)][-1], flow_of)
        links = Links()
        noted = links if is_a_symptom else None
        linked: dict[Held, list[Origin]] = {one: [] for one in held}
        containers: list[tuple[Any, Step]] = []
        # Containers first: where one came from is evidence for what it holds.
        for one in sorted(held, key=lambda one: not one.is_container):
            traced = (self._trace(form, at, containers, noted) for form in one.forms)
            if origin := next(filter(None, traced), None):
                linked[one] = [origin]
                containers += [(one.forms[0].data, origin.step)] if one.is_container else []
            elif odd := self._indirect.of_value(one):
                linked[one] = [odd]
            elif one.is_central and not any(other.var.startswith(f"{one.var}[") for other in held):
                fields = fields_read(" ".join(frame.code for frame in frames_of(one.var, one.value)[:1]))
                traced = (self._trace(member, at, containers) for member in one.members(fields))
                parts = (self._trace(part, at, []) for part in one.parts())
                found = [
                    *filter(None, traced),
                    *(replace(part, by="part") for part in parts if part and part.by == "equal"),
                ]
                linked[one] = list({origin.step: origin for origin in reversed(found)}.values())[::-1]
        for one in held:
            self._computed.link(one, linked, links, quoted)
        links.origins = [
            replace(origin, value=one.value, frames=frames_of(one.var, one.value))
            for one in held
            for origin in linked.get(one, ())
        ]
        inside = set(lineage(at))
        if any(origin.is_central for origin in links.origins):  # Else it may be the only way to the model.
            inside |= set(filter(exchanges.is_a_final_tool, links.passed))
        links.passed = [step for step in dict.fromkeys(links.passed) if step not in inside]
        return links

    def _quoted_in(self, error: Error, before: int) -> set[Step]:
        """The few steps that produced a word which the message has in quotes."""
        words, during = quoted_words(error, LEAST_WORD), range(self._start_of_recent(before), before)
        found = (self._produced.find(word, during, lambda _: True) for word in words[:MAX_HANDLERS])
        each = ({one.step for one in sightings} for sightings in found)
        return {step for steps in each if len(steps) <= MAX_HANDLERS for step in steps}

    def asker(self, step: Step) -> Step | None:
        """The model call that asked for this tool."""
        if "asked_by" in step.fields or step.tag != "tool":
            return self.jobs.asker(step)
        call = self.asked_before(step)
        return call if call and exchanges.calls_in_code(call, step) else None

    def asked_before(self, step: Step) -> Step | None:
        """The model call that began last before it."""
        calls = self.jobs.model_calls
        before = bisect_right(calls, step.started - (step.tag == "llm"), key=lambda call: call.started)
        return calls[before - 1] if before else None

    def _trace(
        self, sought: Sought, at: Step, containers: list[tuple[Any, Step]], links: Links | None = None
    ) -> Origin | None:
        """Adds to `links` the steps that handled the value, and those that it may be from."""
        if is_hidden(sought.data):
            return None
        if (asker := self.asker(at)) and asker.end and asker.end.ended <= sought.before:
            for sighting in self._produced.within(asker, sought.data):
                if sighting.path[1:] == (sought.var,) and sighting.form == "equal":
                    return Origin(sought.var, asker, "asked", is_central=sought.is_central)

        def may_have_given(step: Step) -> bool:
            is_of_its_kind = step.tag == "llm" or not sought.is_a_models
            return step.end is not None and step.end.ended <= sought.before and is_of_its_kind

        data, is_telling = sought.data, not is_common(sought.data)
        holders = {step for container, step in containers if holds(container, data)}
        # The source does not show a record that another process left in a file or a pipe.
        may_have_travelled = is_telling and (type(data) in (dict, list) or ENVIRONMENT in sought.flow.near)
        is_whole, here = self._callees.is_whole(sought.flow), at.session.info.process
        is_of_no_call = is_whole and not (names_in(sought.flow) or may_have_travelled)
        start = 0 if sought.is_central and is_telling else self._start_of_recent(sought.before)
        during = range(start, 0 if is_of_no_call else sought.before + 1)
        sightings = [
            one
            for one in self._produced.find(
                data, during, may_have_given, [*holders, *islice(self._odd, MAX_ODD)]
            )
            if not is_whole
            or one.step in holders
            or is_named_in(sought.flow, one.step)
            or (may_have_travelled and one.step.session.info.process != here)
        ]
        sources, relays = self._carriers.set_apart(sightings, data)
        chosen = self._judge.choose(sought, sources, holders) or self._through_span(
            sought, [one for one in sightings if one.step in relays and one.step.tag == "span"], sources
        )
        if (
            chosen
            and is_telling
            and chosen[0].step not in holders
            and last_name(chosen[0].step) not in sought.flow.results
            and self._carriers.was_held_before(sources[0].step, data)
        ):
            chosen = None
        if chosen and chosen[0].step.tag == "llm" and (asker := self._asked_for_the_function.get(at)):
            # Models pass one id to many tools.
            again = (one for one in self._produced.within(asker, data) if one.form == "equal")
            chosen = next(again, chosen[0]), chosen[1]
        is_own = not names_in(sought.flow) and not sought.flow.unread
        if (
            links is not None
            and sought.is_central
            and is_telling
            and not (is_own and is_number(data))
            and (chosen or not is_number(data) or not sources)
        ):
            since = chosen[0].step.started if chosen else 0
            given = self._given.find(data, range(since, sought.before), lambda _: True)
            handlers = {one.step for one in given if one.form != "text"} | set(relays)
            links.passed += sorted(handlers, key=lambda step: step.started)[-MAX_HANDLERS:]
        if chosen is None:
            suspects = {one.step: one for one in sources if is_telling or not one.path}
            if links is not None and sought.is_central and len(suspects) <= MAX_HANDLERS:
                links.suspects += [
                    step for step, one in suspects.items() if not self._judge.is_by_chance(one, data)
                ]
            return None
        sighting, evidence = chosen
        path, around = path_text(sighting.path), sighting.excerpt(data)
        return Origin(sought.var, sighting.step, evidence, path, around, sought.is_central)

    def _start_of_recent(self, before: int) -> int:
        end = bisect_right(self.steps, before, key=lambda step: step.started)
        return self.steps[end - RECENT_STEPS].started if end > RECENT_STEPS else 0

    def _through_span(
        self, sought: Sought, spans: list[Sighting], sources: list[Sighting]
    ) -> tuple[Sighting, Evidence] | None:
        """A graph's node stores a value such as None under a name, and so tells which call's it is."""
        chosen = self._judge.choose(sought, spans, set()) if is_common(sought.data) else None
        inner = [one for one in sources if chosen and chosen[0].step in lineage(one.step)]
        return (inner[-1], chosen[1]) if chosen and inner and chosen[1] == "name" else None

    def _read_by_model(self, step: Step) -> list[Origin]:
        sources = results_in_request(step, self.steps, self.jobs, self._carriers.was_given)
        return [Origin("in", source, "request") for source in islice(sources, MAX_HANDLERS)]

    @cached_property
    def _produced(self) -> Search:
        return Search(self.steps, "produced")

    @cached_property
    def _given(self) -> Search:
        return Search(self.steps, "given")

    @cached_property
    def _carriers(self) -> Carriers:
        return Carriers(self._given)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.jobs.by_name, self._odd)

    @cached_property
    def _indirect(self) -> IndirectOrigins:
        return IndirectOrigins(self.jobs, self._odd, self._judge, self._callees)

    @cached_property
    def _computed(self) -> ComputedOrigins:
        return ComputedOrigins(
            self._callees, self._indirect, self._produced, lambda call: self.of_step(call).origins
        )

    @cached_property
    def _callees(self) -> Callees:
        return Callees(self.jobs.by_name, self._oddities)


def _is_left_over(origin: Origin, incident: Incident) -> bool:
    call = incident.innermost
    is_an_earlier_round = call.tag == "tool" and origin.step.name == call.name and origin.step is not call
    is_an_earlier_round |= any(frame.code.startswith(f"{origin.var} = ") for frame in origin.frames)
    is_passed = any(origin.var in frame.values for frame in origin.frames)
    return is_an_earlier_round and not is_passed and origin.is_outside(leading_frame(incident.root_error))


def _without_expectations(
    origins: list[Origin], flow_of: Callable[[str, Value], Flow], test: str
) -> list[Origin]:
    """What a test expects often stands in the reply that it got, or in another case's, but is not from it."""
    case = f"-{test.partition('[')[2].removesuffix(']')}-"
    named = (one for one in origins if one.value and one.var.isidentifier() and f"-{one.value.data}-" in case)
    parameters = [one for one in named if one.value and not names_in(flow_of(one.var, one.value))]
    # Its id may be any text, so the only link stays.
    origins = [one for one in origins if one not in parameters] or origins
    whole = {one.step for one in origins if one.by == "equal"}
    quoted = (one for one in origins if one.by == "text" and one.step in whole)
    expected = [one for one in quoted if one.value and not names_in(flow_of(one.var, one.value))]
    return [one for one in origins if one not in expected]
