"""Whose code a frame or a file is: the program's, a library's or ours."""

from __future__ import annotations

import functools
import re
import sys
import sysconfig
from types import FrameType

from agentlog.capture.callers import STAND_IN
from agentlog.originals import os
from agentlog.values import redact_text

_OUR_PACKAGES = (
    "agentlog", "agentlog_instrumentors", "agentlog_exporters", "agentlog_standby", "opentelemetry", "wrapt",
)  # fmt: skip
_LIBRARY_FOLDER = re.compile(r".*[/\\](?:site|dist)-packages[/\\]")
MAX_CALLERS = 3

_OF_CYTHON = (".pyx", ".pxi", ".pxd")
_STDLIB = sysconfig.get_path("stdlib") + os.sep
# The last is cloudpickle's name for a function of the main script, as in a joblib worker.
_TYPED_IN = (
    "<string>", "<stdin>", "<stdin-", "<python-input-", "<ipython-input-", "<timed ", "<dynamic-code>",
)  # fmt: skip
try:
    _STARTED_IN = os.path.join(os.getcwd(), "")
except OSError:  # It has been deleted.
    _STARTED_IN = ""


def is_ours(frame: FrameType) -> bool:
    if frame.f_code.co_qualname == STAND_IN:
        return True
    name = frame.f_globals.get("__name__")
    return type(name) is str and name.partition(".")[0] in _OUR_PACKAGES


@functools.lru_cache(maxsize=1024)
def locate(filename: str) -> tuple[str, bool]:
    """A short name for a source file, and whether it is the program's own."""
    if library := _LIBRARY_FOLDER.match(filename):
        return filename[library.end() :], False
    if filename.startswith(_STDLIB):
        return filename.removeprefix(_STDLIB), False
    is_script_stub = os.path.dirname(filename) == os.path.dirname(sys.executable)
    is_generated = filename.startswith("<") and not filename.startswith(_TYPED_IN)
    # Cython names a frame by the path that its source had when the library was built.
    is_generated |= filename.endswith(_OF_CYTHON) and not os.path.isfile(filename)
    return redact_text(filename.removeprefix(_STARTED_IN)), not (is_script_stub or is_generated)


def own_callers() -> list[str]:
    """The names of the nearest few of the program's functions on the stack."""
    found: list[str] = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and len(found) < MAX_CALLERS:
        code = frame.f_code
        if locate(code.co_filename)[1] and code.co_name.isidentifier() and not is_ours(frame):
            found.append(code.co_name)
        frame = frame.f_back
    return found
