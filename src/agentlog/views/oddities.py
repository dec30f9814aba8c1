"""Results that stand out though nothing raised: unlike the tool's others, cut short, or going in circles."""

from __future__ import annotations

import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from agentlog.journal.reader import UNDECODABLE
from agentlog.journal.recording import Step
from agentlog.values import Value, plain

LEAST_CALLS = 5
LEAST_REPEATS = 4
ODD_SHARE = 0.1
FAR = 30
"""How many times larger or smaller than all the others a number must be."""
_MAX_FIELDS = 24

Kind = Literal["request", "cut", "type", "shape", "keys", "empty", "nan", "error", "size", "loop", "member"]
Path = tuple[str, ...]

_ORDER = ("cut", "type", "shape", "keys", "nan", "error", "size", "loop", "empty", "member")
_BAD_FINISHES = {
    "length": "cut by max_tokens",
    "max_tokens": "cut by max_tokens",
    "max_output_tokens": "cut by max_tokens",
    "model_context_window_exceeded": "cut by the context window",
    "content_filter": "stopped by a content filter",
    "refusal": "refused",
}
_ERROR_TEXT = re.compile(r'(?i)error:|\{"error": ?["{]')
_REPEATS = re.compile(b"\x01{%d,}" % (LEAST_REPEATS - 1))
_TYPE_NAMES = {"NoneType": "None", "int": "number", "float": "number"}


@dataclass(frozen=True, slots=True)
class Oddity:
    step: Step
    kind: Kind
    text: str
    """One phrase for the reader, with the counts that make it odd."""
    path: Path | None = None
    """Where in the result the odd value stands; None where no one value is odd."""
    count: int = 1
    """How many calls were odd in this way. Each has an Oddity, but for a loop, which has its first call's."""

    @property
    def is_routine(self) -> bool:
        """What a tool does time and again, as a cache misses, is likely meant."""
        return self.count > 2 and self.kind in ("type", "empty", "keys", "shape", "member")


def oddities(steps: Sequence[Step]) -> list[Oddity]:
    """At most one for a step; the most telling first."""
    tools: dict[str, list[Step]] = {}
    models: list[Step] = []
    for step in steps:
        end = step.end
        if end is not None and end.answer is not None:
            models.append(step)
        elif end is not None and end.result is not None and end.status == "ok":
            tools.setdefault(end.name, []).append(step)
    found = list(_of_models(models))
    for calls in tools.values():
        found += _of_tool(calls)
    found.sort(
        key=lambda one: (
            one.is_routine,
            one.count > 3 and one.kind != "loop",
            _ORDER.index(one.kind),
            -one.step.started,
        )
    )
    first: dict[Step, Oddity] = {}
    return [oddity for oddity in found if first.setdefault(oddity.step, oddity) is oddity]


def _of_models(calls: list[Step]) -> Iterator[Oddity]:
    stopped = [
        (step, _BAD_FINISHES[reason])
        for step in calls
        for reason in (step.answer.finish[:1] if step.answer else ())
        if reason in _BAD_FINISHES
    ]
    counts = Counter(text for _, text in stopped)
    for step, text in stopped:
        times = f" ({counts[text]} of {len(calls)} calls)" if counts[text] > 1 else ""
        yield Oddity(step, "cut", f"reply {text}{times}", count=counts[text])

    def asked_for(step: Step) -> object:
        return (
            [(call.get("name"), call.get("args")) for call in step.answer.tool_calls] if step.answer else []
        )

    yield from _loops(calls, asked_for, "asked for the same tool call")


def _of_tool(calls: list[Step]) -> Iterator[Oddity]:
    results: list[Value] = [step.end.result for step in calls]  # type: ignore[misc,union-attr]
    # Without its arguments' values, a call cannot be known to be the same.
    for loop in _loops(calls, lambda step: step.first.args, "the same call"):
        if all(value.kept == "exact" for value in loop.step.args.values()):
            yield loop
    yield from _each_alone(calls, results)
    if len(calls) < LEAST_CALLS:
        return
    types = [result.d.get("t") for result in results]
    yield from _minority(calls, list(map(_type_name, types)), "type", ())
    usual = Counter(types).most_common(1)[0][0]
    if usual not in ("int", "float") and types.count(usual) < len(types):
        calls = [step for step, name in zip(calls, types, strict=True) if name == usual]
        results = [result for result, name in zip(results, types, strict=True) if name == usual]
    if usual == "str" and str(results[len(results) // 2].data).startswith(("{", "[")):
        # Tools that answer a model do so in JSON text.
        parsed = [_parsed(result.data) for result in results]
        yield from _minority(calls, [_type_name(type(data).__name__) for data in parsed], "type", ())
        yield from _of_values(calls, parsed, ())
    elif "sh" in results[0].d:
        for key, kind in (("sh", "shape"), ("dt", "type"), ("k", "keys")):
            marks = [str(result.d.get(key)) for result in results]
            yield from _minority(calls, marks, kind, ())  # type: ignore[arg-type]
    else:
        yield from _of_values(calls, [_untagged(result.data) for result in results], ())


def _each_alone(calls: list[Step], results: list[Value]) -> Iterator[Oddity]:
    """What a result says of itself."""
    found: dict[Kind, list[tuple[Step, str]]] = {"nan": [], "error": [], "member": []}
    for step, result in zip(calls, results, strict=True):
        d, data = result.d, result.data
        if "nan" in d or (d.get("t") == "float" and type(data) is dict):
            found["nan"].append((step, "NaN or infinity in the result"))
        elif data.get("error") if type(data) is dict else type(data) is str and _ERROR_TEXT.match(data):
            found["error"].append((step, "returned an error"))
        elif "odd" in d:
            found["member"].append((step, "one item is unlike the rest"))
    for kind, odd in found.items():
        if kind != "member" or len(odd) <= 3:
            times = f" ({len(odd)} of {len(calls)} calls)" if len(calls) > 1 else ""
            yield from (Oddity(step, kind, text + times, count=len(odd)) for step, text in odd)


def _of_values(calls: list[Step], values: list[Any], path: Path) -> Iterator[Oddity]:
    types = list(map(type, values))
    usual = Counter(types).most_common(1)[0][0]
    if types.count(usual) < len(types):
        if path:
            yield from _minority(calls, [_type_name(kind.__name__) for kind in types], "type", path)
        kept = (int, float) if usual in (int, float) else (usual,)
        calls = [step for step, kind in zip(calls, types, strict=True) if kind in kept]
        values = [value for value in values if type(value) in kept]
    if len(calls) < LEAST_CALLS:
        return
    if usual in (int, float):
        yield from _far_numbers(calls, values, path)
    elif usual in (str, list, dict) and not all(values):
        yield from _minority(calls, ["not empty" if value else "empty" for value in values], "empty", path)
    if usual is list:
        lengths = list(map(len, values))
        if Counter(lengths).most_common(1)[0][0] > 1:
            yield from _minority(
                calls, lengths, "shape", path, lambda odd, usual: (f"length {odd}", f"{usual}")
            )
    elif usual is dict:
        keys = list(map(tuple, values))
        yield from _minority(calls, list(map(frozenset, keys)), "keys", path, _key_difference)
        for key in Counter(keys).most_common(1)[0][0][:_MAX_FIELDS] if len(path) < 2 else ():
            having = [step for step, value in zip(calls, values, strict=True) if key in value]
            members = [value[key] for value in values if key in value]
            if len(having) * 2 > len(calls):
                yield from _of_values(
                    having, [_untagged(m) if type(m) is dict else m for m in members], (*path, key)
                )


def _minority(
    calls: list[Step],
    marks: Sequence[Hashable],
    kind: Kind,
    path: Path,
    wording: Callable[[Any, Any], tuple[str, str]] = lambda odd, usual: (odd, usual),
) -> Iterator[Oddity]:
    counts = Counter(marks)
    usual, most = counts.most_common(1)[0]
    if len(calls) < LEAST_CALLS or not 0 < len(calls) - most <= max(1, len(calls) * ODD_SHARE):
        return
    for step, mark in zip(calls, marks, strict=True):
        if mark != usual:
            odd, rest = wording(mark, usual)
            text = f"{_at(path)}{odd} in {counts[mark]} of {len(calls)} calls" + (
                f", usually {rest}" if rest else ""
            )
            yield Oddity(step, kind, text, path, counts[mark])


def _key_difference(odd: frozenset[str], usual: frozenset[str]) -> tuple[str, str]:
    sides = {"lacks": usual - odd, "has": odd - usual}
    return " and ".join(f"{verb} {', '.join(sorted(keys)[:4])}" for verb, keys in sides.items() if keys), ""


def _far_numbers(calls: list[Step], numbers: list[float], path: Path) -> Iterator[Oddity]:
    """The one negative number, or one that is orders of magnitude from all the others."""
    ranked = sorted(numbers)
    low, second, second_last, high = *ranked[:2], *ranked[-2:]
    spread = second_last / second if second > 0 else math.inf
    far = {
        low: (second, high)
        if low < 0 <= second or (spread < (FAR if low else 2) and 0 <= low * FAR < second)
        else None,
        high: (low, second_last) if second_last > 0 and high > second_last * FAR else None,
    }
    for number, rest in far.items():
        if rest is not None:
            text = f"{_at(path)}{number:g}, the other {len(calls) - 1} calls gave {rest[0]:g} to {rest[1]:g}"
            yield Oddity(calls[numbers.index(number)], "size", text, path)


def _loops(calls: list[Step], key: Callable[[Step], object], what: str) -> Iterator[Oddity]:
    keys = list(map(key, calls))
    is_repeat = bytes(map(operator.eq, keys, keys[1:]))
    runs = [run.span() for run in _REPEATS.finditer(is_repeat) if keys[run.start()]]
    first, last = max(reversed(runs), key=lambda run: run[1] - run[0], default=(0, -1))
    longest = calls[first : last + 1]
    if longest and all(step.result == longest[0].result for step in longest[1:LEAST_REPEATS]):
        text = f"{what} {len(longest)} times in a row, to step {longest[-1].number}"
        yield Oddity(longest[0], "loop", text, count=len(longest))


def _type_name(name: Any) -> Any:
    return _TYPE_NAMES.get(name, name)


def _parsed(text: Any) -> Any:
    try:
        return msgspec.json.decode(text)
    except (*UNDECODABLE, TypeError):
        return text


def _untagged(data: Any) -> Any:
    return plain(data) if type(data) is dict and "$" in data else data


def _at(path: Path) -> str:
    return f"{'.'.join(path)}: " if path else ""
