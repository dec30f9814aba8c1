"""Ranks the program's functions by the evidence against each, and picks its most telling call and line."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from agentlog.analysis.calls import dependence, priors, wrong_values
from agentlog.analysis.calls.call_graph import CallGraph, graphs_of
from agentlog.analysis.calls.spectrum import Spectrum
from agentlog.analysis.calls.stack import failing_calls, unfinished_calls
from agentlog.analysis.calls.wrong_values import Appearance, Atom
from agentlog.analysis.errors import leading_frame
from agentlog.analysis.symptoms import Symptom
from agentlog.journal.calls import GAP, Call, Function
from agentlog.journal.recording import Recording
from agentlog.journal.records import Error
from agentlog.short_text import clip, compact

MOST_SUSPECTS = 18
WEIGHTS = {
    "particular": 1.0, "logic": 0.55, "made": 0.4, "raised": 0.4, "feeds": 0.35, "named": 0.35,
    "worded": 0.25, "leads": 0.2,
}  # fmt: skip
OF_TEST_CODE, OF_A_CONSTRUCTOR = 0.4, 0.85
OF_A_CAUGHT_EXCEPTION = 0.4
_TEST_FILE = re.compile(r"(^|/)(tests?|testing)/|(^|/)(test_[^/]*|[^/]*_test|conftest|tests)\.py$")
_ENDS_A_LOOP = ("GeneratorExit", "StopIteration", "StopAsyncIteration")


@dataclass(slots=True, eq=False)
class Suspect:
    graph: CallGraph
    function: Function
    evidence: dict[str, float] = field(default_factory=dict)
    """By the keys of WEIGHTS, each from 0 to 1."""
    reasons: dict[str, str] = field(default_factory=dict)
    score: float = 0
    call: Call | None = None
    index: int = -1
    """Of the deciding line among the call's lines."""
    line: int = 0
    others: list[Call] = field(default_factory=list)
    """The function's other recorded calls."""


def suspects(recording: Recording, symptom: Symptom | None, about: str | None = None) -> list[Suspect]:
    incident = symptom.incident if symptom else None
    error = incident.failure.error if incident else None
    graphs = graphs_of(recording, incident)
    if not graphs:
        return []
    graph = max(graphs, key=lambda each: bool(error and failing_calls(each, error)))
    return _Ranking(graph, error, _atoms(symptom, error, about)).suspects()[:MOST_SUSPECTS]


class _Ranking:
    def __init__(self, graph: CallGraph, error: Error | None, atoms: list[Atom]) -> None:
        self._graph, self._spectrum = graph, Spectrum(graph)
        self._stack = failing_calls(graph, error) if error else unfinished_calls(graph)
        self._has_error = error is not None
        starts = [each.call for each in self._stack if each.call][:1] or graph.children[0][-1:]
        self._weights = dependence.weights_from(graph, [(call, graph.last_line(call)) for call in starts])
        self._feeds: dict[int, float] = defaultdict(float)
        """By call."""
        for (number, _), weight in self._weights.items():
            self._feeds[number] = max(self._feeds[number], weight)
        self._test = (graph.session.info.task or "").partition("[")[0] if graph.session.info.is_test else ""
        in_tests = {at for at, function in enumerate(graph.functions) if _TEST_FILE.search(function.file)}
        own = [each for at, each in enumerate(graph.functions) if at not in in_tests]
        self._wording = priors.Wording(self._test.partition("::")[2], own)
        self._scores = [
            {line: self._spectrum.score(function, line) for line in function.statements}
            for function in graph.functions
        ]
        self._made: dict[int, list[Appearance]] = defaultdict(list)
        for each in wrong_values.appearances(graph, atoms, in_tests):
            self._made[each.call.function].append(each)

    def suspects(self) -> list[Suspect]:
        test = self._test.partition("::")[2].replace("::", ".")
        found = [
            self._suspect(at, function)
            for at, function in enumerate(self._graph.functions)
            if function.statements and function.name != "<module>" and not (test and _is_test(function, test))
        ]
        return sorted((each for each in found if each.score > 0), key=lambda each: -each.score)

    def _suspect(self, at: int, function: Function) -> Suspect:
        graph, calls = self._graph, self._graph.of_function[at]
        suspect = Suspect(graph, function)
        evidence, reasons = suspect.evidence, suspect.reasons
        scores = self._scores[at]
        best = max(scores.values())
        particular = {line for line, score in scores.items() if score == best > min(scores.values())}
        evidence["particular"] = best
        if best > 0:
            reasons["particular"] = self._spectrum.words(function, max(scores, key=scores.__getitem__))
        evidence["feeds"] = max((self._feeds[call.id] for call in calls), default=0)
        if evidence["feeds"]:
            reasons["feeds"] = "feeds the failing line" if self._has_error else "feeds the last line"
        made = max(
            self._made[at], key=lambda each: each.weight * (1 + self._feeds[each.call.id]), default=None
        )
        if made is not None:
            evidence["made"] = made.weight * (1 if self._feeds[made.call.id] or function.is_earlier else 0.6)
            value = compact(clip(made.atom, 24) if type(made.atom) is str else made.atom)
            reasons["made"] = f"its result went into {value}" if made.is_input else f"made {value}"
        depth, on_stack = next(
            ((n, each) for n, each in enumerate(self._stack) if each.function == at), (0, None)
        )
        if on_stack is not None:
            evidence["raised"], reasons["raised"] = 1 / (1 + depth), on_stack.how
        elif any(self._feeds[call.id] for call in calls if _has_raised(call)):
            evidence["raised"], reasons["raised"] = OF_A_CAUGHT_EXCEPTION, "a caller caught its exception"
        evidence |= self._circumstances(function, calls)
        if function.is_earlier and not (made or evidence["feeds"]):
            return suspect
        suspect.score = sum(WEIGHTS[kind] * strength for kind, strength in evidence.items())
        suspect.score *= OF_TEST_CODE if _TEST_FILE.search(function.file) else 1
        suspect.score *= OF_A_CONSTRUCTOR if function.name.endswith(".__init__") else 1

        oddness, made = _oddness(calls), None if made is None or made.is_input else made

        def telling(call: Call) -> tuple[float, ...]:
            has_line = any(line.line in particular for line in call.lines)
            is_chosen = bool(on_stack and call is on_stack.call) + bool(made and call is made.call)
            return (
                is_chosen + has_line + (on_stack is None and "raised" in evidence and _has_raised(call)),
                self._feeds[call.id] > 0,
                oddness[call.id],
                self._feeds[call.id],
                call.id,
            )

        suspect.call = call = max(calls, key=telling, default=None)
        suspect.line = min(particular, default=max(function.statements))
        if on_stack is not None:
            suspect.line = max(
                (line for line in function.statements if line <= on_stack.line), default=suspect.line
            )
            if on_stack.call is None:  # The call that failed was not kept, and another would pass for it.
                suspect.call = call = None
        if call is not None:
            suspect.others = [each for each in calls if each is not call]
            if on_stack and call is on_stack.call:
                # After a gap, its last recorded variables would pass for those that it failed with.
                is_stale = on_stack.line and call.lines and call.lines[-1].line == GAP
                suspect.index = -1 if is_stale else graph.last_line(call)
            else:
                suspect.index = self._deciding(call, particular, made if made and call is made.call else None)
            suspect.line = call.lines[suspect.index].line if suspect.index >= 0 else suspect.line
        return suspect

    def _circumstances(self, function: Function, calls: list[Call]) -> dict[str, float]:
        called = {each.function for call in calls for each in self._graph.children.get(call.id, ())}
        if called and len(function.statements) == 1:
            return {"logic": priors.logic(function)}  # It hands the work on, whatever it is named.
        return {
            "logic": priors.logic(function),
            "named": self._wording.of_name(function),
            "worded": self._wording.of_code(function),
            # The fault is often the choice that led to a rare line, and not that line.
            "leads": max((score for at in called for score in self._scores[at].values()), default=0),
        }

    def _deciding(self, call: Call, particular: set[int], made: Appearance | None) -> int:
        if made is not None and made.at >= 0 and call.lines[made.at].line and made.weight > 0.5:
            return made.at
        rare = [at for at, line in enumerate(call.lines) if line.line in particular]
        if rare:
            return max(rare, key=lambda at: (self._weights.get((call.id, at), 0), -at))
        ran = [at for at, line in enumerate(call.lines) if line.line]
        # `return total` says less than the line that computed it.
        busy = [
            at
            for at in ran
            if not re.fullmatch(r"(return|yield)( \w+)?|pass", self._graph.statement(call, at).code)
        ]
        return max(busy or ran, key=lambda at: (self._weights.get((call.id, at), 0), at), default=-1)


def _atoms(symptom: Symptom | None, error: Error | None, about: str | None) -> list[Atom]:
    if about is not None:
        number = re.fullmatch(r"-?[\d,]{,30}\.?\d{1,30}", text := about.strip())
        digits = text.replace(",", "")
        return [text, *([float(digits) if "." in digits else int(digits)] if number else [])]
    if error and (frame := leading_frame(error)):
        return wrong_values.wrong_atoms(frame, error.message)
    values = symptom.values.values() if symptom else ()
    return [atom for value in values for atom in wrong_values.leaves(value.d)][: wrong_values.MOST_ATOMS]


def _has_raised(call: Call) -> bool:
    return call.error is not None and call.error.get("t") not in _ENDS_A_LOOP


def _oddness(calls: list[Call]) -> dict[int, float]:
    """Higher for a call whose values look unlike those of the other calls, as "7.5" does among prices."""
    shapes = {
        call.id: {
            (
                name,
                re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", re.sub(r"(?<![\d.])\d+", "9", str(value)[:60]))),
            )
            for name, value in (*call.args.items(), ("", call.result), ("raised", call.error))
        }
        for call in calls
    }
    counts = Counter(shape for each in shapes.values() for shape in each)
    return {number: max(1 / counts[shape] for shape in each) for number, each in shapes.items()}


def _is_test(function: Function, test: str) -> bool:
    return function.name.rpartition(".")[2] == test.rpartition(".")[2] and bool(
        _TEST_FILE.search(function.file)
    )
