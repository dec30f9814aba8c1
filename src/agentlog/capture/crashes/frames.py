"""Turns an exception into plain, redacted data: its frames, their values, its causes and its members."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import takewhile
from types import FrameType

from agentlog import settings
from agentlog.capture.crashes import assertions, dataflow, failed_expression
from agentlog.capture.crashes.comprehensions import variables_at_raise
from agentlog.capture.crashes.http_errors import RESPONSE_BODY, response_body
from agentlog.capture.crashes.model_names import model_named_by
from agentlog.capture.crashes.replaced_errors import replaced_by, taken_for_a_value
from agentlog.capture.crashes.secret_objects import SecretObjects
from agentlog.capture.crashes.statements import (
    Statement,
    is_data,
    mentioned_values,
    narrowed,
    statement_at,
    without_inner_variables,
)
from agentlog.capture.crashes.thread_timeouts import original_of
from agentlog.capture.crashes.validators import raised_by_validators
from agentlog.capture.source_files import file_of
from agentlog.capture.sources import is_ours, locate
from agentlog.capture.texts import MAX_CODE_CHARS, cut, kept_message
from agentlog.faults import contained
from agentlog.journal.records import Error, Frame
from agentlog.originals import time
from agentlog.values import (
    Budget,
    Value,
    is_secret_name,
    learn_from,
    learn_from_rows,
    redact_text,
    settled,
    variable_name,
)

MAX_FRAMES = 12
MAX_FRAMES_SEARCHED = 100
MAX_LOCALS = 30
MAX_ERRORS = 12
MAX_MEMBERS = 5
SNAPSHOT_BYTES = 8_000
SECONDS = 1.0
"""Of CPU, so that a busy machine does not cost a failure its values."""

_LITERAL_KEY = re.compile(r"""(?s)\[\s*\w*["'].*["']\s*\]""")
# What IPython puts among a notebook's variables: every earlier input and output.
_IPYTHONS_OWN = re.compile(r"_i{1,3}|_i?\d+|_[iod]h|_|In|Out|exit|quit|_exit_code")
_SCALARS = (type(None), bool, int, float)

Position = tuple[FrameType, int]
Variables = tuple[Mapping[str, object], frozenset[str]]
"""As from `variables_at_raise`."""


def describe_error(error: BaseException) -> Error:
    def described() -> Error:
        first = _Walk(secrets := SecretObjects()).error(error, with_callers=True)
        return _Walk(secrets).error(error, with_callers=True) if secrets.were_shown() else first

    return settled(described)


def type_name(error: BaseException) -> str:
    return type(error).__name__


def raw_message(error: BaseException) -> str:
    """The one piece of the program's code that we run, as Python does to print a traceback."""
    try:
        notes = vars(error).get("__notes__")
        return "\n".join([str(error), *(note for note in notes or () if type(note) is str)])
    except Exception:
        return "<unprintable>"


def message_of(error: BaseException) -> str:
    text = assertions.uncoloured(raw_message(error))
    return kept_message(text) if text else ""


class _Walk:
    def __init__(self, secrets: SecretObjects) -> None:
        self._secrets = secrets
        self._seen_errors: set[int] = set()
        self._seen_frames: set[int] = set()
        # Holds each value until the walk ends, so that no id is reused during it.
        self._shown: dict[int, tuple[object, Value, str]] = {}
        self._places: set[str] = set()
        """A function may run in several tasks, or recurse. A place stands for the first value there."""
        self._statements: dict[Position, Statement] = {}
        self._deadline = time.thread_time() + SECONDS
        self._budget = Budget()
        self._has_own_frame = False

    def error(self, error: BaseException, *, with_callers: bool = False) -> Error:
        self._seen_errors.add(id(error))
        positions = positions_of(error, with_callers=with_callers)
        chosen = _choose(positions)
        searched = (*positions[:MAX_FRAMES_SEARCHED], *chosen)
        held = {frame: variables_at_raise(error, frame) for frame in dict(searched)}
        _learn_secrets(error, held.values(), chosen)
        offsets = failed_expression.offsets(error)
        described = Error(
            type=type_name(error),
            frames=[
                self._frame(error, (frame, line), offsets.get((frame, line), frame.f_lasti), held[frame])
                for frame, line in chosen
            ],
            frames_left_out=len(positions) - len(chosen),
        )
        failed_expression.add_names(error, described, chosen[0][0] if chosen else None)
        with contained("reading where values come from"), suppress(RecursionError):
            self._add_flows(described.frames, chosen, held)
        cause = None if error.__cause__ is error else error.__cause__  # As after `raise e from e`.
        if cause is None:
            cause = next(iter(raised_by_validators(error)), None)
        if cause is None and chosen and described.frames[0].own:
            cause = replaced_by(error, self._statements[chosen[0]].node, held[chosen[0][0]][0], raw_message)
            described.implicit_cause = described.replaces_cause = cause is not None
        if cause is None and chosen and described.frames[0].own and error.__context__ is None:
            on_line = mentioned_values(chosen[0][0], self._statements[chosen[0]], *held[chosen[0][0]])
            cause = taken_for_a_value(error, (value for _, value in on_line), raw_message)
        if cause is None and not error.__suppress_context__:
            cause, described.implicit_cause = error.__context__, error.__context__ is not None
        if isinstance(error, BaseExceptionGroup):
            members = error.exceptions[:MAX_MEMBERS]
            described.members = [self.error(member) for member in members if self._wants(member)]
            described.members_left_out = len(error.exceptions) - len(described.members)
        if cause is not None and self._wants(cause):
            described.cause = self.error(cause)
        described.message = message_of(error)
        self._add_response(error, described)
        if isinstance(error, AssertionError):
            described.message = assertions.without_secret_fragments(described)
        for frame in described.frames:
            frame.code = cut(redact_text(frame.code), MAX_CODE_CHARS)
        if original := original_of(error):
            described.frames = [*original.failure.error.frames, *described.frames]
        return described

    def _add_response(self, error: BaseException, described: Error) -> None:
        """`raise_for_status` leaves the server's reason out of its message."""
        leading = next((frame for frame in described.frames if frame.own), None)
        if leading and (body := response_body(error)):
            leading.locals = self._values([(RESPONSE_BODY, body)], leading, {}) | leading.locals

    def _wants(self, error: BaseException) -> bool:
        return id(error) not in self._seen_errors and len(self._seen_errors) < MAX_ERRORS

    def _frame(self, error: BaseException, position: Position, offset: int, held: Variables) -> Frame:
        frame, line = position
        file, own = locate(file_of(frame))
        # Parsing a library's large file can use up the time, and this frame matters most.
        in_time = self._is_in_time() or (own and not self._has_own_frame)
        self._has_own_frame |= own
        span = failed_expression.span_at(frame, offset) if own else []
        statement = narrowed(statement_at(frame, line, parse=in_time), tuple(span), type_name(error))
        statement = without_inner_variables(statement, tuple(span), frame.f_code.co_name)
        self._statements[position] = statement
        described = Frame(file=file, line=line, function=frame.f_code.co_qualname, own=own, span=span)
        if not settings.current().shapes_only:
            described.code = statement.code
        if not in_time:
            return described
        variables, lost = held
        mentioned = dict(mentioned_values(frame, statement, variables, lost))
        described.values = self._values(mentioned.items(), described, variables)
        described.beside = len(statement.beside.intersection(mentioned))
        if id(frame) not in self._seen_frames:
            self._seen_frames.add(id(frame))
            others = _variables(frame, variables, leaving={*described.values, *statement.hidden})
            described.locals = self._values(others[:MAX_LOCALS], described, variables)
            described.locals_left_out = max(0, len(others) - MAX_LOCALS)
        return described

    def _add_flows(
        self, frames: list[Frame], chosen: list[Position], held: dict[FrameType, Variables]
    ) -> None:
        own = [(frame, position) for frame, position in zip(frames, chosen, strict=True) if frame.own]
        statements = tuple(self._statements[position] for _, position in own)
        for depth, (frame, (live, _)) in enumerate(own):
            if self._is_in_time() and (node := statements[depth].node):
                model_of = partial(
                    model_named_by, statement=node, variables=held[live][0], shared=live.f_globals
                )
                frame.flows = dataflow.flows(statements[depth:], (*frame.values, *frame.locals), model_of)

    def _is_in_time(self) -> bool:
        return time.thread_time() < self._deadline

    def _values(
        self, named: Iterable[tuple[str, object]], frame: Frame, variables: Mapping[str, object]
    ) -> dict[str, Value]:
        values = {}
        for name, value in named:
            if settings.current().shapes_only:
                name = _LITERAL_KEY.sub("[…]", name)
            name = cut(redact_text(name), MAX_CODE_CHARS)
            # Under a secret name it is captured again all the same, so that its secrets are learned.
            if id(value) in self._shown and not is_secret_name(name):
                values[name] = self._same_as(value)
                continue
            label = self._secrets.name_for(variable_name(variables, name), value)
            captured = self._budget.capture(value, label, max_bytes=SNAPSHOT_BYTES)
            is_brief = any(type(value) is kind for kind in _SCALARS) or (
                type(value) is str and len(value) < 40
            )
            place = f"{name} in {frame.function}"
            if id(value) in self._shown:
                captured = self._same_as(value)
            elif not (is_brief or place in self._places):
                self._shown[id(value)] = value, captured, place
            self._places.add(place)
            values[name] = captured
        return values

    def _same_as(self, value: object) -> Value:
        _, first, place = self._shown[id(value)]
        return Value(d={"t": first.d["t"], "same": place}, kept="opaque")


def positions_of(error: BaseException, *, with_callers: bool) -> list[Position]:
    """Innermost first. A traceback stops at the handler, so the callers come from the live stack."""
    positions = list(traceback.walk_tb(error.__traceback__))[::-1]
    if with_callers and positions and (caller := positions[-1][0].f_back):
        positions += traceback.walk_stack(caller)
    positions = list(takewhile(lambda position: not _starts_a_worker(position[0]), positions))
    return [(frame, line or 0) for frame, line in assertions.without_runner(positions) if not is_ours(frame)]


def _starts_a_worker(frame: FrameType) -> bool:
    """A forked worker has its parent's frames beyond this one, with the values that they had at the fork."""
    is_named_so = frame.f_code.co_qualname == "BaseProcess._bootstrap"
    return is_named_so and frame.f_globals.get("__name__") == "multiprocessing.process"


def _learn_secrets(error: BaseException, held: Iterable[Variables], chosen: list[Position]) -> None:
    """A library's frame or a module's constant may be all that names a secret which we are about to show."""
    learn_from(vars(error))
    for variables, _ in held:
        learn_from(variables)
        learn_from_rows(variables)
    for variables in {id(frame.f_globals): frame.f_globals for frame, _ in chosen}.values():
        learn_from(variables)


def _choose(positions: list[Position]) -> list[Position]:
    """The raising frame and the program's own. A recursion shows its two innermost turns."""
    chosen: list[Position] = []
    places: list[tuple[object, int]] = []
    for frame, line in positions:
        place = frame.f_code, line
        if not chosen or (locate(frame.f_code.co_filename)[1] and places.count(place) < 2):
            chosen.append((frame, line))
            places.append(place)
    if len(chosen) == 1 and not locate(chosen[0][0].f_code.co_filename)[1]:
        return positions[:3]  # The program is itself an installed package.
    return chosen if len(chosen) <= MAX_FRAMES else [*chosen[: MAX_FRAMES - 2], *chosen[-2:]]


def _variables(
    frame: FrameType, held: Mapping[str, object], *, leaving: set[str]
) -> list[tuple[str, object]]:
    variables = [
        (name, value)
        for name, value in list(held.items())
        if type(name) is str and name not in leaving and name.isidentifier() and not name.startswith("__")
        if is_data(value)
    ]
    if "get_ipython" in held:
        variables = [(name, value) for name, value in variables if not _IPYTHONS_OWN.fullmatch(name)]
    on_self = assertions.test_case_attributes(held)
    variables += [(name, value) for name, value in on_self if name not in leaving and is_data(value)]
    # A module's newest names are the ones that matter.
    return variables[::-1] if frame.f_code.co_name == "<module>" else variables
