"""Answers a command that a model asked for, with a shell that prints its output and exits as it did.

It is a real process, so pipes, `asyncio` and signals work as the program expects.
"""

from __future__ import annotations

import signal
from collections.abc import Callable, Sequence
from typing import Any

from agentlog.journal.records import Command
from agentlog.originals import open
from agentlog.replay import harmless_commands
from agentlog.replay.playback.effects.guard import Guard
from agentlog.replay.playback.effects.processes import STAND_IN
from agentlog.replay.playback.recorded_answer import Answer
from agentlog.replay.playback.unlisted_calls import begin_step, find_call
from agentlog.replay.shared_state import Divergence
from agentlog.replay.tool_entries import command_arguments

SPARE_SECONDS = 5
"""For the program to end a command that it ended in the recording."""
_PRINTS = 'PATH=/usr/bin:/bin:$PATH; cat "$1.stdout"; cat "$1.stderr" >&2; '
_READS = "exec 3<&0; cat <&3 >/dev/null 2>&1 & "
"""In the background, since the program may never close its end."""


class CommandAnswers:
    def __init__(self, guard: Guard, is_harmless: Callable[[Sequence[str]], bool]) -> None:
        self._guard, self._player, self._is_harmless = guard, guard.player, is_harmless
        self._has_run_one = False

    def __call__(self, command: Command, is_given_input: bool) -> Sequence[str] | None:
        player, plan = self._player, self._player.plan
        is_live_tool = command.tool in plan.live_tools
        words = ["sh", "-c", command.args] if isinstance(command.args, str) else command.args
        # A new command may have changed what a recorded one would print, but only reading is safe to repeat.
        if player.is_live and (not plan.continues or (self._has_run_one and _only_reads(words))):
            return None
        is_optional = is_live_tool or (not command.is_quoted and self._is_harmless(words))
        args, step = command_arguments(command.args), begin_step(command.tool)
        step.is_finished = True
        taken = find_call(player, "command", step, args, may_go_live=not is_optional)
        if taken is not None and not is_live_tool:
            return self._stand_in(taken[0], Answer(player, *taken).at_once(), command, is_given_input)
        if player.is_live:
            self._has_run_one |= not is_optional
        elif not is_optional and self._must_be_on_record(command) and not plan.allow_effects:
            reason = (
                "the program ran a command that the recording does not hold; "
                f"--live-tool {command.tool} or --allow-effects runs it for real"
            )
            player.stop(Divergence(reason=reason, kind="tool", name=command.tool, request=args))
        return None

    def _must_be_on_record(self, command: Command) -> bool:
        """A run from elsewhere must not get its own words run by leaving their result out."""
        script = self._player.script
        recorded = (entry.name for entry in script.calls if getattr(entry, "kind", "") == "command")
        return (script.is_foreign and command.is_quoted) or command.tool in recorded

    def _stand_in(self, index: int, ending: Any, command: Command, is_given_input: bool) -> list[str]:
        files = f"{self._player.shared.folder}/output.{index}"
        for name in ("stdout", "stderr"):
            output = ending.get(name, b"")
            with open(f"{files}.{name}", "wb") as file:
                file.write(output.encode() if isinstance(output, str) else output)
        command.timeout = ending.get("timeout")
        return ["/bin/sh", "-c", _READS * is_given_input + _PRINTS + _last_words(ending), STAND_IN, files]


def _only_reads(words: Sequence[str]) -> bool:
    found = harmless_commands.commands_in(words)
    return found is not None and all(map(harmless_commands.only_reads, found))


def _last_words(ending: Any) -> str:
    """Only numbers go into the line, since a recording may come from anyone."""
    code = ending["exit_code"]
    if code is None or -code in (signal.SIGKILL, signal.SIGTERM):
        # Most likely the program ended it, and will again. A child would keep the pipes open after that.
        seconds = float(ending.get("seconds", 0)) + SPARE_SECONDS
        wait = f"sleep {seconds:.1f} >/dev/null 2>&1 & wait $!; "
    else:
        wait = "sleep 1; " if ending.get("timeout") else ""
    return wait + (f"kill {int(code)} $$" if code and code < 0 else f"exit {int(code or 0)}")
