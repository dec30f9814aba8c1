"""The program's frames that wait for a task or a thread, and so are not on the stack where it raises."""

from __future__ import annotations

from difflib import SequenceMatcher

from msgspec.structs import replace

from agentlog.capture.crashes import frames
from agentlog.capture.source_files import file_of
from agentlog.capture.sources import locate
from agentlog.journal.records import Error, Frame


def has_reached_more(error: BaseException, described: Error) -> bool:
    if len(described.frames) >= frames.MAX_FRAMES:
        return False
    shown = {(frame.file, frame.function) for frame in described.frames}
    passed = (frame for frame, _ in frames.positions_of(error, with_callers=True))
    places = ((*locate(file_of(frame)), frame.f_code.co_qualname) for frame in passed)
    return any(is_own and (file, function) not in shown for file, is_own, function in places)


def with_more(error: BaseException, described: Error) -> Error:
    """Those that were described stay, with the values that they had when it was raised."""
    now, earlier = frames.describe_error(error), described.frames
    # The copy of a thread's TimeoutError begins with the frames on record.
    seen = [frame for frame in now.frames if all(frame is not one for one in earlier)]
    merged: list[Frame] = []
    matcher = SequenceMatcher(a=[*map(_place, earlier)], b=[*map(_place, seen)], autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        added = [replace(frame, waited=True) for frame in seen[new_start:new_end] if change != "equal"]
        merged += [*earlier[start:end], *added]
    return replace(described, frames=merged, frames_left_out=now.frames_left_out, message=now.message)


def _place(frame: Frame) -> tuple[str, int, str]:
    return frame.file, frame.line, frame.function
