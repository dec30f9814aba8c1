"""The routes that pause and fork runs."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from agentlog.dashboard import running_forks
from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.route_results import Refusal
from agentlog.dashboard.routes import Input, Routes
from agentlog.journal import reader, store
from agentlog.replay.fork import paused_fork
from agentlog.replay.fork.edited_messages import message_problem
from agentlog.replay.fork.fork_request import Call, Edit, recorded_call
from agentlog.replay.fork.resend import MAX_SAMPLES
from agentlog.supervisor import pause as pausing
from agentlog.views.comparison.fork_report import fork_report
from agentlog.views.listing import Row

routes = Routes()


class ForkBody(Input):
    span_id: Annotated[str | int, Meta(description="The model call's span id, or its step number.")]
    edited_messages: Annotated[
        list[dict[str, Any]],
        Meta(min_length=1, description="The new messages, in the format of the call's API."),
    ]
    edited_system: Annotated[
        str | list[Any] | None, Meta(description="Replaces a system prompt that is apart from the messages.")
    ] = None
    notes: str | None = None
    expected_output: Annotated[str | None, Meta(description="Text that a good reply contains.")] = None
    samples: Annotated[
        int, Meta(ge=0, le=MAX_SAMPLES, description="Send the original and the edit this many times each.")
    ] = 0
    wait: Annotated[bool, Meta(description="If false, answer with `new_run_id` alone, at once.")] = True


@routes.add("POST", "/runs/{id}/pause")
def pause(cache: RunCache, id: str) -> Row:
    """Pauses the run's program before its next model call.

    Has `paused`, and `held`: the calls that wait so far. A run that has ended gives 409.
    """
    return _steer(pausing.pause, cache, id)


@routes.add("POST", "/runs/{id}/resume")
def resume(cache: RunCache, id: str) -> Row:
    """Resumes the program, unchanged."""
    return _steer(pausing.resume, cache, id)


@routes.add("POST", "/runs/{id}/step")
def step(cache: RunCache, id: str) -> Row:
    """Sends one model call, then pauses again."""
    return _steer(pausing.step, cache, id)


@routes.add("POST", "/runs/{id}/fork")
def fork(cache: RunCache, id: str, body: ForkBody) -> Row:
    """Sends one model call again with edited messages, as a new run.

    Has `new_run_id`, the `reply`, the `assertion_result`, and `errors` if the model gave no reply.
    """
    run = cache.run(id)
    call = run.step(str(body.span_id))
    edit = _edit(recorded_call(call), body)
    options: Row = {"notes": body.notes or "", "expected": body.expected_output, "samples": body.samples}
    running = running_forks.start(functools.partial(paused_fork.fork, run.launch, call, edit, **options))
    made = {"new_run_id": store.root_id(running.launch)}
    return made | fork_report(run.recording, reader.read(running.ended.result())) if body.wait else made


@routes.add("POST", "/runs/{id}/cancel")
def cancel(cache: RunCache, id: str) -> Row:
    """Stops a fork that this server is sending. The replies so far stay. Any other run gives 409."""
    session_id = cache.find(id)[1].id
    if not running_forks.cancel(session_id):
        raise Refusal(
            409, f"this server is not sending {session_id}: it has ended, or another process runs it"
        )
    return {"id": session_id, "cancelled": True}


def _edit(call: Call, body: ForkBody) -> Edit:
    for index, message in enumerate(body.edited_messages):
        if problem := message_problem(message, call.form):
            raise Refusal(422, f"bad body: edited_messages[{index}] {problem}")
    if body.edited_system is None:
        return Edit(body.edited_messages)
    key = next((key for key in call.form.instructions if key in call.body), None)
    if key is None and call.form.write_instructions:
        key = call.form.instructions[0]
    if key is None:
        raise Refusal(
            422, "this call has no system prompt apart from its messages; put it in edited_messages"
        )
    system, write = body.edited_system, call.form.write_instructions
    fields = {**call.body, key: write(system) if write and type(system) is str else system}
    return Edit(body.edited_messages, fields, keeps_system=True)


def _steer(action: Callable[[Path], pausing.State], cache: RunCache, name: str) -> Row:
    try:
        return action(cache.find(name)[0]).as_json()
    except pausing.PauseError as error:
        raise Refusal(409, str(error)) from None
