"""Looking into a value through its base type's own slots, so that none of its code runs."""

import gc
import types
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

Descriptor = dict[str, Any]
Describer = Callable[[Any], object]


class Kind(NamedTuple):
    cls: Any
    name: str
    family: str
    base: Any
    """The known class that `cls` derives from."""
    path: str
    slots: tuple[tuple[str, Any], ...]
    describer: Describer | None = None


# Classes go by name, so that no library is imported in order to recognise it.
_FAMILIES = {
    "none": "builtins.NoneType",
    "bool": "builtins.bool",
    "int": "builtins.int",
    "float": "builtins.float",
    "str": "builtins.str",
    "bytes": "builtins.bytes builtins.bytearray",
    "dict": "builtins.dict",
    "items": "builtins.list builtins.tuple builtins.set builtins.frozenset collections.deque",
    "view": """builtins.dict_keys builtins.dict_values builtins.dict_items builtins.mappingproxy
        sqlite3.Row""",
    "leaf": """builtins.complex builtins.range datetime.datetime datetime.date datetime.time
        datetime.timedelta decimal.Decimal uuid.UUID pathlib.PurePath""",
    "enum": "enum.Enum",
    "exception": "builtins.BaseException",
    "named": """builtins.type builtins.function builtins.builtin_function_or_method builtins.method
        builtins.module builtins.generator builtins.coroutine builtins.async_generator _io._IOBase""",
    "model": "pydantic.BaseModel",
    "array": "numpy.ndarray",
    "number": "numpy.generic",
    "table": "pandas.DataFrame pandas.Series",
    "tensor": "torch.Tensor",
}
_FAMILY_OF = {name: family for family, names in _FAMILIES.items() for name in names.split()}
_SLOT_TYPES = (types.MemberDescriptorType, types.GetSetDescriptorType)
_MAX_CACHED = 2048

# Keyed by id, since hashing a class can run its metaclass. Each entry keeps its class alive.
_kinds: dict[int, Kind] = {}
_describers: dict[int, tuple[type, Describer | None]] = {}


def register_describer(cls: type, function: Describer | None) -> None:
    """Choose what is recorded for instances of a class and its subclasses.

    These values get no snapshot, so a replay cannot rebuild them.

    Args:
        cls: The class.
        function: Takes an instance and returns the value to record in its place, which is then redacted.
            With None, or if the function raises, only the type is recorded.

    Example:
        from email.message import Message

        agentlog.register_describer(Message, lambda message: {"subject": message["Subject"]})
    """
    if not isinstance(cls, type) or not (function is None or callable(function)):
        raise TypeError("register_describer takes a class, and a function or None")
    _describers[id(cls)] = cls, function
    _kinds.clear()


def slot(base: Any, name: str, value: object) -> Any:
    return type.__dict__["__dict__"].__get__(base)[name].__get__(value)


def kind_of(value: object) -> Kind:
    return _kinds.get(id(type(value))) or class_kind(type(value))


def class_kind(cls: type) -> Kind:
    mro = slot(type, "__mro__", cls)
    namespaces = [slot(type, "__dict__", each) for each in mro]
    found = [(_FAMILY_OF.get(f"{_module(each).split('.')[0]}.{_name(each)}"), each) for each in mro]
    known = [(family, each) for family, each in found if family]
    family, base = next(
        (pair for pair in known if pair[0] == "enum"), known[0] if known else ("object", object)
    )
    if family == "object" and any("__dataclass_fields__" in n or "__attrs_attrs__" in n for n in namespaces):
        family = "record"
    custom = next((_describers[id(each)] for each in mro if id(each) in _describers), None)
    slots = tuple(
        (name, member)
        for namespace in reversed(namespaces)
        for name, member in list(namespace.items())
        if type(member) is _SLOT_TYPES[0] or (type(member) is _SLOT_TYPES[1] and name == "__dict__")
    )
    path = f"{_module(cls)}:{str.__str__(slot(type, '__qualname__', cls))}"
    kind = Kind(cls, _name(cls)[:60], "custom" if custom else family, base, path, slots, custom and custom[1])
    if len(_kinds) >= _MAX_CACHED:
        _kinds.clear()
    _kinds[id(cls)] = kind
    return kind


def _name(cls: type) -> str:
    return str.__str__(slot(type, "__name__", cls))


def _module(cls: type) -> str:
    try:
        return str.__str__(slot(type, "__module__", cls))
    except (AttributeError, TypeError):
        return ""


def fields(value: object, limit: int = 1000) -> dict[str, Any]:
    """What an instance stores in its slots and its __dict__."""
    found: dict[str, Any] = {}
    for name, member in kind_of(value).slots:
        try:
            stored = member.__get__(value)
        except AttributeError:
            continue
        if name not in ("__dict__", "__pydantic_extra__"):
            found[name] = stored
        elif issubclass(type(stored), dict):
            found.update(pair for pair in list(islice(dict.items(stored), limit)) if type(pair[0]) is str)
    return found


def pairs(value: Any, limit: int | None) -> tuple[int, list[tuple[Any, Any]]]:
    """A dict's length and first entries."""
    return dict.__len__(value), list(islice(dict.items(value), limit))


def viewed(value: Any) -> Any:
    """The mapping behind a dict view, a mappingproxy or a row, whose own methods may be the program's."""
    if (base := kind_of(value).base).__name__ == "Row":
        # Of two columns with one name, the first is the one that the name reads.
        cells = list(zip(base.keys(value), base.__iter__(value), strict=False))
        return dict(cells) | dict(reversed(cells))
    return gc.get_referents(value)[0]


def members(value: Any, limit: int | None) -> tuple[int, list[Any]]:
    """A collection's length and first items."""
    base = kind_of(value).base
    return base.__len__(value), list(islice(base.__iter__(value), limit))
