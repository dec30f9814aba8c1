"""Compares a new call with a recorded one member by member, where their keys differ.

Under another release's redaction rules, a marker on either side stands for what the other side has there.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from agentlog.replay.call_index import DRAWN_IDS, MARKER, VARYING, redacted_request, with_sorted_schemas
from agentlog.replay.script import AnyEntry, CallKind, ModelEntry, Script, ToolEntry
from agentlog.values import plain, redact_text

Pairing = Callable[[AnyEntry], tuple[Any, Any] | None]
"""Gives a recorded call and the new one in the same form, unless they are of different kinds."""


def paired_arguments(args: Mapping[str, Any], *kinds: CallKind) -> Pairing:
    wanted = kinds or ("wrapped", "framework")

    def as_reported(entry: ToolEntry) -> dict[str, Any]:
        """A span holds JSON, and often only the arguments that the model gave."""
        given = {name: plain(value) for name, value in args.items()}
        is_unnamed = entry.args.keys() == {"input"} and len(given) == 1
        return {"input": given.popitem()[1]} if is_unnamed else {name: given.get(name) for name in entry.args}

    return lambda entry: (
        (entry.args, as_reported(entry) if entry.is_reported else args)
        if isinstance(entry, ToolEntry) and entry.kind in wanted
        else None
    )


def paired_request(script: Script, format_name: str, body: bytes) -> Pairing:
    request = functools.cache(lambda: _without_drawn_ids(redacted_request(body)))
    return lambda entry: (
        (_without_drawn_ids(script.request_of(entry)), request())
        if isinstance(entry, ModelEntry) and entry.format == format_name
        else None
    )


def is_same(recorded: Any, new: Any) -> bool:
    if type(recorded) is str and type(new) is str:
        return recorded == new or _is_same_text(recorded, new) or _is_same_text(redact_text(recorded), new)
    for one, other in ((recorded, new), (new, recorded)):
        if type(one) is str and MARKER.fullmatch(one):
            return other is not None and type(other) is not bool  # These are never redacted.
    if type(recorded) is dict and type(new) is dict:
        return recorded.keys() == new.keys() and all(is_same(recorded[key], new[key]) for key in recorded)
    if type(recorded) is list and type(new) is list:
        return len(recorded) == len(new) and all(map(is_same, recorded, new))
    return type(recorded) is type(new) and bool(recorded == new)


def _without_drawn_ids(request: dict[str, Any]) -> dict[str, Any]:
    return {key: with_sorted_schemas(value) for key, value in request.items() if key not in DRAWN_IDS}


def _is_same_text(recorded: str, new: str) -> bool:
    if not (MARKER.search(recorded) or MARKER.search(new)):
        return VARYING.sub("?", recorded) == VARYING.sub("?", new)
    if any(MARKER.fullmatch(one) and other for one, other in ((recorded, new), (new, recorded))):
        return True
    old_lines, new_lines = (VARYING.sub("?", text).split("\n") for text in (recorded, new))
    return len(old_lines) == len(new_lines) and all(
        _covers(old, line) or _covers(line, old) for old, line in zip(old_lines, new_lines, strict=True)
    )


def _covers(redacted: str, line: str) -> bool:
    """Whether the line has all of the text around the markers, in order."""
    first, *rest = MARKER.split(redacted)
    if not rest or not line.startswith(first):
        return redacted == line
    position = len(first)
    for piece in rest[:-1]:
        if (found := line.find(piece, position + 1)) < 0:
            return False
        position = found + len(piece)
    return line.endswith(rest[-1]) and len(line) - len(rest[-1]) > position
