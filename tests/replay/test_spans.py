"""Another instrumentation's trace replays, and becomes a test."""

import json
import shutil
from pathlib import Path

import pytest

from tests.trace_import.traces import lines, request, span, take

pytestmark = pytest.mark.slow

APP = """
import json, sys, agentlog

@agentlog.tool
def lookup(order, fresh=True):
    sys.exit("the tool ran")

def chat(messages):
    import openai
    with openai.OpenAI().chat.completions.stream(model="gpt-4o", messages=messages) as stream:
        said = stream.get_final_completion().choices[0].message
    if not said.tool_calls:
        return said.content
    call = said.tool_calls[0]
    asked = {"id": call.id, "type": "function"}
    asked["function"] = {"name": "lookup", "arguments": call.function.arguments}
    result = json.dumps(lookup(**json.loads(call.function.arguments)))
    told = {"role": "tool", "tool_call_id": call.id, "content": result}
    return chat([*messages, {"role": "assistant", "tool_calls": [asked]}, told])

def responses(messages):
    import openai
    said = openai.OpenAI().responses.create(model="gpt-4o", input=messages)
    if said.output_text:
        return said.output_text
    result = json.dumps(lookup(**json.loads(said.output[0].arguments)))
    told = {"type": "function_call_output", "call_id": said.output[0].call_id, "output": result}
    return responses([*messages, *said.output, told])

def claude(messages):
    import anthropic
    said = anthropic.Anthropic().messages.create(model="gpt-4o", max_tokens=9, messages=messages)
    if said.stop_reason != "tool_use":
        return said.content[0].text
    told = {"type": "tool_result", "tool_use_id": said.content[0].id}
    told["content"] = json.dumps(lookup(**said.content[0].input))
    asked = {"role": "assistant", "content": said.content}
    return claude([*messages, asked, {"role": "user", "content": [told]}])

print(float(globals()[sys.argv[1]]([{"role": "user", "content": "Refund A-1."}])))
"""
ASKED = {"role": "user", "parts": [{"type": "text", "content": "Refund A-1."}]}
CALL = {
    "role": "assistant",
    "parts": [{"type": "tool_call", "id": "c1", "name": "lookup", "arguments": {"order": "A-1"}}],
}
TOLD = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": {"total": 7.5}}]}
ANSWER = {"role": "assistant", "parts": [{"type": "text", "content": "7,50"}]}
MESSAGE = "could not convert string to float: '7,50'"


def chat(number, given, said):
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o"}
    if given:
        attributes |= {
            "gen_ai.input.messages": json.dumps(given),
            "gen_ai.output.messages": json.dumps([said]),
        }
    return span(number, "chat gpt-4o", attributes, parent=1)


def incident(project, *, has_tool_span=True, has_messages=True):
    tool = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "lookup",
        "gen_ai.tool.call.arguments": '{"order": "A-1"}',
        "gen_ai.tool.call.result": '{"total": 7.5}',
    }
    spans = [
        span(1, "POST /refund", until=9, raised={"type": "ValueError", "message": MESSAGE}),
        chat(2, [ASKED] * has_messages, CALL),
        *[span(3, "execute_tool lookup", tool, parent=1)] * has_tool_span,
        chat(4, [ASKED, CALL, TOLD] * has_messages, ANSWER),
    ]
    project.write("app.py", APP)
    take(project.store, lines(request(*spans)))


@pytest.mark.parametrize(("api", "has_tool_span"), [("responses", True), ("claude", False)])
def test_a_trace_answers_the_program_in_the_format_that_it_uses(project, api, has_tool_span):
    incident(project, has_tool_span=has_tool_span)

    done = project.agentlog("replay", "--", "python", "app.py", api, exits=1)

    assert f"the recorded failure happened again: ValueError: {MESSAGE}" in done.stderr


@pytest.mark.parametrize(
    ("group", "with_tools", "without"),
    [("sdks", 3, 3), pytest.param("other_clients", 8, 2, marks=pytest.mark.other_clients)],
)
def test_a_reply_is_made_in_every_format_plain_and_streamed(project, model, group, with_tools, without):
    said = {"role": "assistant", "parts": [*ANSWER["parts"], *CALL["parts"]]}
    calls = [chat(number + 2, [ASKED], said) for number in range(with_tools + without)]
    take(project.store, lines(request(span(1, "POST /refund", until=99), *calls)))
    shutil.copy(Path(__file__).with_name("span_formats.py"), project.folder / "app.py")

    done = project.agentlog("replay", "--", "python", "app.py", group, model.url)

    assert json.loads(done.stdout) == [["7,50", "lookup", {"order": "A-1"}]] * with_tools + ["7,50"] * without
    assert model.requests == []


def test_an_incident_becomes_a_test_that_passes_on_the_fix_and_notices_a_new_prompt(project):
    incident(project)
    command = ("--", "python", "app.py", "chat")
    test = ("replay", "--test", "test_refund.recording.json", *command)

    assert "and fails" in project.agentlog("make-test", "-o", "test_refund.py", *command).stderr
    project.write("app.py", APP.replace('A-1."}])', 'A-1."}]).replace(",", ".")'))
    assert project.agentlog(*test).stdout == "7.5\n"
    project.write("app.py", APP.replace("Refund A-1", "Cancel A-1"))
    assert '"text": "Cancel A-1."' in project.agentlog(*test, exits=3).stderr


def test_a_trace_without_messages_is_refused(project):
    incident(project, has_messages=False)

    assert "lack the messages of step" in project.agentlog("replay", "--", "python", "app.py", exits=2).stderr
