"""Runs in every Python that a launched program starts, since this folder is on PYTHONPATH.

That may be any version, with or without agentlog, so this file is valid Python 2 and prints nothing.
"""

import os
import sys


def _enable(is_ending):  # type: (bool) -> None
    from agentlog.capture.startup import entry_points

    if is_ending:
        entry_points.enable_at_launch()
    else:
        entry_points.enable_from_hook()


def _start():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    launchers = os.path.join("opentelemetry", "instrumentation", "auto_instrumentation")
    standby = __import__("agentlog_standby") if sys.version_info[:2] >= (3, 11) else None
    sys.path[:] = [each for each in sys.path if each != here and not each.endswith(launchers)]
    this_module = sys.modules.pop("sitecustomize")  # noqa: F841 (Python 2 empties a module that nobody holds)
    try:
        # The program's own. Where there is none, `site` expects the ImportError.
        __import__("sitecustomize")
    finally:
        if standby is not None:
            standby.begin(_enable)


_start()
