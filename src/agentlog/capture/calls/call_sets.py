"""Turns logs of calls into redacted journal records."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from types import ModuleType

import msgspec

from agentlog import settings
from agentlog.capture.calls.call_log import CallLog, LiveCall, OwnFunction, Use
from agentlog.capture.source_files import source_lines
from agentlog.capture.sources import locate
from agentlog.capture.texts import MAX_CODE_CHARS, cut
from agentlog.journal.calls import Call, CallSet, Function, Line, Statement
from agentlog.journal.records import Calls, Coverage
from agentlog.originals import time_ns
from agentlog.values import Descriptor, learn_from, redact_text, result_name, settled
from agentlog.values.redaction.documents import hidden_by_name
from agentlog.values.sketches import MISSING, Sketch, describe_sketch

_MAX_SECRETS = 16


def calls_record(logs: list[CallLog], earlier: Iterable[LiveCall] = (), most: int | None = None) -> Calls:
    """`earlier` calls were made before these logs. `most` limits the last calls, and the novel ones."""
    calls = [call for log in logs for call in log.calls()]
    if most is not None:
        calls = [*[call for call in calls[:-most] if call.is_novel][-most:], *calls[-most:]]
    uses: dict[OwnFunction, list[Use]] = {}
    for use in [use for log in logs for use in list(log.uses.values()) if use.seen]:
        uses.setdefault(use.function, []).append(use)
    before = [
        call for call in earlier if call.use.function not in uses or call.use.function.outline.is_cached
    ]
    kept = sorted({call for call in (*calls, *before) if call.use.seen}, key=lambda call: call.id)
    index = {function: place for place, function in enumerate({**uses, **{c.use.function: [] for c in kept}})}
    for name in {function.module for function in index if type(function.module) is str}:
        if type(module := sys.modules.get(name)) is ModuleType:
            learn_from(vars(module))

    def described() -> CallSet:
        writer = _Writer()
        written = [writer.call(call, index[call.use.function]) for call in kept]
        functions = [
            _function(
                each, uses.get(each) or list({call.use for call in before if call.use.function is each})
            )
            for each in index
        ]
        for function, each in zip(functions, index, strict=True):
            function.is_earlier = each not in uses
        return CallSet(functions=functions, calls=written, notes=[*{n: 0 for log in logs for n in log.notes}])

    return Calls(at=time_ns(), body=msgspec.Raw(msgspec.json.encode(settled(described))))


def coverage_record(functions: Iterable[OwnFunction], passed: int, failed: int) -> Coverage:
    lines: dict[str, dict[int, tuple[int, int]]] = {}
    for function in functions:
        counts = lines.setdefault(locate(function.code.co_filename)[0], {})
        for line in function.passed.keys() | function.failed.keys():
            # A lambda shares its line with the function around it.
            counts[line] = max(counts.get(line, (0, 0)), (function.passed[line], function.failed[line]))
    return Coverage(passed=passed, failed=failed, lines=lines)


def _function(function: OwnFunction, uses: list[Use]) -> Function:
    code, statements = function.code, dict[int, Statement]()
    source = [] if settings.current().shapes_only else source_lines(code.co_filename)
    for line in sorted({line for use in uses for line in list(use.seen) if line}):
        first, last, targets, _ = function.outline[line]
        if first not in statements:
            text = redact_text("\n".join(each.strip() for each in source[first - 1 : last]))
            writes = [".".join(path) for path in targets]
            statements[first] = Statement(code=cut(text.replace("\n", " "), MAX_CODE_CHARS), writes=writes)
        statements[first].lines.append(line)
    for first, statement in statements.items():
        statement.lines = [] if statement.lines == [first] else statement.lines
    return Function(
        name=code.co_qualname,
        file=locate(code.co_filename)[0],
        line=code.co_firstlineno,
        statements=statements,
        count=sum(use.count for use in uses),
    )


class _Writer:
    def __init__(self) -> None:
        self._secrets: dict[int, tuple[str, ...]] = {}
        """By call, the secrets that it or its callers hold."""
        self._constants: dict[tuple[object, ...], Descriptor] = {}

    def call(self, live: LiveCall, function: int) -> Call:
        returns = result_name(live.use.function.code.co_name)
        lines = list(live.lines)
        named = [*live.args.items(), *(pair for line in lines for pair in list(line[2].items()))]
        own = self._secrets_among([*named, (returns or "", live.result)])
        secrets = tuple(dict.fromkeys((*self._secrets.get(live.parent, ()), *own)))[-_MAX_SECRETS:]
        self._secrets[live.id] = secrets
        call = Call(id=live.id, parent=live.parent, function=function, yields=live.yields)
        call.args = {name: self._described(each, name, secrets) for name, each in live.args.items()}
        known = dict(call.args)
        for number, after, changes in lines:
            now = {name: self._described(each, name, secrets) for name, each in list(changes.items())}
            changed = {name: value for name, value in now.items() if known.get(name) != value}
            call.lines.append(Line(number, after, changed))
            known |= changed
        call.yielded = [self._described(each, returns, secrets) for each in live.yielded]
        if live.result is not MISSING:
            call.result = self._described(live.result, returns, secrets)
        if live.error is not MISSING:
            call.error = {"t": "?"} if live.error is None else self._described(live.error, None, secrets)
        return call

    def _secrets_among(self, named: list[tuple[str, Sketch]]) -> Iterator[str]:
        for name, sketch in named:
            if type(sketch) is str and len(sketch) > 3:
                is_redacted = "<redacted:" in str(self._described(sketch, name, ()).get("v"))
                if is_redacted and (hidden_by_name(sketch, name) or _is_one_marker(redact_text(sketch))):
                    yield sketch
            elif type(sketch) is tuple and type(sketch[2]) is dict:  # An object, such as `self`.
                yield from self._secrets_among([pair for pair in sketch[2].items() if type(pair[1]) is str])

    def _described(self, sketch: Sketch, name: str | None, secrets: tuple[str, ...]) -> Descriptor:
        if type(sketch) is not str and type(sketch) is not int:
            return describe_sketch(sketch, name, secrets)
        key = sketch, name, secrets
        if key not in self._constants:
            self._constants[key] = describe_sketch(sketch, name, secrets)
        return self._constants[key]


def _is_one_marker(text: str) -> bool:
    return text.startswith("<redacted:") and text.find(">") == len(text) - 1
