"""Resends one recorded model call as a new session: edit, send, record."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from agentlog import settings
from agentlog.capture import lifecycle
from agentlog.journal import store
from agentlog.journal.recording import Step
from agentlog.journal.records import Closed, Fork, Notice
from agentlog.replay.fork import transport
from agentlog.replay.fork.cancellation import Cancellation, Cancelled
from agentlog.replay.fork.destination import destination
from agentlog.replay.fork.fork_request import (
    Call,
    Edit,
    ForkError,
    edited,
    over_http,
    recorded_call,
    redaction_caveats,
)
from agentlog.replay.fork.fork_session import record_call, storable, writing
from agentlog.replay.fork.transport import Sender
from agentlog.views.comparison.samples import ARM, EDITED, ORIGINAL
from agentlog_exporters.context_file import write_context

MAX_SAMPLES = 500


def origin(step: Step, notes: str = "", expected: str | None = None) -> Fork:
    if settings.current().shapes_only:
        raise ForkError("with AGENTLOG_VALUES=shapes a fork would keep no reply; unset it to fork")
    return Fork(
        session=step.session.info.id,
        step=step.number,
        span=step.first.span,
        notes=storable(notes, "the note"),
        expected_output=storable(expected, "the expectation") if expected else None,
    )


def fork(
    step: Step,
    edit: Edit,
    *,
    notes: str = "",
    expected: str | None = None,
    samples: int = 0,
    send: Sender | None = None,
    began: Callable[[Path], None] = lambda _: None,
    cancellation: Cancellation | None = None,
) -> Path:
    """Returns the run folder of the new session. A refusal comes before anything is sent or written.

    With `samples`, the original and the edited request are each sent that often, by turns. A caller that
    passes `send` is responsible for the address. `began` gets the folder before the first call goes.
    """
    info = lifecycle.describe_session(root=True)
    info.fork = origin(step, notes, expected)
    info.fork.samples = samples
    original = recorded_call(step)
    arms = {ORIGINAL: edited(original, Edit())} if samples else {}
    arms[EDITED] = edited(original, edit)
    if send is None:
        send = transport.send
        arms = {arm: _from_here(call) for arm, call in arms.items()}
    if cancellation:
        send = functools.partial(cancellation.send, send)
    folder = store.launch_folder(settings.current().store, info.id, info.started)
    with writing(folder, info) as writer:
        try:
            for caveat in dict.fromkeys(_caveats(list(arms.values()), samples)):
                writer.write(Notice(text=storable(caveat, "a caveat")))
            began(folder)
            for number, arm in enumerate(list(arms) * (samples or 1), 1):
                if cancellation and cancellation.is_asked:
                    raise Cancelled
                record_call(writer, number, arms[arm], send, {ARM: arm} if samples else None)
        except Cancelled:
            writer.write(Notice(text="the fork was cancelled; a call already sent may still be billed"))
        finally:
            writer.write(Closed(at=time.time_ns()))
    write_context(folder, settings.current().max_tokens)
    return folder


def _from_here(call: Call) -> Call:
    """As this process will send it, and not the program's client."""
    call = over_http(call)
    caveats = (call.form.fork_caveat,) if call.form.fork_caveat and call.url else ()
    return replace(call, url=destination(call, os.environ).url, caveats=(*call.caveats, *caveats))


def _caveats(calls: list[Call], samples: int) -> Iterator[str]:
    for call in calls:
        yield from (*call.caveats, *redaction_caveats(call.body))
        if samples > 1 and (call.body.get("seed") is not None or call.body.get("temperature") == 0):
            yield "a seed or temperature 0 makes samples alike, so the rates hold for that setting alone"
