"""Keeps enough of a tool's exception for a replay to raise it again."""

from __future__ import annotations

import re

import msgspec

from agentlog import settings
from agentlog.capture.crashes.frames import MAX_LOCALS, SNAPSHOT_BYTES
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import Raised
from agentlog.values import Value, capture, redact_text, settled

MAX_DEPTH = 3
MAX_MEMBERS = 10

# State that built-in exceptions hold outside `args` and `__dict__`.
SLOTS = {OSError: ("filename", "filename2"), ImportError: ("name",), SystemExit: ("code",)}
_WORD = re.compile(r"\w+")
_COUNT = re.compile(r"\d{1,5}")


def for_step(step: OpenStep, error: BaseException) -> Raised | None:
    """A frequent repeat has no locals, and only they would tell which of its words are secrets.

    So it is kept only if each word is a small number, or is on record in its arguments or an earlier message.
    """
    if settings.current().shapes_only:
        return None
    raised = settled(lambda: snapshot(error))
    if step.failure is None or not step.failure.failure.like:
        return raised
    arguments = [value.data for value in (step.start.args or {}).values()]
    known = _words([arguments, step.failure.failure.error])
    return raised if all(map(_COUNT.fullmatch, _words(_data_of(raised)) - known)) else None


def _data_of(raised: Raised) -> list[object]:
    inner = filter(None, (*raised.members, raised.cause))
    return [*(value.data for value in (*raised.args, *raised.state.values())), *map(_data_of, inner)]


def _words(data: object) -> set[str]:
    return set(_WORD.findall(msgspec.json.encode(data).decode())) - {"null", "true", "false"}


def class_path(kind: type) -> str:
    return f"{kind.__module__.replace('__mp_main__', '__main__')}:{kind.__qualname__}"


def snapshot(error: BaseException, depth: int = MAX_DEPTH) -> Raised:
    state = {name: value for name, value in vars(error).items() if type(name) is str}
    for kind, names in SLOTS.items():
        if isinstance(error, kind):
            held = ((name, vars(kind)[name].__get__(error)) for name in names)
            state.update((name, value) for name, value in held if value is not None)
    args = vars(BaseException)["args"].__get__(error)
    members = error.exceptions[:MAX_MEMBERS] if isinstance(error, BaseExceptionGroup) else ()
    if members:
        args = args[:1]
    elif isinstance(error, AssertionError):
        args = ()  # pytest puts pieces of values there, too short to be known for secrets.
    return Raised(
        classes=[class_path(kind) for kind in type(error).__mro__ if issubclass(kind, BaseException)],
        args=[_kept(arg, None) for arg in args[:MAX_LOCALS]],
        state={redact_text(name): _kept(state[name], name) for name in list(state)[:MAX_LOCALS]},
        members=[snapshot(member, depth - 1) for member in members if depth],
        cause=snapshot(error.__cause__, depth - 1) if depth and error.__cause__ is not None else None,
    )


def _kept(value: object, name: str | None) -> Value:
    whole = capture(value, name, max_bytes=SNAPSHOT_BYTES)
    return Value({"t": whole.d["t"]}, None if whole.kept == "opaque" else whole.data, whole.kept)
