"""Text for values that have no members: dates, decimals, paths, and things that only have a name."""

import datetime as dt
import io
import types
from collections.abc import Callable
from typing import Any

from agentlog.originals import os
from agentlog.values.kinds import fields, kind_of, slot

UNKNOWN_ZONE = "[?]"


def _zone(zone: Any) -> str:
    if zone is None:
        return ""
    if type(zone) is dt.timezone or kind_of(zone).path == "pydantic_core._pydantic_core:TzInfo":
        return dt.time(tzinfo=zone).isoformat()[8:]
    return f"[{zone.key}]" if kind_of(zone).path == "zoneinfo:ZoneInfo" and zone.key else UNKNOWN_ZONE


def _datetime(value: Any) -> str:
    # isoformat() would call the tzinfo, which may be the user's.
    clock = dt.datetime.time(value).isoformat()
    return f"{dt.date.isoformat(value)}T{clock}{_zone(slot(dt.datetime, 'tzinfo', value))}"


def _time(value: Any) -> str:
    parts = [slot(dt.time, part, value) for part in ("hour", "minute", "second", "microsecond")]
    return dt.time(*parts).isoformat() + _zone(slot(dt.time, "tzinfo", value))


def _uuid(value: Any) -> str:
    base = kind_of(value).base
    return str(base(int=int.__index__(slot(base, "int", value))))


def _path(value: Any) -> str:
    if kind_of(value).path.startswith("pathlib"):
        return str(value)
    stored = fields(value)
    parts = stored.get("_raw_paths", stored.get("_parts", ()))
    return os.path.join("", *map(str.__str__, parts))


_TEXT: dict[str, Callable[[Any], str]] = {
    "datetime": _datetime,
    "date": dt.date.isoformat,
    "time": _time,
    "timedelta": dt.timedelta.__str__,
    "Decimal": lambda value: kind_of(value).base.__str__(value),
    "UUID": _uuid,
    "PurePath": _path,
    "complex": complex.__repr__,
    "range": repr,
}


def leaf_text(value: object) -> str:
    return _TEXT[kind_of(value).base.__name__](value)


def name_of(value: Any) -> str | None:
    """The name of a function, class, module, generator or file."""
    base = kind_of(value).base
    name: object
    if base is types.MethodType:
        return name_of(value.__func__) if type(value.__func__) is types.FunctionType else None
    if base is types.ModuleType:
        name = dict.get(slot(base, "__dict__", value), "__name__")
    elif base is types.BuiltinFunctionType:
        name = value.__name__
    elif base.__name__ == "_IOBase":
        for layer, inner in (
            (io.TextIOWrapper, "buffer"),
            (io.BufferedReader, "raw"),
            (io.BufferedWriter, "raw"),
            (io.BufferedRandom, "raw"),
        ):
            value = slot(layer, inner, value) if type(value) is layer else value
        name = fields(value).get("name")
        name = leaf_text(name) if kind_of(name).family == "leaf" else name
    else:
        name = slot(base, "__qualname__", value)
    return name if type(name) is str else None
