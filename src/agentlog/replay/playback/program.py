"""Sets a replay up inside the program, in each of its processes."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path
from types import ModuleType

import wrapt

from agentlog import faults
from agentlog.capture import lifecycle, switch
from agentlog.capture.models import interception
from agentlog.capture.startup import conditions
from agentlog.capture.tools import calls, commands
from agentlog.replay.playback.command_answers import CommandAnswers
from agentlog.replay.playback.effects import installation
from agentlog.replay.playback.effects.guard import Guard
from agentlog.replay.playback.mcp_answers import McpAnswers
from agentlog.replay.playback.model_answers import ModelAnswers
from agentlog.replay.playback.network_guard import Guards
from agentlog.replay.playback.player import Player
from agentlog.replay.playback.span_answers import SpanAnswers
from agentlog.replay.playback.tool_answers import ToolAnswers
from agentlog.replay.script import Plan
from agentlog.replay.shared_state import DIVERGED, Divergence, SharedState

SDKS = ("openai", "anthropic", "groq")


def begin() -> None:
    """Before the journal opens. Ends the process if it fails, since the program would then run for real."""
    shared = SharedState(Path(os.environ[switch.REPLAY_VARIABLE]))
    try:
        _begin(shared, shared.plan())
    except Exception as error:
        reason = f"the replay could not be set up in process {os.getpid()}: {type(error).__name__}"
        faults.say(reason)
        shared.stop(Divergence(reason=reason))
        os._exit(DIVERGED)


def _begin(shared: SharedState, plan: Plan) -> None:
    player = Player(shared, plan)
    guards, guard = Guards(player), Guard(player)
    interception.model_calls.insert(0, (SpanAnswers if plan.script.is_from_spans else ModelAnswers)(player))
    calls.interceptors.append(ToolAnswers(guard))
    interception.other_requests.append(guards.on_request)
    sys.addaudithook(guards.on_audit_event)
    (servers := McpAnswers(guard)).install()
    processes = installation.install(guard, servers.is_reaching_server)
    commands.interceptors.append(CommandAnswers(guard, processes.is_harmless))
    interception.is_offline = not plan.may_go_live
    for sdk in () if plan.may_go_live else SDKS:
        wrapt.register_post_import_hook(_retry_at_once, f"{sdk}._base_client")
    if plan.watch is not None:
        from agentlog.replay.playback import watching

        watching.begin(plan.watch)
    if (info := lifecycle.own_session().info).root:
        plan.label(info)
        for name in plan.script.generators.keys() & conditions.GENERATORS:
            state = plan.script.generators[name]
            wrapt.register_post_import_hook(functools.partial(conditions.set_state, state=state), name)


def _retry_at_once(module: ModuleType) -> None:
    vars(module)["INITIAL_RETRY_DELAY"] = 0.0
