"""What a command line's libraries know: why it exits, and what was typed as a secret."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from agentlog.capture.crashes import exits
from agentlog.faults import contained
from agentlog.values import learn_from
from agentlog_instrumentors.patches import Args, Kwargs

__tracebackhide__ = True


def make_exit(wrapped: Callable[..., Any], exit: Any, args: Args, kwargs: Kwargs) -> None:
    """click turns `ctx.exit(1)` into `sys.exit(1)` only once the program's `except` block is over."""
    wrapped(*args, **kwargs)
    with contained("recording a command's exit"):
        exits.note_click_exit(sys.exception() if exit.exit_code else None)


def hidden_input(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
    typed = wrapped(*args, **kwargs)
    _learn(typed)
    return typed


def cast_value(wrapped: Callable[..., Any], parameter: Any, args: Args, kwargs: Kwargs) -> Any:
    if getattr(parameter, "hide_input", False):
        _learn(args[1] if len(args) > 1 else kwargs.get("value"))
    return wrapped(*args, **kwargs)


def _learn(secret: object) -> None:
    """What is typed unseen is a secret under whatever name the program keeps it."""
    with contained("learning a secret"):
        learn_from({"password": secret})
