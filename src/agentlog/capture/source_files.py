"""The program's source, read through our own `linecache`, which its mocks of `os` do not reach."""

from __future__ import annotations

import functools
import linecache
from types import FrameType
from typing import Any

import executing

from agentlog.originals import private_copy

_own_linecache = private_copy("linecache")


def file_of(frame: FrameType) -> str:
    """cloudpickle drops the file's name from a main script's function, but sends its `__file__` along."""
    name = frame.f_code.co_filename
    script = frame.f_globals.get("__file__") if name == "<dynamic-code>" else None
    return script if type(script) is str else name


def source_lines(filename: str, module_globals: dict[str, Any] | None = None) -> list[str]:
    # Notebooks and `python -c` have no file, and put their code in the shared cache.
    if filename.startswith("<"):
        return linecache.getlines(filename, module_globals)
    # Python 3.15 warns of globals with no spec, such as `runpy` makes.
    has_spec = module_globals is not None and getattr(module_globals.get("__spec__"), "loader", None)
    lines: list[str] = _own_linecache.getlines(filename, module_globals if has_spec else None)
    entry: Any = linecache.cache.get(filename, ())
    return lines or (entry[2] if len(entry) > 2 else [])


class Source(executing.Source):
    @classmethod
    def for_filename(
        cls, filename: Any, module_globals: dict[str, Any] | None = None, use_cache: bool = True
    ) -> executing.Source:
        _own_linecache.checkcache(filename)
        return _parsed(filename, tuple(source_lines(filename, module_globals)))


_parsed = functools.lru_cache(maxsize=256)(Source)
