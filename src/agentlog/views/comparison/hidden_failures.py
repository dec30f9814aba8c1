"""Failures that are gone from the new run only because the program no longer looks at them.

A caught exception leaves no record, so it mostly takes the source to show this.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.comparison.alignment import Pair
from agentlog.analysis.errors import OUTAGE, core_error
from agentlog.analysis.exchanges import is_an_answer
from agentlog.analysis.failures import Incident
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Frame
from agentlog.views.staleness import changed_line

_ANY_ERROR = {"Exception", "BaseException"}
_LOOKUPS = (ast.Name, ast.Attribute, ast.Subscript)
_ENDS_A_TASK = re.compile(r"(?i)submit|answer|finish|done|complete|respond|exit|stop")
_TELLS = re.compile(r"pass|\.{3}|(print|[\w.]+\.(debug|info|warning))\(.*")
_DOES_NOTHING = re.compile(
    rf"continue|return|return None|(return|\w+ =) (0|0\.0|''|\[]|{{}})|{_TELLS.pattern}"
)


def how_hidden(incident: Incident, new: Recording, pairs: list[Pair]) -> str | None:
    """A handler around an unchanged line does nothing about it, or the check that raised it is gone."""
    error = core_error(incident.failure.error)
    if is_a_limit(incident.root_error) and not incident.was_handled and _takes_the_same_turns(pairs):
        return "the model takes the same turns, and still gives no answer"
    frames = [] if incident.was_handled else [frame for frame in error.frames if frame.own and frame.code]
    if frames and (place := changed_line(incident)):
        is_a_check = frames[0].code.startswith(("assert ", "raise ")) and error.cause is None
        is_gone = is_a_check and _has_no_check(frames[0], new)
        return f"the check at {place} is gone" if is_gone else None
    # A handler for one type is a decision about such input, but an outage has no input to decide on.
    types = _ANY_ERROR | ({error.type} if OUTAGE.search(error.type) else set())
    for frame in frames:
        nodes = _source_as_run(frame, new)
        for line, guarded in _silenced(nodes, types):
            if _holds(guarded, frame):
                return f"{frame.file}:{line} now drops it"
        if "gather(" in frame.code and (line := _gathers_errors_unread(_in_function(frame, nodes))):
            return f"{frame.file}:{line} now gathers it as a result"
    return None


def _takes_the_same_turns(pairs: list[Pair]) -> bool:
    turns = [(pair.a, pair.b) for pair in pairs if (one := pair.a or pair.b) and one.step.tag == "llm"]
    last_of_each = {b.sent.question: b.step for _, b in turns if b}
    is_same = all(a and b and a.outcome_key == b.outcome_key for a, b in turns)
    return is_same and not all(map(_may_end_it, last_of_each.values()))


def _may_end_it(turn: Step) -> bool:
    asked = (str(call.get("name")) for call in (turn.answer.tool_calls if turn.answer else ()))
    return is_an_answer(turn) or any(map(_ENDS_A_TASK.search, asked))


def was_saved_since(frame: Frame, run: Recording) -> bool:
    info = run.session.info
    with suppress(OSError, ValueError):
        return Path(info.cwd or "", frame.file).stat().st_mtime_ns > info.started
    return False


def _source_as_run(frame: Frame, run: Recording) -> list[ast.AST]:
    """Its nodes, the module first. Empty if the file is not here, or has been edited since."""
    info = run.session.info
    path = Path(info.cwd or "", frame.file)
    with suppress(OSError, ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        if info.cwd and path.is_file() and not was_saved_since(frame, run):
            return list(ast.walk(ast.parse(path.read_bytes())))
    return []


def _in_function(frame: Frame, nodes: list[ast.AST]) -> list[ast.AST]:
    name = frame.function.rpartition(".")[2]
    scopes = [one for one in nodes if getattr(one, "name", "") == name]
    if nodes and name == "<module>":
        scopes = [one for one in ast.iter_child_nodes(nodes[0]) if not hasattr(one, "name")]
    return [one for scope in scopes for one in ast.walk(scope)]


def _has_no_check(frame: Frame, run: Recording) -> bool:
    """A `raise` may have given way to real handling, so its values must now be only told of, or not read."""
    nodes = _in_function(frame, _source_as_run(frame, run))
    if not nodes or any(isinstance(one, ast.Assert | ast.Raise | ast.Match) for one in nodes):
        return False
    if branches := [one for node in nodes if isinstance(node, ast.If) for one in (*node.body, *node.orelse)]:
        return all(_TELLS.fullmatch(ast.unparse(one)) for one in branches)
    read = {ast.unparse(one).replace("'", '"') for one in nodes if isinstance(one, _LOOKUPS)}
    return frame.code.startswith("assert ") or any(
        name.replace("'", '"') not in read for name in frame.values
    )


def _gathers_errors_unread(nodes: list[ast.AST]) -> int:
    """The line of `return_exceptions=True`, if no statement of the function could tell an error apart."""
    if any(isinstance(one, ast.If | ast.IfExp | ast.Match) for one in nodes):
        return 0
    options = (one for one in nodes if isinstance(one, ast.keyword))
    return next((one.lineno for one in options if ast.unparse(one) == "return_exceptions=True"), 0)


def _silenced(nodes: list[ast.AST], types: set[str]) -> Iterator[tuple[int, list[ast.stmt]]]:
    """Each line that drops one of these types, and the statements that it guards."""
    for node in nodes:
        if isinstance(node, ast.Try) and len(node.handlers) == 1:
            (handler,) = node.handlers
            catches = handler.type is None or _names(handler.type) & types
            if catches and all(_DOES_NOTHING.fullmatch(ast.unparse(one)) for one in handler.body):
                yield handler.lineno, node.body
        elif isinstance(node, ast.With):
            names = {name for item in node.items for name in _names(item)}
            if "suppress" in names and names & types:
                yield node.lineno, node.body


def _names(node: ast.AST) -> set[str]:
    found = (one for one in ast.walk(node) if isinstance(one, ast.Name | ast.Attribute))
    return {one.id if isinstance(one, ast.Name) else one.attr for one in found}


def _holds(statements: list[ast.stmt], frame: Frame) -> bool:
    held = (one for each in statements for one in ast.walk(each) if isinstance(one, ast.stmt))
    # A frame has only the first line of an `if`, `for` or `with`.
    for text in (frame.code, f"{frame.code} pass"):
        with suppress(SyntaxError, ValueError):
            wanted = _first_line(ast.parse(text))
            return any(_first_line(one) == wanted for one in held)
    return False


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]
