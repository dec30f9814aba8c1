"""What agentlog exports, it imports, though each model call repeats the whole conversation."""

import json

from agentlog.capture.spans import span_writer
from agentlog.trace_import import trace_files
from agentlog.trace_import.span_redaction import read_evidence
from agentlog.wire.formats import read_request
from tests.trace_import.runs import laptop_beside, outline
from tests.trace_import.traces import read_file, take

PROGRAM = """
    import agentlog

    history = []
    for turn in range(20):
        history.append({"role": "user", "content": f'turn "{turn}" ' * 300})
        with agentlog.llm_call("gpt-4o-mini", history) as call:
            call["response"] = "go on"
    with agentlog.session("auditor"):
        agentlog.log("checked")
"""


def test_a_long_conversation_is_exported_in_lines_as_one_tree_and_imported_past_the_limit(
    project, monkeypatch
):
    project.launch(PROGRAM)
    there = project.recording
    monkeypatch.setattr(span_writer, "MAX_REQUEST_BYTES", 150_000)
    monkeypatch.setattr(trace_files, "MAX_BYTES", 600_000)
    exported = project.agentlog("export", "--format", "otlp-json").stdout
    assert len(exported) > 1_000_000
    assert max(map(len, exported.splitlines())) < 155_000
    assert all(json.loads(line)["resourceSpans"] for line in exported.splitlines())

    batch = read_file(exported, "f")
    ids = {each.id for each in batch.spans}
    assert [(each.name, each.parent) for each in batch.spans if each.parent not in ids] == [
        ("run app.py", None)
    ]
    held = {id(item) for each in read_evidence(batch).spans for item in each.read.lists.get("messages", ())}
    assert len(held) == 20

    here = take(laptop_beside(project).store, exported)
    assert outline(here) == outline(there)
    sent, read = (
        read_request(run.steps[19].request.format, run.steps[19].request_body()) for run in (there, here)
    )
    assert sent.messages == read.messages
