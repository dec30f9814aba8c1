"""What a run did: its tool calls, and which of them only looked something up."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Any, Literal

from agentlog.analysis import exchanges
from agentlog.analysis.checks.self_reports import FAILURES, self_report
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.retries import is_the_same_call
from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values import Value, plain

_READING_VERBS = frozenset(
    ("browse", "check", "count", "describe", "fetch", "find", "get", "glob", "grep", "inspect", "list",
     "load", "look", "lookup", "ls", "read", "retrieve", "search", "show", "view")
)  # fmt: skip
_WRITING_VERBS = frozenset(
    ("add", "append", "apply", "approve", "assign", "cancel", "change", "close", "create", "delete", "deploy",
     "edit", "execute", "insert", "modify", "move", "patch", "pay", "post", "publish", "put", "remove",
     "rename", "run", "save", "send", "set", "submit", "update", "upload", "write")
)  # fmt: skip
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WROTE = re.compile(r"(?i)\b(?:created|updated|saved|written|stored)\b(?!['\"]?:)")
_A_NAME = re.compile(r"(?=.*[^\W\d]).{3,200}")
_CALLS_JUDGED = 3
_CALLS_BACK = 30
_MAX_LEAVES = 300
_MAX_TOLD = 2_000
_OFTEN = 20
_LEAST_RECORD = 3
_LEAST_PROSE_WORDS = 8


class Actions:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self.is_lookup = functools.cache(self._is_lookup)
        self.last_to_write = functools.cache(self._last_to_write)
        self._values = functools.cache(_values_in_call)

    @functools.cached_property
    def calls(self) -> list[Step]:
        return [step for step in self._steps if step.tag == "tool"]

    @functools.cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, step in enumerate(self.calls):
            places.setdefault(step.name, []).append(place)
        return places

    def took_effect(self, step: Step) -> bool:
        """Whether the call may have changed something: it is no lookup or note, and did not fail."""
        return not (self.is_lookup(step.name) or has_failed(step) or _is_note(step))

    def _last_to_write(self, lookup: Step) -> Step | None:
        """An earlier call of another tool that was given or made that id, and may have changed the thing."""
        if lookup.tag != "tool" or said_by_name(lookup.name) != "reads":
            return None
        given = values_in(arguments(lookup))
        sought = set(filter(_A_NAME.fullmatch, given))
        earlier = (one for one in reversed(self.calls) if one.started < lookup.started)
        others = (one for one in islice(earlier, _MAX_TOLD if given else 0) if one.name != lookup.name)
        same = (one for one in others if sought & values_in(arguments(one)) or given & _ids_made(one))
        return next(filter(self._wrote, same), None)

    def _wrote(self, call: Step) -> bool:
        """Its name or its result says so, or it is an action that a model chose."""
        verb, gave = said_by_name(call.name), str(call.result and call.result.data)[:300]
        says_so = verb == "writes" or (verb is None and _WROTE.search(gave))
        return not has_failed(call) if says_so else "asked_by" in call.fields and self.took_effect(call)

    def other_try(self, action: Step, calls: list[Step]) -> Step | None:
        """The last of its tool's calls that was the same, and ended otherwise. Both may have taken effect."""
        earlier = (one for one in reversed(calls) if one.tag == "tool" and one.started < action.started)
        unlike = (one for one in islice(earlier, _CALLS_BACK) if one.status != action.status)
        found = next((one for one in unlike if is_the_same_call(one, action)), None)
        return None if found is None or self.is_lookup(action.name) else found

    def most_telling(self) -> list[Step]:
        """A model's calls that may have changed something: each tool's newest, then its next, and so on.

        Of a tool that is called all the time, as in polling, only the last counts.
        """
        turns: Counter[str] = Counter()
        ranks = {}
        for step in filter(self.took_effect, self._chosen_by_a_model()[::-1]):
            ranks[step] = turns[step.name]
            turns[step.name] += 1
        told = (step for step, rank in ranks.items() if turns[step.name] <= _OFTEN or rank == 0)
        return sorted(told, key=ranks.__getitem__)

    def _chosen_by_a_model(self) -> list[Step]:
        """Asked for as a tool call, or named in the reply before. The program's own chores are neither."""
        chosen, reply = [], ""
        for step in self._steps[-_MAX_TOLD:]:
            if step.tag == "llm":
                asked = step.answer.tool_calls if step.answer else []
                reply = " ".join([exchanges.reply_text(step), *(str(call.get("name")) for call in asked)])
            elif step.tag == "tool" and ("asked_by" in step.fields or _is_named(step.name, reply)):
                chosen.append(step)
        return chosen

    def _is_lookup(self, name: str) -> bool:
        """By the tool's name; else by whether its results were mostly new information."""
        if said := said_by_name(name):
            return said == "reads"
        answered = (place for place in self._places.get(name, ()) if not has_failed(self.calls[place]))
        votes = [self._has_fetched(place) for place in islice(answered, _CALLS_JUDGED)]
        return 2 * sum(votes) > len(votes)

    def _has_fetched(self, place: int) -> bool:
        """A call that changes something answers with a short message, or with what was known already."""
        step = self.calls[place]
        result = data_of(step.result) if step.result else None
        if result == []:
            return True
        found = values_in(result)
        if len(found) < _LEAST_RECORD:
            return False
        found -= values_in(arguments(step))
        known = set().union(*map(self._values, self.calls[max(0, place - _CALLS_BACK) : place]))
        return 2 * len(found - known) > len(values_in(result))


def data_of(value: Value) -> Any:
    """As plain data, JSON text included; the descriptor where nothing else was kept."""
    return value.d if value.data is None and value.kept == "opaque" else parsed(plain(value.data))


def arguments(step: Step) -> dict[str, Any]:
    return {name: data_of(value) for name, value in step.args.items()}


def has_failed(step: Step) -> bool:
    """It raised, or its result says that it failed."""
    report = self_report(step)
    return step.status == "error" or (report is not None and report[0] in FAILURES)


def gave_nothing(step: Step) -> bool:
    """Of a tool. None counts only from a lookup that a model asked for, since any procedure returns it."""
    if step.tag != "tool" or step.result is None:
        return False
    if step.result.d.get("t") == "NoneType":
        return "asked_by" in step.fields and said_by_name(step.name) == "reads"
    data = step.result.data
    return (data.strip() if type(data) is str else data) in ("", [], {}, "null")


def is_prose(data: Any) -> bool:
    """Sentences, which no two runs word alike. A command or a query has too many signs to count."""
    words = data[:1000].split() if type(data) is str else []
    plain_words = sum(word.strip(".,:;!?()'\"").replace("'", "").isalpha() for word in words)
    return len(words) >= _LEAST_PROSE_WORDS and 3 * plain_words >= 2 * len(words)


def values_in(data: Any) -> set[str]:
    return {str(leaf) for _, leaf in islice(leaves(data), _MAX_LEAVES) if type(leaf) in (str, int, float)}


@functools.lru_cache(maxsize=256)
def said_by_name(name: str) -> Literal["reads", "writes"] | None:
    """A verb that writes outweighs one that reads only if the name joins them, as `find_and_delete` does."""
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    verbs = [word for word in words if word in _READING_VERBS or word in _WRITING_VERBS]
    if not verbs or {("check", "in"), ("check", "out")} & set(pairwise(words)):
        return None
    deciding = verbs if {"and", "or"} & set(words) else verbs[:1]
    return "reads" if _WRITING_VERBS.isdisjoint(deciding) else "writes"


def _ids_made(call: Step) -> set[str]:
    """All that an action returned, or the fields of it that are named as ids."""
    data = call.result.data if call.result and said_by_name(call.name) == "writes" else None
    if type(data) is dict:
        return values_in([item for key, item in data.items() if key.lower().endswith("id")])
    return {str(data)} if type(data) in (str, int) else set()


def _is_named(tool: str, reply: str) -> bool:
    return tool in reply and re.search(rf"(?<!\w){re.escape(tool)}(?!\w)", reply) is not None


def _is_note(step: Step) -> bool:
    """It was given only prose, as when a model thinks aloud or sums up."""
    is_all_prose = bool(step.args) and all(is_prose(value.data) for value in step.args.values())
    return is_all_prose and said_by_name(step.name) != "writes"


def _values_in_call(step: Step) -> set[str]:
    return values_in([step.result and data_of(step.result), arguments(step)])
