"""Runs a program's cases, each in a session of its own, and then again with agentlog off."""

import asyncio
import contextvars
import inspect
import json
from pathlib import Path

import agentlog

_cases = []
_loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)


def case(function):
    _cases.append(function)
    return function


def _outcome(function):
    try:
        if inspect.iscoroutinefunction(function):
            return repr(_loop.run(function(), context=contextvars.copy_context()))
        return repr(function())
    except Exception as error:
        return f"raised {type(error).__name__}: {error}"


def run_all():
    traced = {}
    for function in _cases:
        with agentlog.session(function.__name__, "a case"):
            traced[function.__name__] = _outcome(function)
    agentlog.disable()
    untraced = {function.__name__: _outcome(function) for function in _cases}
    Path("outcomes.json").write_text(json.dumps({"traced": traced, "untraced": untraced}))
