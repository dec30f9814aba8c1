"""Other instrumentations' ways of writing a model call or a tool call on a span."""

import json

import pytest

from agentlog.wire.conversation import Message, Text, ToolCall, ToolResult
from agentlog.wire.formats import read_reply, read_request
from tests.trace_import.traces import span, take_spans

OPENINFERENCE = {"openinference.span.kind": "LLM", "llm.model_name": "claude-haiku-4-5"}
CALL = ToolCall("toolu_1", "lookup", {"order": "A-1"})


def under(prefix, attributes):
    return {f"{prefix}.{key}": value for key, value in attributes.items()}


def exchange(step):
    prompt = read_request(step.request.format, step.request_body())
    return prompt, read_reply(step.answer.format, step.answer.body)


@pytest.mark.parametrize(
    "result",
    [
        {"role": "tool", "content": "shipped"},
        {"role": "user", "content": '[{"type": "text", "text": "shipped"}]'},
    ],
)
def test_openinferences_anthropic_tool_loop_has_each_call_once(project, result):
    call = under(
        "tool_call", {"id": "toolu_1", "function.name": "lookup", "function.arguments": '{"order": "A-1"}'}
    )
    asking = {
        "message.role": "assistant",
        **under("message.contents.0.message_content", {"type": "text", "text": "Looking."}),
        **under("message.contents.1", {"message_content.type": "tool_use", **call}),
        **under("message.tool_calls.0", call),
    }
    attributes = {
        **OPENINFERENCE,
        **under("llm.input_messages.0", asking),
        **under("llm.input_messages.1.message", {"tool_call_id": "toolu_1", **result}),
        **under("llm.output_messages.0", asking),
    }
    prompt, reply = exchange(take_spans(project.store, span(1, "Messages", attributes)).steps[0])
    asked = Message("assistant", [Text("Looking."), CALL])
    assert prompt.messages == [asked, Message("tool", [ToolResult("toolu_1", "shipped")])]
    assert reply.choices == [asked]


@pytest.mark.parametrize(
    "prompts", [{"llm.prompts.0.prompt.text": "2 + 2 ="}, {"llm.prompts": '["2 + 2 ="]'}]
)
def test_a_text_completion_has_its_prompt_and_choices(project, prompts):
    choices = {"llm.choices.0.completion.text": " 4", "llm.choices.1.completion.text": " four"}
    attributes = OPENINFERENCE | prompts | choices | {"output.value": '{"id": "cmpl-1"}'}
    prompt, reply = exchange(take_spans(project.store, span(1, "Completion", attributes)).steps[0])
    assert [each.text for each in prompt.messages + reply.choices] == ["2 + 2 =", " 4", " four"]


def test_openllmetrys_tool_definitions_are_read(project):
    tool = under("llm.request.functions.0", {"name": "lookup", "parameters": '{"type": "object"}'})
    attributes = {"llm.request.type": "chat", "gen_ai.prompt.0.content": "Hello", **tool}
    prompt, _ = exchange(take_spans(project.store, span(1, "openai.chat", attributes)).steps[0])
    assert [(each.name, each.parameters) for each in prompt.tools] == [("lookup", {"type": "object"})]


def adk(number, name, attributes, **content):
    own = {"llm_request": {}, "llm_response": {}} | content
    return span(
        number, name, attributes | under("gcp.vertex.agent", {key: json.dumps(own[key]) for key in own})
    )


def test_googles_adk_has_its_messages_arguments_and_results(project):
    def tool(name):
        return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}

    config = {
        "system_instruction": "Be brief.",
        "temperature": 0.5,
        "tools": [{"function_declarations": [{"name": "lookup"}]}],
    }
    request = {"config": config, "contents": [{"role": "user", "parts": [{"text": "Where is A-1?"}]}]}
    part = {"function_call": {"id": "toolu_1", "name": "lookup", "args": {"order": "A-1"}}}
    response = {"content": {"role": "model", "parts": [part]}}
    call, found, hidden, merged = take_spans(
        project.store,
        adk(
            1,
            "call_llm",
            {"gen_ai.request.model": "gemini-2.5-flash"},
            llm_request=request,
            llm_response=response,
        ),
        adk(
            2,
            "execute_tool lookup",
            tool("lookup"),
            tool_call_args={"order": "A-1"},
            tool_response={"eta": None},
        ),
        adk(3, "execute_tool lookup", tool("lookup"), tool_call_args={}, tool_response={}),
        adk(4, "execute_tool (merged)", tool("(merged tools)")),
    ).steps
    prompt, reply = exchange(call)
    assert (prompt.system, prompt.messages[0].text) == ("Be brief.", "Where is A-1?")
    assert (prompt.tools[0].name, prompt.settings, reply.tool_calls) == (
        "lookup",
        {"temperature": 0.5},
        [CALL],
    )
    assert (found.args["order"].d["v"], found.result.d["v"], found.fields) == ("A-1", {"eta": None}, {})
    assert (hidden.result, merged.tag) == (None, "span")
