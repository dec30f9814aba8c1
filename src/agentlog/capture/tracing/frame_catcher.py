"""Catches the frame of one function's call. A frame that is held keeps its locals after it has returned."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType

from agentlog.capture.tracing import monitoring


class FrameCatcher:
    """Costs nothing outside the code that it is asked about, and gives way to every other tool."""

    def __init__(self, on_frame: Callable[[FrameType], None]) -> None:
        self._on_frame = on_frame
        self._tracer: monitoring.Tracer | None = None
        self._watched: dict[int, CodeType] = {}

    @contextlib.contextmanager
    def catching(self, code: CodeType) -> Iterator[None]:
        """Around a call in this thread. `on_frame` may also be given the frames of other calls of `code`."""
        if sys.version_info >= (3, 12):
            self._monitor(code)
            yield
        elif sys.getprofile() is not None:
            yield
        else:

            def profile(frame: FrameType, event: str, _: object) -> None:
                if frame.f_code is code:
                    sys.setprofile(None)
                    self._on_frame(frame)

            sys.setprofile(profile)
            try:
                yield
            finally:
                if sys.getprofile() is profile:
                    sys.setprofile(None)

    def _monitor(self, code: CodeType) -> None:
        """From 3.12, each change of the profile function makes all code be instrumented anew."""
        if self._tracer is None and monitoring.free_tools() > 1:
            self._tracer = monitoring.Tracer("frames", {"PY_RETURN": self._on_return})
            self._tracer.attach()
        if self._tracer is not None and id(code) not in self._watched:
            self._watched[id(code)] = code
            self._tracer.within(code)

    def _on_return(self, *_: object) -> None:
        self._on_frame(sys._getframe(monitoring.DEPTH))
