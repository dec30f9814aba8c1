"""The program's files: reading them safely, editing their text, and writing the difference as a diff."""

from __future__ import annotations

import ast
import difflib
import io
import re
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from agentlog.values import redact_text

MAX_SOURCE_BYTES = 2_000_000
CONTEXT_LINES = 3
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
Function = ast.FunctionDef | ast.AsyncFunctionDef
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NOT_OWN = {"site-packages", "dist-packages", ".git", ".agentlog"}


class Declined(Exception):
    """Why there is no patch, in words for the user."""


@dataclass(frozen=True, slots=True)
class Edit:
    source: Source
    start: int
    end: int
    text: str


class Source:
    def __init__(self, path: str, raw: bytes) -> None:
        self.path, self.raw = path, raw
        self.encoding = tokenize.detect_encoding(io.BytesIO(raw).readline)[0]
        self.text = raw.decode(self.encoding)
        self.lines: list[str] = _LINE.findall(self.text)
        self.starts = [0, *accumulate(map(len, self.lines))]
        ending = re.search(r"\r\n?|\n", self.text)
        self.newline = ending[0] if ending else "\n"
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(self.text, path)
            compile(self.tree, path, "exec", dont_inherit=True)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def extent(self, node: Any) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:
            return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def text_of(self, node: ast.AST) -> str:
        return self.text[slice(*self.extent(node))]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def scope(self, node: ast.AST) -> Function | ast.Module:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, FUNCTIONS)), self.tree)

    def within(self, scope: ast.AST) -> list[ast.AST]:
        """Leaves out what is inside nested functions."""
        return [node for node in ast.walk(scope) if node is not scope and self.scope(node) is scope]

    def quoted(self, text: str, near: ast.AST) -> str:
        """A literal in the file's commoner quotes, or in those that an enclosing f-string leaves free."""
        quote = max("\"'", key=self.text.count)
        for outer in self.ancestors(near):
            if isinstance(outer, ast.JoinedStr):
                quote = "'" if self.text_of(outer).endswith('"') else '"'
        return repr(text) if re.search(r"""["'\\]""", repr(text)[1:-1]) else quote + text + quote

    def replace(self, node: ast.AST, text: str) -> Edit:
        return Edit(self, *self.extent(node), text)

    def wrap(self, node: ast.AST, before: str, after: str) -> list[Edit]:
        start, end = self.extent(node)
        return [Edit(self, start, start, before), Edit(self, end, end, after)]

    def follow(self, node: ast.AST, suffix: str) -> list[Edit]:
        """Adds a method call or an index."""
        is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
        return self.wrap(node, "", suffix) if is_atom else self.wrap(node, "(", ")" + suffix)

    def importing(self, module: str) -> list[Edit]:
        """Makes `module` a name of the file, keeping the leading imports sorted if they are."""
        body = self.tree.body[ast.get_docstring(self.tree) is not None :]
        plain = [node for node in body if isinstance(node, ast.Import)]
        if any(alias.name == module and not alias.asname for node in plain for alias in node.names):
            return []
        if any(binds(node, module) for node in ast.walk(self.tree)):
            raise Declined(f"the fix needs the module {module}, but {self.path} uses that name otherwise")
        for node in body:
            is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
            if not is_future and not (isinstance(node, ast.Import) and node.names[0].name < module):
                break
        line = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        before = body[body.index(node) - 1] if node is not body[0] else None
        gap = "" if isinstance(node, ast.Import | ast.ImportFrom) else self.newline
        if isinstance(before, ast.Import) and before.end_lineno:
            line, gap = before.end_lineno + 1, ""
        return [
            Edit(self, self.starts[line - 1], self.starts[line - 1], f"import {module}{self.newline}{gap}")
        ]


def binds(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name(id=bound, ctx=ast.Store()) | ast.arg(arg=bound):
            return bound == name
        case ast.FunctionDef(name=bound) | ast.AsyncFunctionDef(name=bound) | ast.ClassDef(name=bound):
            return bound == name
        case ast.alias():
            return (node.asname or node.name) == name
    return False


class Project:
    """The files under the recorded working directory."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._read: dict[Path, Source] = {}

    def source(self, name: str | Path) -> Source:
        try:
            path = (self.root / name).resolve()
            if not path.is_relative_to(self.root) or not path.is_file():
                raise Declined(f"{name} is not a file under {self.root}")
            inside = path.relative_to(self.root)
            in_venv = any((self.root / folder / "pyvenv.cfg").exists() for folder in inside.parents[:-1])
            if in_venv or _NOT_OWN & set(inside.parts) or path.suffix not in (".py", ".pyw", ""):
                raise Declined(f"{name} is not one of the program's own Python files")
            if re.search(r'[\x00-\x1f"\\]', str(inside)) or path.stat().st_size > MAX_SOURCE_BYTES:
                raise Declined(f"{name} is too large for a patch, or a diff cannot name it")
            if path not in self._read:
                self._read[path] = Source(inside.as_posix(), path.read_bytes())
            return self._read[path]
        except (OSError, SyntaxError, ValueError, RecursionError) as error:
            raise Declined(f"{name} cannot be read as Python: {error}") from error

    def imported_by(self, source: Source) -> list[Source]:
        folder = Path(source.path).parent
        modules = []
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules += [node.module or "", *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
        found = []
        for module in dict.fromkeys(filter(None, modules)):
            stem = module.strip(".").replace(".", "/")
            for base in (folder, *folder.parents, Path("src")):
                for name in (base / f"{stem}.py", base / stem / "__init__.py"):
                    try:
                        found.append(self.source(name))
                    except Declined:
                        continue
        return list(dict.fromkeys(found))


Changes = dict[Source, Source]
"""Each file as it is, and as it would be."""


def applied(edits: Iterable[Edit]) -> Changes:
    texts: dict[Source, str] = {}
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end))[::-1]:
        if "<redacted:" in edit.text:
            raise Declined("the patch would write a redaction marker into the source")
        text = texts.get(edit.source, edit.source.text)
        texts[edit.source] = text[: edit.start] + edit.text + text[edit.end :]
    try:
        changes = {
            old: Source(old.path, new.encode(old.encoding)) for old, new in texts.items() if new != old.text
        }
    except (SyntaxError, ValueError, RecursionError) as error:
        raise Declined(f"the patched file would not compile: {error}") from error
    if not changes:
        raise Declined("the patch changes nothing")
    return changes


def unified_diff(changes: Changes) -> str:
    """Bytes that are not UTF-8 stand as lone surrogates, as in file names."""
    return "".join(_diff(old, changes[old]) for old in sorted(changes, key=lambda source: source.path))


def _diff(old: Source, new: Source) -> str:
    before, after = (
        [line.decode(errors="surrogateescape") for line in io.BytesIO(each.raw)] for each in (old, new)
    )
    name = old.path + "\t" * (" " in old.path)
    # Less context where that keeps a secret out. `git apply` needs one line.
    for context in range(CONTEXT_LINES, 0, -1):
        lines = list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=context))
        if "<redacted:" not in redact_text("".join(lines)):
            break
    return "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines
    )
