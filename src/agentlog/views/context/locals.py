"""Which of a frame's values are worth their tokens."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.errors import OF_THE_WRONG_TYPE
from agentlog.analysis.frame_values import is_input, is_of_a_framework
from agentlog.journal.records import Error, Frame
from agentlog.values import Value
from agentlog.values.short_descriptors import contents
from agentlog.views.brevity import brief_value

PLAIN = ("str", "int", "float", "list")
_SCALARS = ("str", "int", "float", "bool")
_FEW_FIELDS = 5
_LARGE = 80
_MANY_NULLS = 3
_COLLECTIONS = ("dict", "list", "tuple", "set")
_OF_A_NAME = (*OF_THE_WRONG_TYPE, "KeyError")
"""Errors that an object's type, or the names of its fields, can explain."""
_OF_A_REPLY = {"model", "usage"}
_GRAPH_ENDS = ("__start__", "__end__")


class Local(NamedTuple):
    name: str
    value: Value
    is_on_line: bool
    is_telling: bool


def telling_first(
    on_line: dict[str, Value], others: dict[str, Value], code: str, error: Error | None
) -> list[Local]:
    """The line's values and then the rest, but last those that are machinery or show only a type."""
    is_about_an_object = error is not None and error.type == "AttributeError"
    machines = _far_holders(on_line) if is_about_an_object else _machinery(on_line)
    found = [Local(name, value, True, name not in machines) for name, value in on_line.items()]
    found += [
        Local(name, value, False, name != "_" and (name == "self" or not _is_framework_object(value)))
        for name, value in others.items()
    ]

    def lateness(local: Local) -> tuple[bool, ...]:
        is_opened = local.name == "self" and any(name.startswith("self.") for name in on_line)
        says_nothing = len(local.value.d) == 1 and local.value.d.get("t") != "NoneType"
        is_of_the_module = (local.name.isupper() or local.name.startswith("_")) and not local.is_on_line
        is_left_over = not local.is_on_line and code.startswith(f"{local.name} = ")
        is_aside = not local.is_on_line or is_opened
        return not local.is_telling, says_nothing, is_of_the_module, is_left_over, is_aside

    return sorted(found, key=lateness)


def worth_showing(named: list[Local], frame: Frame, error: Error | None, *, is_ample: bool) -> list[Local]:
    """Less those that the error's message tells, and a library's own. A caller's frame has no `error`."""
    # An f-string spells a key with the other quotes.
    named = list({one.name.replace("'", '"'): one for one in reversed(named)}.values())[::-1]
    if error and not is_ample and is_a_limit(error):
        # The turns are the evidence, and not the loop's tools.
        named = [one for one in named if one.is_on_line or one.value.d.get("t") in _SCALARS]
    if error and error.message and not (frame.own and is_ample):
        named = [one for one in named if one.value.data != error.message]
    if frame.own:
        return named
    # A library's None is one of its defaults, unless the error is about a None.
    kinds = (*PLAIN, "NoneType") if error and "'NoneType'" in error.message else PLAIN
    named = [one for one in named if one.value.d.get("t") in kinds]
    if is_ample:
        return named
    # What a `raise` mentions is in its message.
    worded = frame.code if frame.code.startswith("raise ") else ""
    return [one for one in named if (one.name not in worded if one.is_on_line else is_input(one.value))]


def is_hollow(local: Local, room: int, error: Error | None) -> bool:
    """An object of which the room holds only the type and the names of fields, or a reply's envelope."""
    d = local.value.d
    if d.get("t") in _COLLECTIONS or "sh" in d or (error and str(d.get("t")) in error.message):
        return False
    if local.is_on_line and (error is None or error.type in _OF_A_NAME or error.frames[0].own):
        return False
    described = brief_value(local.value, room)
    if type(fields := contents(described)) is not dict:
        return described.keys() <= {"t", "n", "k"} and d.get("t") != "NoneType"
    is_a_reply = not local.is_on_line and _is_a_reply(local.value)
    return is_a_reply or (bool(fields) and not any(map(_holds_data, fields.values())))


def _holds_data(data: Any) -> bool:
    if type(data) is dict:
        return _holds_data(contents(data)) if "t" in data else any(map(_holds_data, data.values()))
    return any(map(_holds_data, data)) if type(data) is list else data not in (None, "{…}", "[…]", "…")


def without_nulls(described: dict[str, Any]) -> dict[str, Any]:
    """An SDK's objects have many unset fields. The first stays, as it is often the missing `content`."""
    if described.get("t") in ("dict", "list", "tuple", "DataFrame"):
        return described
    return {key: _set_fields(item) for key, item in described.items()}


def _set_fields(data: Any) -> Any:
    if type(data) is not dict:
        return list(map(_set_fields, data)) if type(data) is list else data
    unset = [key for key, item in data.items() if item is None]
    dropped = [key for key in unset if key != next(iter(data))] if len(unset) >= _MANY_NULLS else []
    return {key: _set_fields(item) for key, item in data.items() if key not in dropped}


def _machinery(on_line: dict[str, Value]) -> list[str]:
    """Large equipment, and any on the way to it, as in `self.client.chat.completions`."""
    equipment = [name for name, value in on_line.items() if _is_equipment(value)]
    large = [name for name in equipment if len(_fields(on_line[name])) > _FEW_FIELDS]
    on_the_way = [name for name in equipment if any(f"{other}.".startswith(f"{name}.") for other in large)]
    return on_the_way + [
        name
        for name, value in on_line.items()
        if _is_only_read(name, value, on_line) or (name != "self" and is_of_a_framework(value))
    ]


def _far_holders(on_line: dict[str, Value]) -> list[str]:
    """Of `reply.choices[0].message.content`, the message tells why it has that content. The rest does not."""
    within = {name: [one for one in on_line if one.startswith((f"{name}.", f"{name}["))] for name in on_line}
    far = [name for name in on_line if any(map(within.get, within[name])) and _is_large(on_line[name])]
    # The program's own record says which one it was.
    return [name for name in far if not name.isidentifier() or _is_of_a_library(on_line[name])]


def _is_of_a_library(value: Value) -> bool:
    return _is_a_reply(value) or _is_framework_object(value)


def _is_a_reply(value: Value) -> bool:
    """An SDK's whole reply, whose model call has a line of its own."""
    fields = contents(value.d)
    return {*value.d.get("k", ()), *(fields if type(fields) is dict else ())} >= _OF_A_REPLY


def _is_large(value: Value) -> bool:
    return value.d.get("t") not in ("dict", "str") and len(str(value.d)) > _LARGE


def _is_only_read(name: str, value: Value, on_line: dict[str, Value]) -> bool:
    """A large object adds little to the field that the line took from it. A private one may be a guess."""
    is_large = name != "self" and _is_large(value)
    return is_large and any(re.match(rf"{re.escape(name)}(?:\[.*\])?\.(?!_)", other) for other in on_line)


def _is_framework_object(value: Value) -> bool:
    return _is_equipment(value) or is_of_a_framework(value) or value.data in _GRAPH_ENDS


def _is_equipment(value: Value) -> bool:
    """A client, a logger or a connection: an object that is no data, with mostly unset or nested fields."""
    fields = _fields(value)
    return 2 * sum(not item or type(item) is dict for item in fields) > len(fields)


def _fields(value: Value) -> list[object]:
    d = value.d
    fields = contents(d)
    is_object = value.data is None and "sh" not in d and not str(d.get("t")).lower().endswith("dict")
    return list(fields.values()) if is_object and type(fields) is dict else []
