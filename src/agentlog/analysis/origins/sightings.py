"""Finds where a value stands in what steps were given and gave back. It does not judge what that means."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, islice
from typing import Any, Literal

import msgspec

from agentlog.analysis import exchanges
from agentlog.journal.lazy_values import stored_args, stored_results
from agentlog.journal.recording import Step
from agentlog.values import Value, plain

MAX_HITS = 300
MAX_SEARCHED_BYTES = 64_000_000
MAX_NODES = 200_000
_BLOCK = 256
_MAX_DEPTH = 12
_MAX_JSON_TRIES = 20
_LEAST_QUOTED = 8
_SHORT_REPLY = 120

Path = tuple[str | int, ...]

_NUMBER = re.compile(r"(?<![\w.:/-])-?\d{1,30}(?:\.\d{1,30})?(?![\w:/-]|[.,]\d)")
_JSON_START = re.compile(r"[\[{]")
_ASCII_WORD = re.compile(r"\w[\w .-]{1,60}\w", re.ASCII)
_read_json = json.JSONDecoder().raw_decode
_encoder = msgspec.json.Encoder()
_encode, _encode_lines = _encoder.encode, _encoder.encode_lines
_ABSENT = msgspec.Raw(b" ")


@dataclass(frozen=True, slots=True)
class Described:
    """Stands for a value too large or too strange to be stored: its descriptor, as JSON."""

    json: bytes


@dataclass(frozen=True, slots=True)
class Sighting:
    step: Step
    path: Path
    form: Literal["equal", "text", "descriptor"]
    around: Any = None
    """The container that holds it, or the text that it is part of."""

    @property
    def is_aside(self) -> bool:
        """Whether it is only mentioned, among other words."""
        return self.form == "text" and len(self.around.split(maxsplit=1)) > 1

    def excerpt(self, data: Any) -> Any:
        """The record or the stretch of text to show, where the start of the result would not show it."""
        if self.form != "text":
            is_buried = len(self.path) > 1 or len(exchanges.reply_text(self.step)) > _SHORT_REPLY
            return self.around if type(self.around) is dict and is_buried else None
        at = self.around.find(str(data).removesuffix(".0"))
        return "…" + self.around[at - 30 : at + 200] if at > 60 else None


def comparable(value: Value) -> list[Any]:
    """The forms in which a value can be recognised, the surest first."""
    d = value.d
    if d.get("t") == "NoneType":
        return [None]
    is_exact = value.kept != "opaque"
    is_a_text = (
        type(d.get("v")) is str and "n" not in d and str(d.get("t")).endswith(("Text", "Str", "String"))
    )
    forms = [plain(value.data)] if is_exact else [d["v"]] if is_a_text else []
    if not d.keys().isdisjoint(("v", "preview", "range")) and (not is_exact or "n" in d or "sh" in d):
        forms.append(Described(_encode(d)))
    return forms


def leaves(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if type(data) not in (dict, list) or not data:
        yield path, data
    elif len(path) < _MAX_DEPTH:
        for key, item in data.items() if type(data) is dict else enumerate(data):
            yield from leaves(item, (*path, key))


def path_text(path: Path) -> str:
    return "".join(f".{key}" if str(key).isidentifier() else f"[{key!r}]" for key in path)


def is_number(data: object) -> bool:
    return type(data) in (int, float)


def numbers_in(text: str) -> set[float]:
    return set(map(float, _NUMBER.findall(text)))


class Search:
    """One side of the given steps. A scan of their bytes picks the few that are then taken apart."""

    def __init__(self, steps: list[Step], side: Literal["given", "produced"]) -> None:
        self._steps = steps
        self._read = _given if side == "given" else _produced
        self._stored = _stored_arguments if side == "given" else _stored_outcomes
        self._blocks: list[bytes] = []
        """A line for each step, the newest block first. Each is made when a search gets that far back."""
        self._in_block = functools.cache(self._search_block)
        self._room = MAX_SEARCHED_BYTES
        self._contents: dict[Step, _Contents] = {}
        self._nodes = 0

    def find(
        self, data: Any, during: range, wanted: Callable[[Step], bool], also: Iterable[Step] = ()
    ) -> list[Sighting]:
        """In the newest steps that started during that time and may hold it, and in `also`. Oldest first."""
        hits = dict.fromkeys(filter(wanted, also))
        for needle in _needles(data) if during else ():
            holding = self._holding(needle, is_number(data), during)
            hits |= dict.fromkeys(filter(wanted, islice(holding, MAX_HITS)))
        found = [sighting for step in hits for sighting in self.within(step, data)]
        return sorted(found, key=lambda sighting: sighting.step.started)

    def within(self, step: Step, data: Any) -> list[Sighting]:
        if step not in self._contents:
            # Once much has been taken apart, only the tops of further values are.
            self._contents[step] = _Contents(step, self._read(step), max(50, (MAX_NODES - self._nodes) // 4))
            self._nodes += self._contents[step].size
        return self._contents[step].find(data)

    def _holding(self, needle: bytes, is_numeric: bool, during: range) -> Iterator[Step]:
        for number, end in enumerate(range(len(self._steps), 0, -_BLOCK)):
            start, is_new = max(0, end - _BLOCK), number == len(self._blocks)
            if self._steps[end - 1].started < during.start or (is_new and self._room < 0):
                return
            if is_new:
                self._blocks.append(_encode_lines(self._stored(self._steps[start:end])))
                self._room -= len(self._blocks[-1])
            if self._steps[start].started < during.stop:
                holders = self._in_block(needle, is_numeric, number)
                yield from (step for step in holders if step.first.at in during)

    def _search_block(self, needle: bytes, is_numeric: bool, number: int) -> list[Step]:
        block, is_in = self._blocks[number], _pattern(needle, is_numeric)
        # One byte is many times quicker to look for than several, and in like records one is often absent.
        if not (all(map(block.__contains__, set(needle))) and is_in(block)):
            return []
        end = len(self._steps) - number * _BLOCK
        return list(compress(self._steps[max(0, end - _BLOCK) : end], map(is_in, block.split(b"\n"))))[::-1]


class _Contents:
    def __init__(self, step: Step, roots: list[tuple[Path, Any]], limit: int) -> None:
        self._step = step
        self._nodes: dict[Hashable, list[tuple[Path, Any, Any]]] = {}
        self._texts: list[tuple[Path, str]] = []
        queue: list[tuple[Path, Any, Any]] = [(path, data, None) for path, data in roots]
        for path, data, holder in queue:
            self._nodes.setdefault(_key(data), []).append((path, data, holder))
            room = max(0, limit - len(queue))
            if type(data) is str:
                self._texts.append((path, data))
                queue += [(path, parsed, None) for parsed in islice(_json_in(data), room)]
            elif type(data) in (dict, list):
                items = data.items() if type(data) is dict else enumerate(data)
                queue += [((*path, key), item, data) for key, item in islice(items, room)]
        self.size = len(queue)

    def find(self, data: Any) -> list[Sighting]:
        form: Literal["descriptor", "equal"] = "descriptor" if type(data) is Described else "equal"
        equal = (node for node in self._nodes.get(_key(data), ()) if node[1] == data)
        found = [Sighting(self._step, path, form, holder) for path, _, holder in islice(equal, 20)]
        if found or not (type(data) is str or is_number(data)):
            return found
        mentions = (
            Sighting(self._step, path, "text", text)
            for path, text in self._texts
            if self._says(path, text, data)
        )
        return list(islice(mentions, 3))

    def _says(self, path: Path, text: str, data: str | float) -> bool:
        # A number amid a tool's prose, such as a fetched page, is too easily there by chance.
        if not isinstance(data, str):
            if self._step.tag != "llm" and len(text) > 40:
                return False
            return data in numbers_in(text)
        if len(text) < len(data) + 10 and text.strip(" \n\t.\"'`").lower() == data.strip().lower():
            return bool(data.strip())
        is_telling = len(data) >= _LEAST_QUOTED or (len(data) >= 4 and any(map(str.isdigit, data)))
        if not is_telling or (data.isalpha() and data.isascii()) or data not in text:
            return False
        return len(data) > 200 or bool(
            re.search(rf"(?<![A-Za-z0-9]){re.escape(data)}(?![A-Za-z0-9]|[-.:/]\d)", text)
        )


def _key(data: Any) -> Hashable:
    if type(data) in (dict, list):
        return type(data).__name__, len(data)
    return type(data) is bool, data


def _json_in(text: str) -> Iterator[Any]:
    """Objects and arrays, alone or amid prose and code fences."""
    at = 0
    for _ in range(_MAX_JSON_TRIES):
        if (start := _JSON_START.search(text, at)) is None:
            return
        at = start.end()
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            # The first reader finds the end. The second refuses what could not be written out again.
            at = _read_json(text, start.start())[1]
            yield msgspec.json.decode(text[start.start() : at])


def _needles(data: Any) -> list[bytes]:
    """One of these is in the stored bytes of whatever holds the value, however often it was escaped."""
    if type(data) is Described:
        return [data.json]
    if type(data) in (dict, list) and data:
        options = [_needles(leaf) for _, leaf in islice(leaves(data), 20) if type(leaf) not in (dict, list)]
        return max(options, key=lambda needles: min(map(len, needles)), default=[b"["])
    if data is None:
        return [b"null", b"NoneType"]
    if type(data) is not str:
        return [_encode(data).removesuffix(b".0")]
    if words := _ASCII_WORD.findall(data[:500]):
        longest = max(words, key=len)
        cases = (longest, longest.capitalize(), longest.upper()) if data.isalpha() else (longest,)
        return [word.encode() for word in dict.fromkeys(cases)]
    first = data.strip()[:1]
    return list({_encode(first)[1:-1] or b'""', json.dumps(first)[1:-1].encode() or b'""'})


@functools.lru_cache(maxsize=64)
def _pattern(needle: bytes, is_numeric: bool) -> Callable[[bytes], object]:
    if not is_numeric:
        return lambda stored: needle in stored
    number = re.escape(needle)
    return re.compile(rb"%s(?<![\d.]%s)%s(?!\d)" % (number, number, b"0*" if b"." in needle else b"")).search


def _stored_arguments(steps: list[Step]) -> list[Any]:
    return [args or _ABSENT for args in stored_args(steps)]


def _stored_outcomes(steps: list[Step]) -> list[Any]:
    return [
        (answer.body, answer.out) if (answer := step.end and step.end.answer) else result or _ABSENT
        for step, result in zip(steps, stored_results(steps), strict=True)
    ]


def _given(step: Step) -> list[tuple[Path, Any]]:
    return [((name,), form) for name, value in step.args.items() for form in comparable(value)]


def _produced(step: Step) -> list[tuple[Path, Any]]:
    said = exchanges.reply(step)
    if said is None:
        return [((), form) for form in comparable(step.result)] if step.result else []
    text = exchanges.reply_text(step)
    calls: list[tuple[Path, Any]] = [((call.name,), call.arguments) for call in said.tool_calls]
    # The name of a tool that was offered is the program's own.
    offered = exchanges.offered_tools(step) if calls else ()
    calls += [(("tool",), call.name) for call in said.tool_calls if offered and call.name not in offered]
    return [((), text), *calls] if text or not calls else calls
