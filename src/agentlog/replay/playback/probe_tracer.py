"""Evaluates a probe's expressions each time that its line is about to run."""

from __future__ import annotations

import difflib
import sys
from collections import deque
from types import CodeType, FrameType
from typing import Any

import msgspec

from agentlog import faults
from agentlog.capture import lifecycle
from agentlog.capture.calls.outlines import Outline, outline_of
from agentlog.capture.crashes import frames
from agentlog.capture.frame_locals import locals_of
from agentlog.capture.tracing import DEPTH, DISABLE, Tracer
from agentlog.originals import os
from agentlog.replay.watch import FIRST_HITS, HIT, LAST_HITS, Hit, Probe
from agentlog.values import describe, learn_from, redact_known, redact_text, settled
from agentlog.values.redaction.documents import hidden_by_name
from agentlog.values.sketches import Secrets, Sketcher, describe_sketch


class ProbeTracer:
    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._name = os.path.basename(probe.file)
        texts = [*probe.expressions, *filter(None, [probe.condition])]
        self._compiled = {text: compile(text, "<probe>", "eval") for text in texts}
        self._outlines: dict[int, tuple[CodeType, Outline]] = {}
        self._inside: set[int] = set()
        """The ids of the frames that are in the probed statement, whose first line may come up again."""
        self._reset()
        os.register_at_fork(after_in_child=self._reset)
        callbacks: Any = {"PY_START": self._on_start, "LINE": self._on_line}
        self._tracer = Tracer("probe", callbacks, in_threads=True)
        if reason := self._tracer.attach():
            faults.notice(f"the probe is not evaluated: {reason}")
        self._tracer.everywhere(True)

    def end(self) -> None:
        if self._tracer.was_removed():
            faults.notice(
                "later hits are missing: a debugger, coverage.py or the recursion limit ended the probe"
            )
        self._tracer.detach()
        if self._reached:
            for hit in [
                *self._last,
                Hit(number=self._reached, matches=self._matches, function="", is_end=True),
            ]:
                _write(hit)
            self._reset()

    def _reset(self) -> None:
        self._reached = self._matches = 0
        self._last: deque[Hit] = deque(maxlen=LAST_HITS)

    def _on_start(self, code: CodeType, _: int) -> object:
        if id(code) not in self._outlines:
            if (
                not code.co_filename.endswith(self._name)
                or os.path.realpath(code.co_filename) != self._probe.file
            ):
                return DISABLE
            outline, line = outline_of(code), self._probe.line
            has_code = any(each == line for _, _, each in code.co_lines())
            is_statement = line in outline and outline[line].line == line
            is_part = code.co_name.startswith("<") and code.co_name != "<module>"
            # A comprehension or lambda on a statement's first line is not that statement starting again.
            if not (is_statement or has_code) or (is_part and line in _first_lines(self._outlines)):
                return DISABLE
            self._outlines[id(code)] = code, outline
            self._tracer.within(code)
        self._inside.discard(id(sys._getframe(DEPTH)))
        return None

    def _on_line(self, code: CodeType, line: int) -> None:
        frame, outline, wanted = sys._getframe(DEPTH), self._outlines[id(code)][1], self._probe.line
        statement = outline[wanted]
        if outline[line] != statement:
            self._inside.discard(id(frame))
        elif statement.line != wanted:
            if line == wanted:
                self._hit(frame)
        elif id(frame) not in self._inside:
            if not statement.is_loop:
                self._inside.add(id(frame))
            self._hit(frame)

    def _hit(self, frame: FrameType) -> None:
        self._reached += 1
        variables = dict(locals_of(frame))
        names = frame.f_globals | variables  # One namespace, so that a comprehension sees the locals.
        values: dict[str, object] = {}
        errors: dict[str, Exception] = {}
        condition = self._probe.condition
        for text in [*filter(None, [condition]), *self._probe.expressions]:
            try:
                value = eval(self._compiled[text], names, variables)
                if text is not condition:
                    values[text] = value
                elif not value:
                    return
            except Exception as error:
                errors[text] = error.with_traceback(None)
                if text is condition:
                    break
        self._matches += 1
        with faults.contained("recording a probe"):
            hit = Hit(number=self._reached, matches=self._matches, function=frame.f_code.co_qualname)
            learn_from(names if self._matches <= FIRST_HITS else variables)
            secrets = {k: v for k, v in variables.items() if type(v) is str and hidden_by_name(v, k)}
            hit.values = settled(
                lambda: {redact_text(t): _described(v, t, secrets) for t, v in values.items()}
            )
            hit.errors = {redact_text(text): _error_text(error, names) for text, error in errors.items()}
            _write(hit) if self._matches <= FIRST_HITS else self._last.append(hit)


def _first_lines(outlines: dict[int, tuple[CodeType, Outline]]) -> set[int]:
    named = (
        outline for code, outline in outlines.values() if code.co_name == "<module>" or code.co_name[0] != "<"
    )
    return {statement.line for outline in named for statement in outline.values()}


def _described(value: object, text: str, secrets: dict[str, str]) -> dict[str, Any]:
    if any(name in text for name in secrets):
        return describe_sketch(Sketcher(3).sketch(value), text, Secrets(tuple(secrets.values()), 1))
    if type(value) is str:
        return describe_sketch(value, text, Secrets(tuple(secrets.values())))
    return describe(value, text)


def _error_text(error: Exception, names: dict[str, object]) -> str:
    text = ": ".join(filter(None, (frames.type_name(error), frames.message_of(error)[:300])))
    if (
        type(error) is NameError
        and error.name
        and (near := difflib.get_close_matches(error.name, list(names), 1))
    ):
        return f"{text}; did you mean {near[0]}?"
    return text


def _write(hit: Hit) -> None:
    lifecycle.record_fact(HIT, msgspec.json.decode(redact_known(msgspec.json.encode(hit).decode())))
