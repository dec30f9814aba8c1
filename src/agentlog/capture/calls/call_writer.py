"""Describes and redacts the values of calls, and hides the pieces that the code takes from a secret."""

from __future__ import annotations

import bisect
import inspect
import re
from collections.abc import Iterable, Iterator

from agentlog.capture.calls.call_log import LiveCall
from agentlog.capture.source_files import source_lines
from agentlog.journal.calls import GAP, Call, Line
from agentlog.values import Descriptor, redact_text, result_name
from agentlog.values.redaction.appearance import looks_generated
from agentlog.values.redaction.documents import hidden_by_name
from agentlog.values.sketches import MISSING, SHORTEST_PIECE, Secrets, Sketch, describe_sketch

_MAX_SECRETS = 16
_GENERATORS = {inspect.CO_GENERATOR: "generator", inspect.CO_ASYNC_GENERATOR: "async_generator"}
_WORD = re.compile(r"\w+")


class CallWriter:
    """Callers must come before their calls.

    A single letter is in any secret by chance, so it is hidden only if its line reads a secret or a piece.
    """

    def __init__(self) -> None:
        self._secrets: dict[int, tuple[str, ...]] = {}
        """By call, those that it or its callers hold."""
        self._lines: dict[int, list[tuple[int, bool]]] = {}
        """Of each call that holds one: its lines' `after`, and whether each reads a secret."""
        self._constants: dict[tuple[object, ...], Descriptor] = {}

    def call(self, live: LiveCall, function: int) -> Call:
        returns = _result_name(live)
        lines = [(number, after, dict(changes)) for number, after, changes in list(live.lines)]
        named = [*live.args.items(), *(pair for line in lines for pair in line[2].items())]
        own = list(self._secrets_among([*named, (returns or "", live.result)]))
        texts = (*self._secrets.get(live.parent, ()), *(text for _, text in own))
        secrets = self._secrets[live.id] = tuple(dict.fromkeys(texts))[-_MAX_SECRETS:]
        holders = {name.rpartition(".")[2] for name, _ in own}

        def described(values: dict[str, Sketch], reads_one: bool) -> dict[str, Descriptor]:
            found = {name: self._described(each, name, secrets, reads_one) for name, each in values.items()}
            hidden = (name for name in found if secrets and "<redacted:" in str(found[name]))
            holders.update(name.rpartition(".")[2] for name in hidden if name != "self")
            return found

        call = Call(id=live.id, parent=live.parent, function=function, yields=live.yields)
        call.args = described(live.args, self._is_given_one(live))
        known, reading = dict(call.args), self._lines.setdefault(live.id, [])
        for number, after, changes in lines:
            reads_one = bool(secrets) and (number == GAP or not holders.isdisjoint(_words(live, number)))
            now = described(changes, reads_one)
            call.lines.append(Line(number, after, {k: v for k, v in now.items() if known.get(k) != v}))
            reading.append((after, reads_one))
            known |= now
        call.yielded = [self._described(each, returns, secrets, bool(holders)) for each in live.yielded]
        at_the_end = not reading or reading[-1][1]
        generator = _GENERATORS.get(live.use.function.code.co_flags & sum(_GENERATORS))
        if live.result is None and generator:
            call.result = {"t": generator}  # What its caller got. Its yields may have gone unseen.
        elif live.result is not MISSING:
            call.result = self._described(live.result, returns, secrets, at_the_end)
        if live.error is not MISSING:
            call.error = self._described(live.error or object(), None, secrets, at_the_end)
        return call

    def _is_given_one(self, live: LiveCall) -> bool:
        lines = self._lines.get(live.parent, [])
        at = bisect.bisect_left(lines, live.id, key=lambda line: line[0]) - 1
        return at < 0 or lines[at][1]

    def _secrets_among(self, named: Iterable[tuple[str, Sketch]]) -> Iterator[tuple[str, str]]:
        for name, sketch in named:
            content = sketch[2] if type(sketch) is tuple else sketch
            if type(content) is dict:  # An object, such as `self`.
                yield from self._secrets_among(pair for pair in content.items() if type(pair[1]) is str)
            elif type(content) is str and len(content) >= SHORTEST_PIECE:
                is_redacted = "<redacted:" in str(self._described(sketch, name, (), False).get("v"))
                if is_redacted and (hidden_by_name(content, name) or _is_one_marker(redact_text(content))):
                    yield name, content

    def _described(
        self, sketch: Sketch, name: str | None, texts: tuple[str, ...], reads_one: bool
    ) -> Descriptor:
        secrets = Secrets(texts, 1 if reads_one and texts else SHORTEST_PIECE)
        text = sketch[2] if type(sketch) is tuple and type(sketch[2]) is str else None
        if type(sketch) is not str and type(sketch) is not int and text is None:
            return describe_sketch(sketch, name, secrets)
        key = sketch if text is None else (id(sketch[0]), sketch[1], text), name, secrets
        if key not in self._constants:
            self._constants[key] = describe_sketch(sketch, name, secrets)
        return self._constants[key]


def _result_name(live: LiveCall) -> str | None:
    """A parser's `render_token(token)` is given an object. Only a generated-looking result is a secret."""
    name, given = result_name(live.use.function.code.co_name), live.args.get("token")
    is_parsing = type(given) is tuple and given[0].family not in ("str", "bytes")
    if is_parsing and name and name.endswith("token"):
        text = live.result[2] if type(live.result) is tuple else live.result
        return name if type(text) is str and looks_generated(text) else None
    return name


def _words(live: LiveCall, line: int) -> list[str]:
    function = live.use.function
    return _WORD.findall(
        "".join(source_lines(function.code.co_filename)[line - 1 : function.outline[line].last])
    )


def _is_one_marker(text: str) -> bool:
    return text.startswith("<redacted:") and text.find(">") == len(text) - 1
