"""Reads AGENTLOG_TOOLS, and starts wrapping what it names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentlog import faults, settings
from agentlog.capture import lifecycle
from agentlog_instrumentors.integration import Diagnosis, Integration

if TYPE_CHECKING:
    from agentlog_instrumentors.named_tools.wrapping import Wrapping

_MALFORMED = "is not of the form module:function"


class NamedTools(Integration):
    _wrapping: Wrapping | None = None

    def _attach(self) -> None:
        if not settings.current().tools:
            return
        from agentlog_instrumentors.named_tools import patterns
        from agentlog_instrumentors.named_tools.wrapping import Wrapping, note_match

        parsed = {text: patterns.parse(text) for text in settings.current().tools}
        for text in parsed:
            if parsed[text] is None and lifecycle.own_session().info.root:
                faults.notice(f"AGENTLOG_TOOLS pattern {text!r} {_MALFORMED}; ignoring it")
                note_match(text)  # So that it is not also reported as matching nothing.
        if any(parsed.values()):
            self._wrapping = Wrapping(list(filter(None, parsed.values())))
            self._wrapping.start()

    def _detach(self) -> None:
        if self._wrapping is not None:
            self._wrapping.stop()
            self._wrapping = None

    def diagnose(self) -> Diagnosis:
        from agentlog_instrumentors.named_tools import patterns

        return [
            (f"tools {text}", "wrapped when defined" if patterns.parse(text) else _MALFORMED)
            for text in settings.current().tools
        ] or [("tools", "only @tool, @trace and tool_call; AGENTLOG_TOOLS names more")]
