"""Replays a session: the one function behind `replay`, `fork --continue`, `fix --verify` and made tests."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from agentlog import faults, settings
from agentlog.journal import lookup, reader
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Fork
from agentlog.replay import one_task, own_variables, surroundings
from agentlog.replay.crashes import crashes_of, has_tool_worked
from agentlog.replay.outcome import Outcome
from agentlog.replay.placement import placement_of
from agentlog.replay.scope import scope_of, variables_for_one_test
from agentlog.replay.script import ModelEntry, Plan, Refusal, Script, ToolEntry
from agentlog.replay.setting_up import fitted
from agentlog.replay.shared_state import Divergence, SharedState
from agentlog.replay.watch import Watch
from agentlog.supervisor.traced_process import UNTRACED, Rerun, supervise
from agentlog.terminal import one_line

EXIT_GRACE_SECONDS = 2
"""How long a program may take to exit by itself after a divergence."""


@dataclass(frozen=True, slots=True)
class GoLive:
    """Replay up to a model call, and from there call the model and run the tools for real."""

    step: Step
    body: dict[str, Any] | None = None
    """The whole request, edited. What is left as recorded is sent as the program has it, unredacted."""
    fork: Fork | None = None
    """Put on the new session."""


def replay(
    recording: Recording,
    *,
    command: Sequence[str] = (),
    cwd: Path | None = None,
    live_tools: Collection[str] = (),
    tried_tools: Collection[str] = (),
    real_folders: Collection[Path] = (),
    allow_effects: bool = False,
    tries_fix: bool = False,
    continues: bool = False,
    watch: Watch | None = None,
    go_live: GoLive | None = None,
    timeout: float | None = None,
    output: IO[bytes] | None = None,
    before: Callable[[Plan], None] = lambda plan: None,
) -> Outcome:
    """Runs the test, request or run that `recording` is part of again, as a new run. Raises `Refusal`.

    Without `command` it is the recorded one, in this checkout's twin of the recorded folder; a given one runs
    in the current folder. `cwd` names a copy of that twin instead, and recorded paths are moved there.
    With `tries_fix`, tools whose code has changed run. With `continues` they do too, and the program
    goes live at its first call that is not on record.
    `output` is a real file for what the program prints. `before` is called just before it starts.
    """
    scope = scope_of(recording)
    recording, (script, steps) = scope.run, scope.script()
    place = placement_of(recording, cwd and cwd.resolve())
    if command:
        command, folder = scope.given_command(command), (cwd or Path.cwd()).resolve()
    else:
        command, folder = scope.recorded_command(place)
    fitted_script, python_path = fitted(script, place, command)
    plan = Plan(
        script=fitted_script,
        python_path=list(map(str, python_path)),
        live_tools=list(live_tools),
        tried_tools=list(tried_tools),
        real_folders=list(map(str, real_folders)),
        allow_effects=allow_effects,
        tries_fix=tries_fix or continues,
        continues=continues,
        watch=watch,
    )
    if go_live is not None:
        plan.live_from = _index_of(go_live.step, script, steps)
        plan.live_body, plan.fork = go_live.body, go_live.fork
    check(plan)
    surroundings.require_program(command, folder)
    before(plan)
    return follow(plan, command, folder, settings.current().store, timeout=timeout, output=output)


def check(plan: Plan) -> None:
    """Refuses a plan that is known not to work."""
    script = plan.script
    if script.conditions is None and not script.calls:
        raise Refusal(f"{script.session} holds no run of a program that agentlog recorded")
    tools = [entry for entry in script.calls if isinstance(entry, ToolEntry) and not entry.is_optional]
    for name in plan.live_tools:
        if name not in (known := {*script.fingerprints, *script.unwrapped, *(each.name for each in tools)}):
            hint = lookup.nearest(name, known) or f"; it has {', '.join(sorted(known)) or 'none'}"
            raise Refusal(f'no tool "{name}" in {script.session}{hint}')
    holders = script.calls[plan.live_from].inside if plan.live_from is not None else []
    for entry in script.calls[: plan.live_from]:
        is_reached = set(entry.inside) <= set(plan.running_tools)
        is_needed = is_reached and not entry.is_optional and entry.name not in (*plan.running_tools, *holders)
        if isinstance(entry, ToolEntry) and entry.lacks and is_needed and entry.kind != "framework":
            raise Refusal(
                f"cannot replay {entry.label}: {entry.lacks}; --live-tool {entry.name} runs it for real"
            )


def follow(
    plan: Plan,
    command: Sequence[str],
    cwd: Path,
    store: Path,
    *,
    timeout: float | None = None,
    output: IO[bytes] | None = None,
) -> Outcome:
    if reminder := own_variables.reminder(plan.script.conditions, cwd):
        faults.say(one_line(reminder))
    with (
        SharedState.created_for(plan) as shared,
        surroundings.blocking_server(shared) as blocking_server,
        surroundings.standard_input(plan) as given,
    ):
        variables = surroundings.variables(plan, shared, cwd, blocking_server)
        variables |= variables_for_one_test(plan.script, command)
        stopped_at = functools.cache(time.monotonic)

        def is_overdue() -> bool:
            return shared.is_stopped() and time.monotonic() > stopped_at() + EXIT_GRACE_SECONDS

        rerun = Rerun(cwd, store, plan.label, is_overdue, output, given)
        ending = supervise(command, timeout=timeout, variables=variables, rerun=rerun)
        assert ending.launch is not None
        recording = reader.read(ending.launch)
        if UNTRACED in recording.notices:
            shared.stop(Divergence(reason="agentlog was not in the program, so nothing was replayed"))
        changed, wanted = shared.reported("changed"), plan.script.task
        task = one_task.found_in(recording, wanted) if wanted else None
        outcome = Outcome(
            plan=plan,
            ending=ending,
            recording=recording,
            divergence=shared.divergence(),
            crashes=one_task.crashes_in(recording, task) if wanted else crashes_of(recording),
            task=task,
            claimed=shared.claimed(),
            unused=_unused(
                plan, shared.claimed(), [*plan.running_tools, *(changed if plan.tries_fix else ())]
            ),
            loose=shared.reported("loose"),
            redacted=shared.reported("redacted"),
            changed_tools=changed,
            unrecorded_tools=shared.reported("ran"),
            raising_tools=shared.reported("raised"),
            unanswered_tools=shared.reported("unanswered"),
            held_back=shared.reported("held back"),
            scratch_files=[each.removeprefix(f"{cwd.resolve()}/") for each in shared.reported("scratch")],
            went_live=shared.has("live"),
            live_at=next(iter(shared.reported("live at")), None),
            reused=shared.reported("reused"),
        )
    if one_task.was_over_first(outcome):
        return replace(outcome, divergence=None)
    if outcome.divergence is not None and _follows_from_a_fixed_tool(outcome, outcome.divergence):
        outcome.divergence.is_past_end = True
    return outcome


def _follows_from_a_fixed_tool(outcome: Outcome, divergence: Divergence) -> bool:
    """The failure was a tool's error that the model was given. Now the model is to get a result."""
    crash = outcome.plan.script.crash
    is_tried = outcome.plan.tries_fix and divergence.kind == "model" and not outcome.failed_again
    return is_tried and crash is not None and has_tool_worked(crash, outcome.recording)


def _unused(plan: Plan, claimed: set[int], live: list[str]) -> list[ModelEntry | ToolEntry]:
    calls = enumerate(plan.script.calls[: plan.live_from])
    return [entry for index, entry in calls if index not in claimed and entry.is_due(live)]


def _index_of(step: Step, script: Script, steps: list[Step]) -> int:
    for index, each in enumerate(steps):
        if (
            each.first.span == step.first.span
            and isinstance(script.calls[index], ModelEntry)
            and not script.is_from_spans
        ):
            return index
    raise Refusal(f"step {step.number} is not a model call whose HTTP request was recorded")
