"""Finds definitions in the program's source by their text, which is cheap and runs and imports nothing."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from agentlog.capture.source_files import source_lines
from agentlog.capture.sources import locate
from agentlog.originals import os

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*\)|[\w., *]+)")
_IMPORTED = re.compile(r"([\w.]+|\*)(?: +as +(\w+))?")
_NOT_CODE = re.compile(r'''(?s)""".*?"""|"[^"\n]*"|'[^'\n]*'|#[^\n]*''')


def block(source: list[str], start: int, end: int) -> list[str]:
    """These lines and the deeper ones after them, less comment lines and blank ones."""
    while end < len(source) and (not _is_code(source[end]) or _depth(source[end]) > _depth(source[start])):
        end += 1
    return [f"{line.rstrip()}\n" for line in source[start:end] if _is_code(line)]


def starting_with(source: list[str], openings: tuple[str, ...]) -> list[str]:
    starts = (at for at, line in enumerate(source) if line.startswith(openings))
    return [line for start in starts for line in block(source, start, start + 1)]


def bare_code(text: str) -> str:
    """Without texts and comments."""
    return _NOT_CODE.sub("", text)


def words(lines: list[str]) -> list[str]:
    return sorted(set(re.findall(r"[^\W\d]\w*", bare_code("".join(lines)))))


def class_fields(source: list[str], name: str) -> list[str]:
    """Its first line, and the assignments in its body."""
    lines = starting_with(source, (f"class {name}(", f"class {name}:", f"class {name}["))
    field = re.compile(rf"\s{{{_depth(lines[1]) if lines[1:] else 1}}}\w+ *[:=]")
    found = (at for at, line in enumerate(lines) if field.match(line))
    return [*lines[:1], *(line for at in found for line in block(lines, at, at + 1))]


def imports(text: str, package: str | None) -> Iterator[tuple[str, str | None, str]]:
    """The module, the name that is taken from it if any, and what that is called here."""
    for dots, module, listed in _IMPORT.findall(text):
        above = (package or "").rsplit(".", len(dots) - 1)[0] if dots else ""
        origin = ".".join(filter(None, (above, module)))
        for name, alias in _IMPORTED.findall(bare_code(listed)):
            yield (origin, name, alias or name) if dots or module else (name, None, alias or name)


def unloaded(module: str, taken: list[str], attributes: list[str]) -> Iterator[str]:
    """What a function imports itself, which may not be loaded yet, and what that names in its file."""
    for name, wanted in [
        (module, taken or attributes),
        *((f"{module}.{each}", attributes) for each in taken),
    ]:
        source, wanted = _own_source(name), list(wanted)
        for word in wanted if source else ():
            forms = ("def {}(", "async def {}(", "class {}(", "class {}:", "{} =", "{}=", "{}:")
            if lines := starting_with(source, tuple(form.format(word) for form in forms)):
                wanted += [each for each in words(lines) if each not in wanted]
                yield "".join(lines)


def _own_source(module: str) -> list[str]:
    top, *inner = module.split(".")
    if top in sys.stdlib_module_names:
        return []
    # An editable install may put a package in reach without its folder being on the path.
    package = getattr(sys.modules.get(top), "__dict__", {}).get("__file__") or ""
    folders = [*map(str, sys.path), os.path.dirname(os.path.dirname(package))]
    stems = (os.path.abspath(os.path.join(folder, top, *inner)) for folder in folders)
    files = (stem + end for stem in stems for end in (".py", "/__init__.py"))
    file = next(filter(os.path.isfile, files), None)
    return source_lines(file) if file and locate(file)[1] else []


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in "#"
