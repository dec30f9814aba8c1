"""Finds the recorded answer to a command or an MCP request, which are not steps of the journal."""

from __future__ import annotations

from typing import Any

from agentlog.capture import lanes, sessions, steps
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import Start
from agentlog.replay import call_index, markers
from agentlog.replay.playback.player import Player
from agentlog.replay.script import CallKind, ToolEntry


def begin_step(name: str) -> OpenStep:
    """One that is never written. It gives the call its place among the steps."""
    start = Start(step=0, tag="tool", name=name, trace="", span="", at=0, lane=lanes.current().id)
    return OpenStep(sessions.current(), start, steps.current())


def find_call(
    player: Player, kind: CallKind, step: OpenStep, args: dict[str, Any], *, may_go_live: bool
) -> tuple[int, ToolEntry] | None:
    """None also once a fork is live, from where everything runs for real."""
    keys, pair = call_index.tool_keys(step.start.name, args, kind), markers.paired_arguments(args, kind)
    taken = (player.take if may_go_live else player.claim)(keys, step, pair)
    if taken is None or (player.plan.live_from is not None and player.is_live):
        return None
    assert isinstance(taken[1], ToolEntry)
    return taken[0], taken[1]
