"""Reading snapshots. A snapshot is data: it never causes an import, or a call of code that it names."""

import binascii
import collections
import datetime as dt
import enum
import sys
from collections.abc import Callable
from typing import Any

import msgspec

from agentlog.values.kinds import Kind, class_kind, fields, slot
from agentlog.values.snapshots import CUT
from agentlog.values.tagged import FACTORIES, TAG

CUT_MARK = "…[cut]"


class RestoreError(ValueError):
    """A snapshot cannot be turned back into its value."""


def plain(data: Any) -> Any:
    """A snapshot as ordinary JSON-like data: tuples as lists, models as dicts, dates as text."""
    if isinstance(data, list):
        return [plain(item) for item in data]
    if not isinstance(data, dict):
        return data
    if TAG not in data:
        return {key: plain(item) for key, item in data.items()}
    tag, inner = data[TAG], data["v"]
    if tag == CUT:
        return _marked_as_cut(plain(inner))
    if tag == "dict":
        return {_plain_key(plain(key)): plain(item) for key, item in inner}
    if tag in ("bytes", "bytearray"):
        return binascii.a2b_base64(inner).decode(errors="backslashreplace")
    if tag == "int" and len(inner) < 1000:
        return int(inner, 16)
    return f"<{inner}>" if tag == "opaque" else plain(inner)


def _marked_as_cut(start: Any) -> Any:
    if isinstance(start, dict):
        return start | {"…": CUT_MARK}
    return [*start, CUT_MARK] if isinstance(start, list) else f"{start}{CUT_MARK}"


def _plain_key(key: Any) -> str:
    return key if isinstance(key, str) else msgspec.json.encode(key).decode()


def restore(data: Any) -> Any:
    try:
        return _restore(data)
    except RestoreError:
        raise
    except Exception as error:
        raise RestoreError(
            f"the recorded value cannot be rebuilt: {type(error).__name__}: {error}"
        ) from error


def _restore(data: Any) -> Any:
    if isinstance(data, list):
        return [_restore(item) for item in data]
    if not isinstance(data, dict):
        return data
    if TAG not in data:
        return {key: _restore(item) for key, item in data.items()}
    if data[TAG] == CUT:
        raise RestoreError("the value was too large, and only its start was recorded")
    tag, inner = data[TAG], _restore(data["v"])
    if tag in _SIMPLE:
        return _SIMPLE[tag](inner)
    if tag in _LIBRARY:
        return getattr(__import__(_LIBRARY[tag]), tag)(inner)
    if tag in _DETAILED:
        return _DETAILED[tag](data, inner)
    raise RestoreError(f"{inner!s:.60} was not recorded in a form that can be rebuilt")


def _find_class(path: str, *families: str) -> Kind:
    module, _, name = path.partition(":")
    found: Any = sys.modules.get(module)
    if found is None:
        raise RestoreError(f"cannot rebuild {path}: the program has not imported {module}")
    for part in name.split("."):
        found = (
            slot(type, "__dict__", found) if issubclass(type(found), type) else fields(found, 10**6)
        ).get(part)
    if not issubclass(type(found), type):
        raise RestoreError(
            f"cannot rebuild {path}: no class has that name; one defined in a function has none"
        )
    kind = class_kind(found)
    if kind.family not in families:
        raise RestoreError(f"cannot rebuild {path}: it is not the kind of class that was recorded")
    return kind


def _moment(data: dict[str, Any], text: str) -> Any:
    text, _, zone = text.removesuffix("]").partition("[")
    moment = (dt.datetime if data[TAG] == "datetime" else dt.time).fromisoformat(text)
    if zone:
        import zoneinfo

        moment = moment.replace(tzinfo=zoneinfo.ZoneInfo(zone))
    return moment.replace(fold=data.get("fold", 0))


def _enum(data: dict[str, Any], value: Any) -> Any:
    cls = _find_class(data["cls"], "enum").cls
    for member in cls.__members__.values():
        if member._value_ == value:
            return member
    if issubclass(cls, enum.Flag):
        return cls(value)
    raise RestoreError(f"cannot rebuild {data['cls']}: it has no member {value!r}")


def _instance(data: dict[str, Any], state: dict[str, Any]) -> Any:
    kind = _find_class(data["cls"], data[TAG])
    instance: Any = object.__new__(kind.cls)
    slots = dict(kind.slots)
    if kind.family == "model":
        declared = kind.cls.__pydantic_fields__
        allows_extra = kind.cls.model_config.get("extra") == "allow"
        given = set(state) - set(data["unset"])
        extra = {key: state.pop(key) for key in list(state) if key not in declared} if allows_extra else None
        state |= {
            "__pydantic_fields_set__": given,
            "__pydantic_extra__": extra,
            "__pydantic_private__": _restore(data["private"]),
        }
    for key, item in state.items():
        if key in slots:
            slots[key].__set__(instance, item)
        else:
            slots["__dict__"].__get__(instance)[key] = item
    return instance


def _subclass(data: dict[str, Any], inner: Any) -> Any:
    kind = _find_class(data["cls"], "str", "int", "float", "bytes", "dict", "items")
    if kind.cls is collections.defaultdict:
        return kind.cls({each.__name__: each for each in FACTORIES}.get(data.get("factory", "")), inner)
    if kind.path == "numpy:float64":
        return kind.cls(inner)
    base = collections.OrderedDict if issubclass(kind.cls, collections.OrderedDict) else kind.base
    instance = base.__new__(kind.cls, inner)
    if base.__hash__ is None:
        base.__init__(instance, inner)
    return instance


def _array(data: dict[str, Any], items: Any) -> Any:
    numpy = sys.modules.get("numpy")
    if numpy is None:
        raise RestoreError("cannot rebuild an array: the program has not imported numpy")
    array = numpy.array(items, dtype=data["dt"]).reshape(data["sh"])
    return array[()] if data[TAG] == "number" else array


_SIMPLE: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "float": float,
    "complex": complex,
    "int": lambda text: int(text, 16),
    "bytes": binascii.a2b_base64,
    "bytearray": lambda text: bytearray(binascii.a2b_base64(text)),
    "range": lambda parts: range(*parts),
    "date": dt.date.fromisoformat,
    "timedelta": lambda parts: dt.timedelta(*parts),
}
_LIBRARY = {"Decimal": "decimal", "UUID": "uuid"} | dict.fromkeys(
    ("PosixPath", "WindowsPath", "PurePosixPath", "PureWindowsPath"), "pathlib"
)
_DETAILED: dict[str, Callable[[dict[str, Any], Any], Any]] = {
    "datetime": _moment,
    "time": _moment,
    "deque": lambda data, items: collections.deque(items, data["maxlen"]),
    "enum": _enum,
    "record": _instance,
    "model": _instance,
    "subclass": _subclass,
    "array": _array,
    "number": _array,
}
