"""A fork in which the program is replayed up to the call, and runs for real from there."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import IO

from agentlog.journal import reader
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Fact, Notice
from agentlog.replay import replay_report, runner
from agentlog.replay.fork.fork_request import Call, Edit, ForkError, edited, recorded_call, redaction_caveats
from agentlog.replay.fork.fork_session import writing
from agentlog.replay.fork.resend import origin
from agentlog.replay.outcome import Outcome
from agentlog.views.comparison.sides import WENT_LIVE
from agentlog.wire.loose import Object


def fork_and_continue(
    recording: Recording,
    step: Step,
    edit: Edit,
    *,
    notes: str,
    expected: str | None,
    command: Sequence[str],
    live_tools: Collection[str],
    allow_effects: bool,
    output: IO[bytes] | None,
    say: Callable[[Iterable[str]], None],
) -> Outcome:
    """The program's own client sends, so no recorded address is used. `say` is called before it starts."""
    fork = origin(step, notes, expected)
    fork.continued = True
    old = recorded_call(step)
    if old.url is None:
        raise ForkError(
            f"step {step.number} was not recorded from an HTTP request, so --continue cannot use it"
        )
    new = edited(old, edit)
    if bool(new.body.get("stream")) != bool(old.body.get("stream")) or new.url != old.url:
        raise ForkError(
            "with --continue, the program decides on streaming, and on a model that is in the address"
        )
    caveats = [*new.caveats, *redaction_caveats(_changed(old, new))]
    if new.body != old.body:
        caveats.append(f"the edit is to step {step.number} alone; later requests do not carry it")
    live = f"from step {step.number} on, the model is called and every tool runs for real"
    outcome = runner.replay(
        recording,
        command=command,
        live_tools=live_tools,
        allow_effects=allow_effects,
        go_live=runner.GoLive(step, new.body, fork),
        output=output,
        before=lambda plan: say([*replay_report.start_lines(plan), live, *caveats]),
    )
    assert outcome.ending.launch is not None
    with writing(outcome.ending.launch, outcome.recording.session.info) as writer:
        writer.write(Fact(name=WENT_LIVE, value=outcome.went_live))
        for caveat in caveats:
            writer.write(Notice(text=caveat))
    return replace(outcome, recording=reader.read(outcome.ending.launch))


def _changed(old: Call, new: Call) -> Object:
    """The rest is sent as the program has it, unredacted."""
    found = {key: value for key, value in new.body.items() if value != old.body.get(key)}
    for key, value in found.items():
        if type(value) is list and type(before := old.body.get(key)) is list:
            found[key] = [item for item in value if item not in before]
    return found
