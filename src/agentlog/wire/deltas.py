"""Adds up the deltas of a stream, for the formats whose events each hold a part of the one reply."""

from __future__ import annotations

from typing import Any

from agentlog.wire.loose import Object, mapping, objects, parsed, string

# Servers repeat these in every delta; any other text arrives in pieces.
_SENT_WHOLE = frozenset(("role", "id", "type", "format", "finish_reason", "native_finish_reason"))


class _Pieces(list[str]):
    pass


def merge(whole: Object, piece: Object) -> None:
    """Take the result through `joined`."""
    for key, value in piece.items():
        if value is None:
            continue
        kind, known = type(value), whole.get(key)
        if kind is str:
            if type(known) is _Pieces:
                # A name comes in pieces from some servers, and whole each time from others.
                if key != "name" or known != [value]:
                    known.append(value)
            elif type(known) is list:
                _add_items(known, key, _as_blocks(value))
            elif key not in _SENT_WHOLE:
                whole[key] = _Pieces((value,))
            elif not known:
                whole[key] = value
        elif kind is dict:
            if type(known) is not dict:
                known = whole[key] = {}
            merge(known, value)
        elif kind is list:
            if type(known) is not list:
                earlier = _as_blocks("".join(known)) if type(known) is _Pieces else []
                known, value = [], [*earlier, *value]
                whole[key] = known
            _add_items(known, key, value)
        else:
            whole[key] = value


def joined(value: Any) -> Any:
    if type(value) is _Pieces:
        return "".join(value)
    if type(value) is dict:
        return {key: joined(item) for key, item in value.items()}
    return [joined(item) for item in value] if type(value) is list else value


def _as_blocks(text: str) -> list[Any]:
    """Content may be a list of thinking blocks in some deltas, and a text in others."""
    return [{"type": "text", "text": text}] if text else []


def _add_items(known: list[Any], key: str, items: list[Any]) -> None:
    for item in items:
        if type(item) is not dict:
            known.append(item)
        elif key == "tool_calls" or "index" in item:
            merge(_continued(known, item), item)
        elif item.get("type") in ("text", "thinking"):
            if not known or mapping(known[-1]).get("type") != item["type"]:
                known.append({})
            merge(known[-1], item)
        else:
            known.append(item)


def _continued(known: list[Any], piece: Object) -> Object:
    """The item that `piece` adds to. Some servers give no index, or the same one to every tool call."""
    for item in reversed(objects(known)):
        is_another = piece.get("id") and item.get("id") and piece["id"] != item["id"]
        if item.get("index") == piece.get("index") and not is_another:
            if not _begins_another_call(item, piece):
                return item
            break
    new: Object = {}
    known.append(new)
    return new


def _begins_another_call(item: Object, piece: Object) -> bool:
    """For calls that neither index nor id tells apart."""
    old, new = mapping(item.get("function")), mapping(piece.get("function"))
    if not (string(new.get("name")) and (name := joined(old.get("name")))):
        return False
    given = joined(old.get("arguments"))
    if type(given) is dict or type(parsed(string(given))) is dict:
        return bool(new.get("arguments")) or new["name"] != name
    return new["name"] != name and bool(piece.get("type"))
