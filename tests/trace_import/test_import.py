import json

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from agentlog.journal import lookup
from agentlog.views.comparison.diff import diff
from agentlog.views.comparison.validation import validate
from agentlog.views.listing import session_rows
from agentlog.views.why import why
from agentlog.wire.formats import read_request
from tests.model_server import ModelServer, call
from tests.otlp_receiver import receiving
from tests.programs import Project
from tests.trace_import.runs import cause, crash_the_agent, laptop_beside, outline
from tests.trace_import.traces import files_in, lines, own, request, span, take


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Ran the agent once, with no content on its spans."""
    project = Project(tmp_path_factory.mktemp("server"))
    with ModelServer() as model, receiving() as otlp:
        crash_the_agent(
            project, model, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, OTEL_BSP_MAX_EXPORT_BATCH_SIZE=2
        )
    project.write("live.jsonl", sent_to(otlp))
    project.write("exported.json", project.agentlog("export", "--format", "otlp-json").stdout)
    return project


def sent_to(otlp):
    return lines(*(MessageToDict(ExportTraceServiceRequest.FromString(body)) for body in otlp.bodies))


def prompts(recording):
    calls = [step for step in recording.steps if step.tag == "llm"]
    return [read_request(step.request.format, step.request_body()).messages for step in calls]


def test_a_production_crash_reads_on_a_laptop_as_it_did_there(server, project):
    there = server.recording
    done = project.agentlog("import", server.folder / "live.jsonl")
    assert f"{there.session.info.id}: 6 steps, 1 error; recorded elsewhere" in done.stdout
    assert outline(project.recording) == outline(there)
    assert project.lines("error")[0]["origin"] == server.lines("error")[0]["origin"] != []
    assert "# notice: messages were not exported for 2 model calls" in project.context
    assert cause(project.recording) == cause(there)

    before = files_in(project.store)
    again = json.loads(project.agentlog("import", "--json", server.folder / "live.jsonl").stdout)
    assert (again["spans"], again["new_spans"], files_in(project.store)) == (8, 0, before)


def test_messages_that_were_not_exported_are_no_difference_and_no_evidence(server, project):
    here = take(project.store, (server.folder / "live.jsonl").read_text())
    compared = diff(server.recording, here)
    assert compared["first_divergence"] is None
    assert "exported without its messages" in compared["caveats"][0]
    assert any("without its messages" in text for text in validate(server.recording, here)["blocking_issues"])


def test_a_model_is_not_blamed_where_the_trace_lacks_what_it_was_asked(project, model):
    source = """
        import json, openai
        asked = [{"role": "user", "content": "Give JSON."}]
        text = openai.OpenAI().chat.completions.create(model="m", messages=asked).choices[0].message.content
        json.loads(text)
    """
    model.script("It is a four.")
    with receiving() as otlp:
        project.launch(source, exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **model.environment)
    here = take(laptop_beside(project).store, sent_to(otlp))
    assert (why(project.recording)["fault"], why(here)["fault"]) == ("model", "undetermined")
    assert "does not have what it was asked" in why(here)["reason"]


def test_a_crash_has_its_locals_where_the_backend_keeps_only_an_events_standard_attributes(server, project):
    """Phoenix does."""
    requests = list(map(json.loads, (server.folder / "live.jsonl").read_text().splitlines()))
    spans = (one for each in requests for one in each["resourceSpans"][0]["scopeSpans"][0]["spans"])
    for event in (event for one in spans for event in one.get("events", ())):
        event["attributes"] = [each for each in event["attributes"] if each["key"].startswith("exception.")]
    found = take(project.store, lines(*requests))
    assert outline(found) == outline(server.recording)
    assert cause(found) == cause(server.recording)
    assert session_rows(found)[0]["errors"] == 1


def test_an_export_keeps_steps_requests_and_failures_and_can_be_forked_but_its_command_is_not_run(
    server, project, model
):
    take(project.store, (server.folder / "live.jsonl").read_text())
    here, there = take(project.store, (server.folder / "exported.json").read_text()), server.recording
    assert (outline(here), prompts(here)) == (outline(there), prompts(there))
    assert [log.info.agent for log in here.sessions.values()] == [None, "auditor"]

    project.agentlog("fork", "latest", "2", **model.environment)
    assert model.requests[0].json["messages"] == [{"role": "user", "content": "Refund order A-1001."}]
    assert "give the command after --" in project.agentlog("replay", here.session.info.id, exits=2).stderr


def test_a_local_session_of_the_same_id_is_left_alone(server):
    local, exported = server.recording, (server.folder / "exported.json").read_text()
    copy = laptop_beside(server, "copy")
    copy.run("cp", "-R", server.store, copy.store)
    for _ in range(2):
        imported = take(copy.store, exported)
    assert imported.sessions.keys().isdisjoint(local.sessions)
    assert f"recorded elsewhere as {local.session.info.id}" in imported.notices
    assert not lookup.load(copy.store, local.session.info.id).session.info.imported
    assert len(list(lookup.entries(copy.store))) == 4


def test_a_run_that_was_exported_while_it_ran_is_not_running_here(server, project):
    exported = json.loads((server.folder / "exported.json").read_text())
    root = exported["resourceSpans"][0]
    root["resource"]["attributes"].pop()  # How it ended.
    del root["scopeSpans"][0]["spans"][1:]
    status = next(each for each in root["scopeSpans"][0]["spans"][0]["attributes"] if "status" in each["key"])
    status["value"] = {"stringValue": "running"}
    found = take(project.store, lines(exported))
    assert (session_rows(found)[0]["status"], found.steps[-1].status) == ("incomplete", "incomplete")
    assert outline(take(project.store, (server.folder / "exported.json").read_text())) == outline(
        server.recording
    )


def test_a_cut_file_gives_the_rest_and_a_wrong_one_a_line(server, project):
    assert project.agentlog("import", server.folder / "app.py", exits=2).stderr.count("\n") == 1
    assert not project.store.exists()
    whole = lines(request(span(1, "", own(1)), span(4, "", own(4))), request(span(2, "", own(2))))
    project.write("cut.jsonl", whole[:-40])
    done = project.agentlog("import", "cut.jsonl")
    assert done.stderr == "agentlog: cut.jsonl: the last line (2) is cut short; that document was left out\n"
    assert "sess_7c01e9d2 (shop): 2 steps; 2 missing steps: 2-3" in done.stdout


GOES_ROUND = """
import openai
messages = [{{"role": "user", "content": "Where is order 7?"}}]
tools = [{{"type": "function", "function": {{"name": "track", "parameters": {{}}}}}}]
for _ in range(5):
    said = openai.OpenAI().chat.completions.create(
        model="m", messages=messages, tools=tools, tool_choice="{}"
    ).choices[0].message
    messages += [said, {{"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": "In Leeds."}}]
raise RuntimeError("gave up")
"""


@pytest.mark.parametrize(("choice", "fault"), [("auto", "model"), ("required", "undetermined")])
@pytest.mark.parametrize("file", ["live.jsonl", "exported.json"])
def test_a_loop_that_the_request_forced_is_not_the_models_fault_there_either(project, file, choice, fault):
    with ModelServer(*[call("track", order=7)] * 5) as model, receiving() as otlp:
        sending = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": otlp.url,
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true",
        }
        project.launch(GOES_ROUND.format(choice), exits=1, **model.environment, **sending)
    traces = {
        "live.jsonl": sent_to(otlp),
        "exported.json": project.agentlog("export", "--format", "otlp-json").stdout,
    }
    laptop = laptop_beside(project)
    laptop.write(file, traces[file])
    laptop.agentlog("import", file)

    assert json.loads(laptop.agentlog("why", "--json").stdout)["fault"] == fault
