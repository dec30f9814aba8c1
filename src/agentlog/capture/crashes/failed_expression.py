"""Which expression on a line failed, and the names that a missing one may have stood for."""

from __future__ import annotations

from itertools import islice
from types import FrameType

from agentlog import settings
from agentlog.capture.crashes.signatures import parameters_missed
from agentlog.capture.frame_locals import locals_of
from agentlog.journal.records import Error
from agentlog.values import redact_text
from agentlog.values.kinds import fields, slot

MAX_CANDIDATES = 8
MAX_NAMES_SEARCHED = 5000
_MAX_LETTERS_APART = 4


def pinpoint(error: BaseException, described: Error, chosen: list[tuple[FrameType, int]]) -> None:
    """`chosen` are the live frames behind those of `described`."""
    stopped_at = {}
    entry = error.__traceback__
    while entry is not None:
        stopped_at[entry.tb_frame, entry.tb_lineno] = entry.tb_lasti
        entry = entry.tb_next
    for (live, line), frame in zip(chosen, described.frames, strict=True):
        offset = stopped_at.get((live, line), live.f_lasti)
        if frame.own and offset >= 0:
            for first, last, start, end in islice(live.f_code.co_positions(), offset // 2, offset // 2 + 1):
                if first and last and start is not None and end is not None:
                    frame.span = [first, start, last, end]
    if chosen and not settings.current().shapes_only:
        described.candidates = _candidates(error, chosen[0][0])
    if type(error) is TypeError:
        described.parameters = parameters_missed(error)


def _candidates(error: BaseException, frame: FrameType) -> list[str]:
    spaces: list[object]
    if type(error) is AttributeError:
        owner = error.obj
        classes = [type(owner), *([owner] if issubclass(type(owner), type) else [])]
        spaces = [slot(type, "__dict__", base) for cls in classes for base in slot(type, "__mro__", cls)]
        spaces.append(fields(owner))
    elif type(error) is NameError:
        spaces = [locals_of(frame), frame.f_globals, frame.f_builtins]
    else:
        return []
    if type(error.name) is not str:
        return []
    wanted = set(error.name.lower())
    names = {name for space in spaces for name in list(space)[:MAX_NAMES_SEARCHED] if type(name) is str}  # type: ignore[call-overload]
    ranked = sorted(
        (apart + abs(len(name) - len(error.name)), name)
        for name in names
        if name.isidentifier() and (apart := len(wanted ^ set(name.lower()))) <= _MAX_LETTERS_APART
    )
    return [redact_text(name) for _, name in ranked[:MAX_CANDIDATES]]
