"""Turns logs of calls into redacted journal records."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import ModuleType

import msgspec

from agentlog import settings
from agentlog.capture.calls.call_log import CallLog, LiveCall, OwnFunction, Use
from agentlog.capture.calls.call_writer import CallWriter
from agentlog.capture.source_files import source_lines
from agentlog.capture.sources import locate
from agentlog.capture.texts import MAX_CODE_CHARS, cut
from agentlog.journal.calls import CallSet, Function, Statement
from agentlog.journal.records import Calls, Coverage
from agentlog.originals import time_ns
from agentlog.values import learn_from, redact_text, settled

_UNCOUNTED = "functions that this suite calls very often have more calls than are shown or counted"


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
        writer = CallWriter()
        written = [writer.call(call, index[call.use.function]) for call in kept]
        functions = [
            _function(
                each, uses.get(each) or list({call.use for call in before if call.use.function is each})
            )
            for each in index
        ]
        for function, each in zip(functions, index, strict=True):
            function.is_earlier = each not in uses
        notes = dict.fromkeys(note for log in logs for note in log.notes)
        uncounted = [_UNCOUNTED] * any(function.is_muted for function in uses)
        return CallSet(functions=functions, calls=written, notes=[*notes, *uncounted])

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
        cached_in=sorted(function.cached_in),
        count=0 if function.is_muted else sum(use.count for use in uses),
    )
