"""Plain facts about what a task's calls were given and gave, to compare tasks by."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from agentlog.analysis import exchanges
from agentlog.analysis.actions import data_of
from agentlog.analysis.checks.self_reports import self_report
from agentlog.analysis.errors import failure_identity
from agentlog.analysis.retries import Retries
from agentlog.journal import results
from agentlog.journal.recording import Step
from agentlog.short_text import compact, parsed

MOST_CALLS = 200
MOST_FIELDS_OF_A_CALL = 200
MOST_ITEMS = 20
MOST_DEPTH = 5
SHORT_TEXT = 40

Family = Literal["error", "oddity", "value", "range"]
"""From the likeliest to be a cause, before any counting, to the least."""

_GRADER = re.compile(
    r"(?i)(?:^|[^a-z])(?:grad(?:e|er|ing)|judge|evaluator|scorer)(?:$|[^a-z])"
    r"|^(?:check|eval|score|verify)\w*(?:answer|reply|response|output)$|^(?:eval(?:uate)?|score)$"
)
_VERDICT = re.compile(
    r"""(?i)\W*(?:(?:pass(?:ed)?|fail(?:ed)?|(?:in)?correct|true|false|yes|no)\W*(?:$|[:.,\n-])"""
    r"""|(?:passed|correct|score|verdict|grade)["']?\s*[:=])"""
)
_VARYING = re.compile(r"""\w*\d[\w.-]*|'[^']*'""")
_SIGN = re.compile(r"[^\w\s]|_")
_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_TYPES = {
    str: "text",
    int: "a number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Field(NamedTuple):
    tool: str
    """Or the model."""
    path: tuple[str, ...] = ()
    """Such as ("result", "items", "[]", "price"). Empty for the call itself."""

    @property
    def parent(self) -> Field:
        return Field(self.tool, self.path[:-1])

    def __str__(self) -> str:
        return self.tool + ("'s " + ".".join(self.path).replace(".[]", "[]") if self.path else "")


class Trait(NamedTuple):
    field: Field
    family: Family
    says: str
    """What is said of the field, such as "is empty"."""
    identity: object = None
    """Of an exception."""


class Sighting(NamedTuple):
    """Where a task first showed a trait."""

    step: Step
    place: int
    """The step's position in its task."""
    value: Any = None


@dataclass(slots=True)
class Profile:
    traits: dict[Trait, Sighting] = field(default_factory=dict)
    fields: dict[Field, Sighting] = field(default_factory=dict)
    """All that held a value."""
    highest: dict[tuple[Field, str], tuple[float, Sighting]] = field(default_factory=dict)
    lowest: dict[tuple[Field, str], tuple[float, Sighting]] = field(default_factory=dict)
    """By field and unit."""

    def measure(self, where: Field, unit: str, amount: float, seen: Sighting) -> None:
        key = where, unit
        if key not in self.highest or amount > self.highest[key][0]:
            self.highest[key] = amount, seen
        if key not in self.lowest or amount < self.lowest[key][0]:
            self.lowest[key] = amount, seen


def profile_of(steps: list[Step]) -> Profile:
    """Log entries are left out, as is a grader's call: they restate the outcome more often than cause it."""
    profile, retries = Profile(), Retries(steps)
    calls = [step for step in steps if step.failure or step.answer or step.result or step.tag == "tool"]
    calls = calls[-MOST_CALLS:]
    while calls and _is_grader(calls[-1]):
        calls.pop()
    last_reply = next((step for step in reversed(calls) if step.answer), None)
    counts: Counter[str] = Counter()
    for place, step in enumerate(calls):
        seen, call = Sighting(step, place), Field(step.name)
        was_caught = step.fields.get("how") in (None, "logged")
        if (
            step.failure
            and step.failure.span == step.first.span
            and was_caught
            and not retries.was_retried(step)
        ):
            identity = failure_identity(step.failure.error)
            profile.traits.setdefault(Trait(Field(""), "error", "raised", identity), seen)
        if step.tag == "error":
            continue
        counts[step.name] += 1
        profile.fields.setdefault(call, seen)
        for trait in _errors_reported(step, call):
            profile.traits.setdefault(trait, seen)
        for where, data in _fields_of(step, step is last_reply):
            _add(profile, where, Sighting(step, place, data))
    for name, count in counts.items():
        profile.measure(Field(name), "calls", count, profile.fields[Field(name)]._replace(value=count))
    return profile


def _is_grader(step: Step) -> bool:
    if step.failure or results.is_outcome(step):
        return False
    if step.answer:
        return bool(_VERDICT.match(exchanges.reply_text(step)))
    return bool(_GRADER.search(step.name)) or "expected" in step.args


def _errors_reported(step: Step, call: Field) -> Iterator[Trait]:
    if step.status in ("cancelled", "incomplete"):
        yield Trait(call, "error", "never finished")
    elif step.answer and {"length", "max_tokens", "max_output_tokens"}.intersection(step.answer.finish):
        yield Trait(call, "error", "had its reply cut at the token limit")
    elif step.result and (report := self_report(step)):
        data = data_of(step.result)
        if report[0] == "odd_error":
            said = data.get("error", data) if type(data) is dict else data
            text = said if type(said) is str else compact(said)
            yield Trait(call, "error", f"returned the error {compact(_VARYING.sub('…', text[:80]))}")
        elif report[0] == "odd_nan":
            yield Trait(call, "error", "returned NaN or infinity")


def _fields_of(step: Step, is_last_reply: bool) -> list[tuple[Field, Any]]:
    """Outer ones first. The items of a list share one field."""
    found: list[tuple[Field, Any]] = []
    if step.answer:
        if is_last_reply and not step.answer.tool_calls:
            found.append((Field(step.name, ("reply",)), parsed(exchanges.reply_text(step))))
    elif step.tag != "llm":
        if step.result and step.status == "ok":
            found.append((Field(step.name, ("result",)), data_of(step.result)))
        if step.args:
            found.append((Field(step.name, ("args",)), {key: data_of(one) for key, one in step.args.items()}))
    for where, data in found:
        room = MOST_FIELDS_OF_A_CALL - len(found)
        if room > 0 and len(where.path) <= MOST_DEPTH:
            if type(data) is dict:
                inner = [(_key_name(str(key)), item) for key, item in data.items()]
            else:
                inner = [("[]", item) for item in data[:MOST_ITEMS]] if type(data) is list else []
            found += [(Field(where.tool, (*where.path, key)), item) for key, item in inner[:room]]
    return found


@functools.lru_cache(maxsize=1024)
def _key_name(key: str) -> str:
    """A key that is an id stands for all of its kind."""
    return "*" if sum(map(str.isdigit, key)) > 2 or key.isdigit() else key[:60]


def _add(profile: Profile, where: Field, seen: Sighting) -> None:
    data = seen.value
    profile.fields.setdefault(where, seen)
    for family, says in _descriptions(data):
        profile.traits.setdefault(Trait(where, family, says), seen)
    if type(data) in (int, float) and abs(data) < 1e300:
        profile.measure(where, "", data, seen)
    elif type(data) in (str, list):
        profile.measure(where, "characters" if type(data) is str else "items", len(data), seen)


def _descriptions(data: Any) -> Iterator[tuple[Family, str]]:
    yield "oddity", "is None" if data is None else f"is {_TYPES.get(type(data), 'of another type')}"
    if type(data) in (str, list, dict) and not data:
        yield "oddity", "is empty"
    elif type(data) is str:
        yield from _of_text(data)
    elif type(data) is bool:
        yield "oddity", f"is {data}"
    elif type(data) in (int, float):
        if data <= 0:
            yield "oddity", "is negative" if data else "is zero"
        yield "value", f"is {data}"
        yield "value", "is a float" if type(data) is float else "is an int"


def _of_text(text: str) -> Iterator[tuple[Family, str]]:
    if len(text) <= 2 * SHORT_TEXT:
        yield "value", f"is {compact(text)}"
    if not text.isascii():
        yield "oddity", "has characters outside ASCII"
    if text != text.strip():
        yield "oddity", "starts or ends with white space"
    if text.startswith("<") and text.rstrip().endswith(">"):
        yield "oddity", "is markup"
    if len(text) <= SHORT_TEXT:
        yield from (("oddity", f"contains {compact(sign)}") for sign in sorted(set(_SIGN.findall(text))))
        yield "oddity", f"has the form {compact(_DIGITS.sub('9', _LETTERS.sub('a', text)))}"
        words = _LETTERS.findall(text)
        yield from (("value", f"has the word {compact(word)}") for word in words[:4] if word != text)
        if text.isupper() or text.islower():
            yield "value", "is in upper case" if text.isupper() else "is in lower case"
    else:
        yield "value", f"starts with {compact(' '.join(_VARYING.sub('…', text[:SHORT_TEXT]).split()[:3]))}"
