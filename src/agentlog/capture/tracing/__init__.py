"""The one place that asks Python for calls and lines: through `sys.monitoring`, or `sys.settrace` on 3.11.

Callbacks have the signatures of `sys.monitoring`. `sys._getframe(DEPTH)` in one is the program's frame, and
returning `DISABLE` silences that place in the code until `Tracer.within` is called for it again.
"""

import sys

from agentlog.capture.tracing.events import Callbacks, Event

if sys.version_info >= (3, 12):
    from agentlog.capture.tracing.monitoring import DEPTH, DISABLE, SLOWS_ALL_CODE, Tracer
else:
    from agentlog.capture.tracing.settrace import DEPTH, DISABLE, SLOWS_ALL_CODE, Tracer

__all__ = ["DEPTH", "DISABLE", "SLOWS_ALL_CODE", "Callbacks", "Event", "Tracer"]
