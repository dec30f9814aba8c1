"""Arguments that break their tool's schema, and what shows that the schema may be what is wrong."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from agentlog.analysis.actions import data_of, has_failed
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.exchanges import new_input
from agentlog.analysis.findings import Breach
from agentlog.analysis.origins.sightings import is_number, leaves, numbers_in
from agentlog.journal.recording import Step

_TURNS_BACK = 8
_MOST_TIMES = 20
_MOST_LEAVES = 300
_LARGEST = 1e18
_SIDES = {"maximum": 1, "exclusiveMaximum": 1, "minimum": -1, "exclusiveMinimum": -1}
_OF_A_TEXT = ("pattern", "minLength", "maxLength")
_ASKS_FOR_NULL = re.compile(r"(?i)(?<!not )(?<!never )(?<!n't )\b(?:use|return|write|give) null\b")
_A_RANGE = re.compile(r"\b(?:from|between|scale of) (\d{1,9}) ?(?:to|and|-) ?(\d{1,9})\b")


def breach_of(arguments: Any, schema: dict[str, Any]) -> Breach | None:
    """None too where the schema is not a valid one, or refers to one elsewhere."""
    import jsonschema
    from referencing import Registry

    try:
        kind = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
        # With a registry of its own, a validator fetches nothing.
        errors = kind(schema, registry=Registry()).iter_errors(arguments)
        error = jsonschema.exceptions.best_match(each for each in errors if "<redacted:" not in each.message)
        if error:  # This takes far longer than the validation.
            kind.check_schema(schema)
    except Exception:  # The schema is the program's data, and a bad one can raise anything.
        return None
    if error is None:
        return None
    path = tuple(map(str, error.absolute_path))
    return Breach(path, error.instance, str(error.validator), error.validator_value, error.message)


def why_it_may_be_right(breach: Breach, call: Step, talks: Conversations) -> Iterator[str]:
    if breach.rule == "type" and breach.value is None and any(map(_ASKS_FOR_NULL.search, new_input(call))):
        yield "the prompt asks for null"
    if breach.rule not in _SIDES or abs(breach.value) >= _LARGEST:
        return
    for turn in islice(talks.history(call), _TURNS_BACK):
        for tool in (tool for tool in talks.tools_of(turn) if _may_be_behind(breach, tool)):
            yield f"the number may stem from what {tool.name} gave at step {tool.number}"
    ranges = _A_RANGE.findall(" ".join([talks.prompt(call).system, *new_input(call)]))
    if any(int(low) <= breach.value <= int(high) for low, high in ranges):
        yield "the prompt gives a range that has the number"


def who_supplied(breach: Breach, call: Step, talks: Conversations, tools: Iterable[Step]) -> Iterator[str]:
    """The model may only have passed on the value, from its prompt or one of these earlier tools."""
    prompt, value, is_a_choice = talks.prompt(call), breach.value, breach.rule == "enum"
    spelt = re.escape(str(value))
    if (breach.rule in _SIDES or breach.rule in _OF_A_TEXT) and spelt:
        question = next((one.text for one in prompt.messages if one.role == "user"), "")
        if re.search(rf"(?<![\w.]){spelt}(?!\w|\.\d)", question):
            yield "the prompt has that value, so the limit may be wrong"
    if breach.rule not in ("enum", "type") or not (value is None or (type(value) is str and value)):
        return
    for tool in tools:
        places = (path[-1:] for path, leaf in _leaves(tool) if leaf == value and path)
        if any(key == breach.path[-1:] or (is_a_choice and type(key[0]) is int) for key in places):
            yield f"{tool.name} gave that value at step {tool.number}"
    if is_a_choice and _offers(prompt.system, spelt, breach.bound):
        yield "the system prompt names that value"


def _offers(text: str, spelt: str, choices: list[Any]) -> bool:
    """In quotes, or as a word in a text that has the schema's choices too."""
    words = [spelt, *(re.escape(str(one)) for one in choices[:_MOST_LEAVES])]
    own, *others = (bool(re.search(rf"(?i)(?<!\w){word}(?!\w)", text)) for word in words)
    is_spelt_otherwise = spelt.lower() in map(str.lower, words[1:])
    is_listed = own and not is_spelt_otherwise and 2 * sum(others) >= len(others)
    return is_listed or bool(re.search(rf"""["'`]{spelt}["'`]""", text))


def _may_be_behind(breach: Breach, tool: Step) -> bool:
    """It gave a number beyond the bound too, as one in cents is. The model's sum may be right."""
    if tool.result is None or has_failed(tool):
        return False
    gave = [float(leaf) for _, leaf in _leaves(tool) if is_number(leaf) and abs(leaf) < _LARGEST]
    beyond = [number for number in gave if _SIDES[breach.rule] * (number - breach.bound) >= 0]
    related = (*beyond, sum(beyond), sum(gave)) if beyond else ()
    is_copied = breach.value in numbers_in(str(tool.result.data))
    return is_copied or any(_is_a_multiple(breach.value, number) for number in related)


def _is_a_multiple(wrote: float, number: float) -> bool:
    """Or a whole fraction, such as half."""
    times = range(1, _MOST_TIMES + 1)
    return any(math.isclose(wrote, number * n) or math.isclose(wrote * n, number) for n in times)


def _leaves(tool: Step) -> Iterator[tuple[tuple[Any, ...], Any]]:
    return islice(leaves(tool.result and data_of(tool.result)), _MOST_LEAVES)
