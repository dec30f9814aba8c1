"""What a tool's source changes in place or outside, which no argument or result of its step shows.

It reads the text: on Python 3.11, `ast.parse` can break a parse that the program is in the middle of.
"""

from __future__ import annotations

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from agentlog.capture.sources import locate
from agentlog.capture.tools.definitions import bare_code
from agentlog.journal.records import WORKING_DIRECTORY

MAX_VARIABLES = 20

_PROCEDURES = "add|append|appendleft|clear|close|discard|extend|insert|remove|reverse|sort|update"
"""One whose value is used, as in `total = prices.add(fees)`, makes a new value."""
_START = r"(?m)(?:^|[;:]) *"
_PATH = r"(?<![\w.])([^\W\d]\w*(?:\.\w+)*?)"
_PART = r"(?:\[(?:[^\[\]:\n]|\[[^\[\]\n]*\])*\]|\.(?:get|setdefault)\([^()\n]*\))"
_WITHIN = rf"(?:{_PART}(?:{_PART}|\.\w+)*?)?"
_SETS = r" *(?:[-+*/%|&]|//)?=(?!=)"
_CHANGES = (
    rf"{_START}{_PATH}{_WITHIN}(?:\[:\])?(?<=[\w\]]){_SETS}",
    rf"\bdel +{_PATH}{_WITHIN}(?:\[[^\]\n]*\])? *(?:;|\n)",
    rf"{_START}(?:await )?{_PATH}{_WITHIN}\.(?:{_PROCEDURES})\(",
    rf"{_PATH}{_WITHIN}\.(?:(?:pop|popitem|popleft|setdefault)\(|\w+\([^()]*\binplace *= *True)",
)
_WRITES = r"\.(?:commit|patch|sendmail|send_message|write_text|write_bytes|unlink|rmtree|put_object)\("
_WRITES_BY_TEXT = (
    r"""(?i)\bopen\([^\n]*["']wb?["']|\.execute(?:many)?\(\s*f?["']+\s*(?:insert|update|delete|drop)\b"""
)
_ANNOTATION = r"(?m)^( *(?!(?:else|try|finally|except):)[\w.]+): [^=\n]+="
_BINDING = rf"{_START}(\w+) *=(?!=)(?![^\n]*,\n)"
_NAMES_A_PART = rf"{_START}(\w+) *= *{_PATH}{_WITHIN} *(?=;|\n)"
_LOOPS_OVER = (
    rf"\bfor (?:\w+, *)?(\w+) in (?:enumerate\(|reversed\()?{_PATH}{_WITHIN}(?:\.(?:items|values)\(\))?\)?:"
)


def mutations(function: FunctionType, source: list[str]) -> dict[str, Any]:
    """`changes` has the variables that outlive a call. `changes_args` says that the caller's values do,
    and `writes` and `posts` that a file, a database or a server may."""
    code, scope, body = function.__code__, function.__globals__, _body(function, source)
    own, bound = {*code.co_varnames, *code.co_cellvars}, Counter(re.findall(_BINDING, body))
    given = set(inspect.getargs(code).args) - bound.keys()
    shared = re.findall(r"\w+", " ".join(re.findall(r"\b(?:global|nonlocal) ([\w, ]+)", body)))
    part_of = {name: path for name, path in _aliases(body, bound) if name in own}

    # A second call most likely goes back.
    changes, changes_args = [WORKING_DIRECTORY] * (body.count("os.chdir(") == 1), False
    for target in _targets(body, shared):
        path = part_of.get(target.partition(".")[0], target)
        root = path.partition(".")[0]
        is_outside = root not in own and (root in scope or root in shared or root in code.co_freevars)
        if (is_outside and type(scope.get(path)) is not ModuleType) or (root in given and root != path):
            changes.append(path)
        changes_args |= root in given - {"self", "cls"} and not _returns_whole(body, root, path)
    writes = bool(re.search(_WRITES, body) or re.search(_WRITES_BY_TEXT, "".join(source)))
    variables = list(dict.fromkeys(changes))[:MAX_VARIABLES]
    said = {"changes": variables, "changes_args": changes_args, "writes": writes, "posts": ".post(" in body}
    place = changes and {"file": locate(code.co_filename)[0], "function": code.co_qualname}
    return {key: value for key, value in said.items() if value} | (place or {})


def _body(function: FunctionType, source: list[str]) -> str:
    """Without texts, comments and annotations. A lambda has none."""
    text = bare_code(re.sub("(?s)'''.*?'''", "", "".join(source)))
    from_parameters = text.partition(f"def {function.__code__.co_name}(")[2]
    return re.sub(_ANNOTATION, r"\1 =", re.split(r"\) *(?:->[^\n]+?)?:", from_parameters, maxsplit=1)[-1])


def _aliases(body: str, bound: Counter[str]) -> Iterator[tuple[str, str]]:
    """A name that stands only for a part of another value, as `row` does in `for row in rows`."""
    yield from (pair for pair in re.findall(_NAMES_A_PART, body) if bound[pair[0]] == 1)
    yield from (pair for pair in re.findall(_LOOPS_OVER, body) if not bound[pair[0]])


def _targets(body: str, shared: list[str]) -> Iterator[str]:
    """The dotted names that are changed. To bind or delete a name changes nothing, unless it is shared."""
    for found in (found for form in _CHANGES for found in re.finditer(form, body)):
        if found[1] in shared or not re.fullmatch(rf"\W*(?:del )?\w+(?:{_SETS}|\s*;?)", found[0]):
            yield found[1]


def _returns_whole(body: str, *paths: str) -> bool:
    returned = " ".join(re.findall(r"\breturn\b.*", body))
    return re.search(rf"(?<!\w\()(?<![\w.])(?:{'|'.join(paths)})(?![\w.\[])", returned) is not None
