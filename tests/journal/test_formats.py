"""Each folder in formats/ is a store as that format's release wrote it. They are never rewritten."""

import json
import shutil
from pathlib import Path

import pytest

from agentlog.journal import lookup
from agentlog.journal.records import FORMAT
from agentlog.replay.fork.fork_session import add_note
from agentlog.values import restore
from agentlog.views.context.plan import render_context


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_store_of_every_released_format_opens_whole(number):
    recording = lookup.load(Path(__file__).parent / "formats" / str(number))
    assert (recording.notices, recording.session.closed.exit_code) == ({}, 1)
    assert [(step.tag, step.name, step.status) for step in recording.steps] == [
        ("llm", "gpt-4o-mini", "ok"),
        ("tool", "lookup", "ok"),
        ("llm", "gpt-4o-mini", "ok"),
        ("log", "checked", "ok"),
        ("error", "TypeError", "error"),
    ]
    first, tool, second, log, crash = recording.steps
    assert (first.answer.usage.input, first.answer.tool_calls[0]["name"]) == (12, "lookup")
    assert restore(tool.result.data) == {"id": "C-1002", "tiers": (1, 2), "limit": "250"}
    assert (tool.end.stdout, tool.fields["asked_by"]) == ("looking\n", first.first.span)
    roles = [message["role"] for message in json.loads(second.request_body())["messages"]]
    assert (roles, second.answer.out["v"]) == (["system", "user", "assistant", "tool"], "It is 250.")
    assert (log.session.info.agent, log.args["stage"].data) == ("auditor", "audit")
    assert crash.failure.error.frames[0].values['row["limit"]'].data == "250"
    error = next(json.loads(line) for line in render_context(recording, 500).splitlines() if line[:1] == "{")
    assert error["origin"][0]["step"] == tool.number


def test_a_run_of_format_1_takes_a_note_and_is_listed_beside_a_new_one(project):
    shutil.copytree(Path(__file__).parent / "formats/1", project.store)
    for session in ("sess_8dd8da03", "auditor"):
        add_note(project.store, session, f"about {session}")
    project.launch("import agentlog\nagentlog.tool(abs)(1)")
    rows = [json.loads(line) for line in project.agentlog("sessions", "--json").stdout.splitlines()]
    assert sorted((row["steps"], row["status"], row["notes"]) for row in rows) == [
        (1, "ok", []),
        (1, "ok", ["about auditor"]),
        (5, "error", ["about sess_8dd8da03"]),
    ]
    assert lookup.load(project.store, "sess_638b").steps[0].name == "checked"
