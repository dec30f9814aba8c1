"""What a command line's libraries know: why it exits, and what was given as a secret."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from agentlog.capture import lifecycle
from agentlog.capture.crashes import exits
from agentlog.faults import contained
from agentlog.values import learn_from
from agentlog.values.kinds import fields
from agentlog.values.redaction.appearance import looks_random
from agentlog.values.redaction.documents import hidden_by_name
from agentlog.values.redaction.names import strength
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
    value = args[1] if len(args) > 1 else kwargs.get("value")
    if getattr(parameter, "hide_input", False):
        _learn(value)
    else:
        with contained("learning a secret"):
            _is_secret(value, parameter.name or "")
    return wrapped(*args, **kwargs)


def parse_arguments(wrapped: Callable[..., Any], parser: Any, args: Args, kwargs: Kwargs) -> Any:
    """Only the parser knows that `-p` or the second word is a password."""
    parsed = wrapped(*args, **kwargs)
    with contained("learning a secret"):
        secrets = [(name, value) for name, value in fields(parsed[0]).items() if _is_secret(value, name)]
        if given := [text for name, text in secrets if text != parser.get_default(name)]:
            lifecycle.redact_command_again(given)
    return parsed


def _is_secret(value: object, name: str) -> bool:
    """If so, it is known from then on. A word under `auth` or `secret` is rather a method or a name."""
    if type(value) is not str or not strength(name):
        return False
    return ("pass" in name.lower() or looks_random(value[:300])) and hidden_by_name(value, name)


def _learn(secret: object) -> None:
    """What is typed unseen is a secret under whatever name the program keeps it."""
    with contained("learning a secret"):
        learn_from({"password": secret})
