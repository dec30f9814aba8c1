"""The exception that is behind another, though the program does not name it with `from`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from typing import cast

from agentlog.capture.crashes.bindings import ancestors, last_name

_MOST_ITEMS = 1_000


def replaced_by(
    error: BaseException,
    statement: ast.stmt | None,
    variables: Mapping[str, object],
    message_of: Callable[[BaseException], str],
) -> BaseException | None:
    """One that its `raise` quotes, or whose handler does nothing else. Others may be hidden on purpose."""
    made = statement.exc if isinstance(statement, ast.Raise) else None
    # An error of another type came from working out what to raise.
    if made is None or last_name(getattr(made, "func", made)) != type(error).__name__:
        return None
    handler = next((one for one in ancestors(made) if isinstance(one, ast.ExceptHandler)), None)
    held = {**variables, handler.name: error.__context__} if handler and handler.name else variables
    for value in (held.get(one.id) for one in ast.walk(made) if isinstance(one, ast.Name)):
        other = cast("BaseException", value)
        was_raised = issubclass(type(value), BaseException) and other.__traceback__ and value is not error
        if was_raised and message_of(other) in message_of(error):
            return other
    if handler is None or statement not in handler.body or error.__suppress_context__:
        return None
    return error.__context__ if all(isinstance(one, ast.Expr | ast.Raise) for one in handler.body) else None


def taken_for_a_value(
    error: BaseException, on_line: Iterable[object], message_of: Callable[[BaseException], str]
) -> BaseException | None:
    """As when a line uses what `gather(return_exceptions=True)` gave as if all had gone well."""
    if type(error) not in (TypeError, AttributeError):
        return None
    values = [*on_line]
    values += [item for each in values if type(each) is list for item in each[:_MOST_ITEMS]]
    held = (cast("BaseException", one) for one in values if issubclass(type(one), BaseException))
    words = re.findall(r"\w+", message_of(error))
    return next((one for one in held if one.__traceback__ and type(one).__name__ in words), None)
