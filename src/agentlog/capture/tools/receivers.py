"""Tells apart the objects that a wrapped method is called on, without recording what they hold."""

from __future__ import annotations

import functools
import inspect
import zlib
from types import FunctionType

from agentlog.values import is_secret_name
from agentlog.values.kinds import fields

_MOST_FIELDS = 50
_MOST_CHARS = 200


def mark_of(receiver: object) -> int | None:
    """One byte, of the texts and integers that it was made with. Its other fields change as it works."""
    if not (names := _required_by(inspect.getattr_static(type(receiver), "__init__"))):
        return None
    held = fields(receiver, _MOST_FIELDS)
    given = [held.get(name, held.get(f"_{name}")) for name in names]
    texts = [one[:_MOST_CHARS] for one in given if type(one) is str]
    texts += [hex(one) for one in given if type(one) is int]
    return zlib.crc32(ascii(texts).encode()) % 256 if texts else None


def _required_by(constructor: object) -> tuple[str, ...]:
    return _without_defaults(constructor) if type(constructor) is FunctionType else ()


@functools.lru_cache(maxsize=256)
def _without_defaults(constructor: FunctionType) -> tuple[str, ...]:
    code = constructor.__code__
    names = code.co_varnames[1 : code.co_argcount - len(constructor.__defaults__ or ())]
    return tuple(name for name in names if not is_secret_name(name))
