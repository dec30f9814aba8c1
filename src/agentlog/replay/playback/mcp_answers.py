"""Answers an MCP client from the record. Unless a tool may have to run, no server is started or called."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.journal.records import Exchange
from agentlog.replay import call_index
from agentlog.replay.playback.effects.connections import wrap
from agentlog.replay.playback.effects.guard import Guard, is_called_from
from agentlog.replay.playback.effects.processes import STAND_IN
from agentlog.replay.playback.recorded_answer import Answer
from agentlog.replay.playback.unlisted_calls import begin_step, find_call
from agentlog.replay.script import ToolEntry
from agentlog.replay.shared_state import Divergence
from agentlog.wire.loose import mapping
from agentlog_instrumentors.frameworks import mcp_exchanges
from agentlog_instrumentors.frameworks.mcp_exchanges import CALL, Send
from agentlog_instrumentors.patches import Args, Kwargs

_IDLE_SERVER = {"command": "/bin/sh", "args": ["-c", "while read -r line; do :; done", STAND_IN]}


class McpAnswers:
    def __init__(self, guard: Guard) -> None:
        self._guard, self._player = guard, guard.player
        plan = self._player.plan
        self._entries = {
            index: entry
            for index, entry in enumerate(plan.script.calls)
            if isinstance(entry, ToolEntry) and entry.kind == "mcp"
        }
        has_live_tool = any(entry.name in plan.live_tools for entry in self._entries.values())
        self._needs_server = plan.may_go_live or has_live_tool

    def install(self) -> None:
        """A recording from before these requests were kept has none, and then its server is an effect."""
        if not self._entries:
            wrap("mcp.client.stdio", "_create_platform_compatible_process", self._start_unrecorded_server)
            return
        mcp_exchanges.interceptors.append(self._intercept)
        if not self._needs_server:
            wrap("mcp.client.stdio", "_create_platform_compatible_process", _start_idle_server)
            wrap("mcp.client.session", "ClientSession.send_notification", _drop)

    def is_reaching_server(self) -> bool:
        """Only what `_intercept` has let through gets as far as the client's transport."""
        return self._needs_server and bool(self._entries) and is_called_from("mcp.client")

    def _intercept(self, exchange: Exchange, send: Send) -> Send:
        player, name, is_call = self._player, exchange.name, exchange.method == CALL
        args, step = call_index.arguments_of(exchange.args), begin_step(name)
        taken = find_call(player, "mcp", step, args, may_go_live=is_call)
        is_real = name in player.plan.live_tools if is_call else self._needs_server
        if is_real or (taken is None and player.is_live):
            step.is_finished = True
            return send
        # A client may list the tools more often than it did.
        taken = taken or next(
            (
                (index, entry)
                for index, entry in self._entries.items()
                if not is_call and (entry.name, entry.args) == (name, args)
            ),
            None,
        )
        if taken is None:
            reason = f"the program sent an MCP server a request for {name} that the recording does not hold"
            player.stop(Divergence(reason=reason, kind="tool", name=name, request=args))
        index, entry = taken
        if mapping(entry.result).get("isError"):
            player.shared.report("raised", name)

        async def from_record() -> Any:
            try:
                return await Answer(player, index, entry).coroutine()
            finally:
                step.is_finished = True

        return from_record

    def _start_unrecorded_server(
        self, wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs
    ) -> Any:
        self._guard.check("started an MCP server, whose answers are not in the recording")
        return wrapped(*args, **kwargs)


def _start_idle_server(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
    return wrapped(**_IDLE_SERVER)


async def _drop(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> None:
    pass
