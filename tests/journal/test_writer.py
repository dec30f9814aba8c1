# ruff: noqa: B023
import itertools
import json
import sys

import pytest
from msgspec import Raw

from agentlog.journal import reader, records, segments, store
from agentlog.journal.records import End, Request, Session, Start
from agentlog.journal.writer import Journal, SessionWriter
from agentlog.values import capture


@pytest.fixture
def journal(tmp_path):
    journal = Journal(store.launch_folder(tmp_path / ".agentlog", "sess_01", 1), 1_000_000)
    yield journal
    journal.close()


def writer_of(journal, name="sess_01"):
    is_root = name == "sess_01"
    info = Session(id=name, started=1, process=journal.presence.name, pid=1, root=is_root)
    return SessionWriter(journal, info)


def call_model(writer, number):
    named = {"step": number, "tag": "llm", "name": "m", "trace": "t", "span": f"{number:x}", "at": number}
    body = {"messages": Raw(json.dumps(["rules " * 400, f"question {number}"]).encode())}
    writer.write_request(
        Request(span=named["span"], format="f"), body, lambda _, raw: raw, start=Start(**named)
    )
    writer.write(End(**named, ended=number + 1, status="ok"))


def test_every_kind_of_record_comes_back_as_it_was_written(journal):
    value = capture({"total": 7.5})
    given = records.Input(protocol="asgi", method="POST", url="/a?b=1", headers=[("a", "b")], body=value)
    command = records.Command(span="1", at=1, ended=2, args=["ls"], stdout=capture("a\n"), exit_code=0)
    outcome = records.Verdict(at=3, passed=False, score=0.5, expected=value, got=capture(None))
    coverage = records.Coverage(passed=2, lines={"app.py": {4: (2, 0)}})
    call = records.Calls(at=5, replay="sess_02")
    writer = writer_of(journal)
    call_model(writer, 1)
    replaced = records.Calls(at=4)
    for record in (given, command, outcome, replaced, records.Closed(at=4)):
        writer.write(record)
    # As a replay adds them, from another process after the session has ended.
    later = Journal(journal.launch, 1_000_000)
    for record in (coverage, call):
        SessionWriter(later, reader.root_of(journal.launch)).write(record)
    later.close()

    recording = reader.read(journal.launch)
    log = recording.session
    assert (log.input, log.commands, log.outcome) == (given, [command], outcome)
    assert (log.coverage(), log.calls, recording.notices) == ([coverage], [call], {})
    assert segments.failed_sessions(journal.launch) == {"sess_01"}


def test_an_end_repeats_its_start_only_where_that_is_in_another_segment(journal):
    writer = writer_of(journal)
    named = {"step": 1, "tag": "tool", "name": "long", "trace": "t", "span": "long", "at": 0, "parent": "p"}
    writer.write(Start(**named))
    for number in range(2, 200):
        call_model(writer, number)
    writer.write(End(**named, ended=500, status="ok"))
    _, first, *_ = segments.of(journal.launch)
    assert b'{"r":"end","s":"sess_01","span":"2","ended":3,"status":"ok"}\n' in first.read()
    first.path.unlink()
    long, *_, last = reader.read(journal.launch).steps
    assert (long.name, long.number, long.status) == ("long", 1, "ok")
    assert (last.end.name, last.end.step, last.end.tag, last.end.at) == ("m", 199, "llm", 199)


def interrupted(at, action, work):
    """Runs `action` at the journal's `at`-th call or return, as a handler might. False past the last."""
    count = itertools.count()

    def trace(frame, event, _):
        if "/agentlog/journal/" not in frame.f_code.co_filename:
            return None
        if event in ("call", "return") and next(count) == at:
            action()
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return next(count) > at


@pytest.mark.parametrize("handler", ["raises", "records"])
def test_a_handler_anywhere_in_a_write_costs_no_other_step_and_keeps_its_exception(tmp_path, handler):
    for at in itertools.count():
        journal = Journal(store.launch_folder(tmp_path / str(at), "sess_01", 1), 100_000_000)
        writer, raised, caught = writer_of(journal), [], []

        def handle():
            if handler == "raises":
                raised.append(TimeoutError("deadline"))
                raise raised[0]
            call_model(writer, 3)

        def work():
            try:
                call_model(writer, 1)
            except TimeoutError as error:
                caught.append(error)

        if not interrupted(at, handle, work):
            journal.close()
            break
        call_model(writer, 2)
        journal.close()
        assert caught == raised
        recording = reader.read(journal.launch)
        whole = {
            step.number
            for step in recording.steps
            if step.status == "ok" and f"question {step.number}".encode() in step.request_body()
        }
        assert whole >= ({2} if raised else {1, 2, 3})
        assert recording.notices == {}
    assert at > 50
