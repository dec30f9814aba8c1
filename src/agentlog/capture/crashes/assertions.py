"""What a test runner adds to an exception: its own frames, and a message that quotes values."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from types import FrameType

from agentlog.journal.records import Error

_RUNNER = "_pytest.runner"
_RUNNER_PACKAGES = ("_pytest", "pluggy", "unittest")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# pytest cuts the middle out of a long value, and the common ends off a diff.
_FRAGMENT = re.compile(r"""[^\s'"]*\.\.\.[^\s'"]*|(?<=^  [-+?] ).*""", re.MULTILINE)


def without_runner(positions: list[tuple[FrameType, int]]) -> list[tuple[FrameType, int]]:
    """Under pytest, the frames inside the test, innermost first. Elsewhere, all of them."""
    modules = [name if type(name := frame.f_globals.get("__name__")) is str else "" for frame, _ in positions]
    if _RUNNER in modules:
        modules = modules[: modules.index(_RUNNER)]
    # A test's thread or finished coroutine has no frame of the runner's above it.
    elif not (_RUNNER in sys.modules and "PYTEST_CURRENT_TEST" in os.environ):
        return positions
    inside = zip(positions, modules, strict=False)
    return [position for position, module in inside if module.partition(".")[0] not in _RUNNER_PACKAGES]


def is_runners_own(kind: type) -> bool:
    """Such as `request`, `monkeypatch` or a TestCase, whose insides would crowd out the test's values."""
    return str(type.__getattribute__(kind, "__module__")).startswith("_pytest.") or _is_test_case(kind)


def test_case_attributes(variables: Mapping[str, object]) -> list[tuple[str, object]]:
    """What `setUp` and the test have put on `self`."""
    case = variables.get("self")
    attributes = object.__getattribute__(case, "__dict__") if _is_test_case(type(case)) else {}
    return [(f"self.{name}", value) for name, value in list(attributes.items()) if name[:1] != "_"]


def _is_test_case(kind: type) -> bool:
    case = getattr(sys.modules.get("unittest.case"), "TestCase", None)
    return case is not None and issubclass(kind, case)


def uncoloured(message: str) -> str:
    return _COLOUR.sub("", message)


def without_secret_fragments(error: Error) -> str:
    """An assertion's message. Part of a secret cannot be recognised, so near one no part is kept."""
    values = [value for frame in error.frames[:1] for value in frame.values.values()]
    if "<redacted:" in error.message or any(value.kept == "redacted" for value in values):
        return _FRAGMENT.sub("…", error.message)
    return error.message
