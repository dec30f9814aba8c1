"""Tools that a provider runs itself, and history that it holds."""

import json

import pytest

from agentlog.wire.conversation import ToolCall, ToolResult
from agentlog.wire.formats import read_request
from tests.model_server import Verbatim, call

RESPONSE = {
    "id": "resp_1", "object": "response", "model": "m", "status": "completed",
    "output": [
        {"type": "mcp_list_tools", "id": "l1", "server_label": "shop", "tools": []},
        {"type": "mcp_list_tools", "id": "l2", "server_label": "bank", "tools": [], "error": "HTTP 401"},
        {"type": "mcp_call", "id": "c1", "name": "price", "arguments": '{"sku": "A"}', "output": "12"},
        {"type": "mcp_call", "id": "c2", "name": "stock", "arguments": '{"sku": "A"}', "status": "failed",
         "error": {"type": "mcp_tool_execution_error",
                   "content": [{"type": "text", "text": "database is down"}]}},
        {"type": "web_search_call", "id": "c3", "status": "failed", "action": {"query": "A"}},
        {"type": "message", "role": "assistant",
         "content": [{"type": "output_text", "text": "I cannot tell."}]},
    ],
}  # fmt: skip
MESSAGE = {
    "id": "msg_1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn",
    "usage": {"input_tokens": 1, "output_tokens": 1},
    "content": [
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "A"}},
        {"type": "web_search_tool_result", "tool_use_id": "s1",
         "content": [{"type": "web_search_result", "title": "A", "encrypted_content": "AAAA"}]},
        {"type": "web_fetch_tool_result", "tool_use_id": "of an earlier reply",
         "content": {"type": "web_fetch_tool_result_error", "error_code": "url_not_accessible"}},
        {"type": "mcp_tool_use", "id": "m1", "name": "stock", "server_name": "shop", "input": {"sku": "A"}},
        {"type": "mcp_tool_result", "tool_use_id": "m1", "is_error": True,
         "content": [{"type": "text", "text": "database is down"}]},
        {"type": "text", "text": "I cannot tell."},
    ],
}  # fmt: skip


def tools_in(project):
    model_call, *tools = [step for step in project.steps if step.tag != "error"]
    assert {step.parent for step in tools} == {model_call}
    return [
        (
            step.name,
            {name: value.data for name, value in step.args.items()},
            step.failure.error.message if step.status == "error" else step.result.data,
            step.status,
        )
        for step in tools
    ]


def test_tools_in_a_response_are_steps(project, model):
    model.script(Verbatim(json.dumps(RESPONSE)))
    source = "import openai\nint(openai.OpenAI().responses.create(model='m', input='Stock?').output_text)"
    project.launch(source, exits=1, **model.environment)

    assert tools_in(project) == [
        ("mcp_list_tools", {"server": "bank"}, "HTTP 401", "error"),
        ("price", {"sku": "A"}, "12", "ok"),
        ("stock", {"sku": "A"}, "database is down", "error"),
        ("web_search", {"query": "A"}, "the provider gave no reason", "error"),
    ]
    assert "database is down" in project.context


@pytest.mark.parametrize(
    ("outcome", "told", "status"),
    [
        ({"type": "timeout"}, "timed out", "error"),
        ({"type": "exit", "exit_code": 1}, {"stdout": "", "stderr": "no a.csv", "exit_code": 1}, "ok"),
    ],
)
def test_a_hosted_shell_is_a_step_and_no_call_for_the_program(project, model, outcome, told, status):
    ran = [{"stdout": "", "stderr": "no a.csv", "outcome": outcome}]
    output = [
        {"type": "shell_call", "id": "s1", "call_id": "c1", "action": {"commands": ["wc a.csv"]}},
        {"type": "shell_call_output", "id": "s2", "call_id": "c1", "output": ran},
        RESPONSE["output"][-1],
    ]
    model.script(Verbatim(json.dumps(RESPONSE | {"output": output})))
    source = "import openai\nint(openai.OpenAI().responses.create(model='m', input='Rows?').output_text)"
    project.launch(source, exits=1, **model.environment)

    assert tools_in(project) == [("shell", {"commands": ["wc a.csv"]}, told, status)]
    assert not project.steps[0].answer.tool_calls
    assert "Fault: model" not in project.agentlog("why").stdout


def test_tools_in_an_anthropic_message_are_steps(project, model):
    model.script(Verbatim(json.dumps(MESSAGE)))
    source = """
        import anthropic
        asked = [{"role": "user", "content": "Stock?"}]
        reply = anthropic.Anthropic().beta.messages.create(model="m", max_tokens=9, messages=asked)
        int(reply.content[-1].text)
    """
    project.launch(source, exits=1, **model.environment)

    assert tools_in(project) == [
        ("web_search", {"query": "A"}, [{"type": "web_search_result", "title": "A"}], "ok"),
        ("web_fetch", {}, "url_not_accessible", "error"),
        ("stock", {"sku": "A"}, "database is down", "error"),
    ]
    assert "database is down" in project.context


def ask_gemini(project, model, *parts, exits, **more):
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", **more}
    model.script(Verbatim(json.dumps({"candidates": [candidate]})))
    source = f"""
        import httpx
        asked = {{"contents": [{{"role": "user", "parts": [{{"text": "How many?"}}]}}]}}
        reply = httpx.post("{model.url}/v1beta/models/gemini-2.5-flash:generateContent", json=asked).json()
        int(reply["candidates"][0]["content"]["parts"][-1]["text"])
    """
    project.launch(source, exits=exits)


def ran(code, outcome, output):
    return {"executableCode": {"code": code}}, {"codeExecutionResult": {"outcome": outcome, "output": output}}


def test_a_page_that_gemini_could_not_fetch_is_a_failed_tool(project, model):
    page = {"retrievedUrl": "https://shop.example/a", "urlRetrievalStatus": "URL_RETRIEVAL_STATUS_ERROR"}
    ask_gemini(project, model, {"text": "Sorry."}, exits=1, urlContextMetadata={"urlMetadata": [page]})

    assert tools_in(project) == [
        ("url_context", {"url": "https://shop.example/a"}, "URL_RETRIEVAL_STATUS_ERROR", "error")
    ]
    assert "Cause: step 2 (url_context)" in project.agentlog("why").stdout


def test_code_that_gemini_mended_within_its_reply_is_no_fault(project, model):
    tries = *ran("pritn(4)", "OUTCOME_FAILED", "NameError"), *ran("print(4)", "OUTCOME_OK", "4")
    ask_gemini(project, model, *tries, {"text": "4"}, exits=0)

    assert tools_in(project) == [
        ("code_execution", {"code": "pritn(4)"}, "NameError", "error"),
        ("code_execution", {"code": "print(4)"}, "4", "ok"),
    ]
    assert json.loads(project.agentlog("why", "--json").stdout)["step"] is None


def test_a_continued_thread_is_history(project, model):
    model.script(call("stock", sku="A"), "Four.")
    source = """
        import anthropic, functools
        ask = functools.partial(anthropic.Anthropic().beta.messages.create, model="m", max_tokens=9)
        asked = [{"role": "user", "content": "Stock?"}]
        first = ask(system="Be brief.", messages=asked, thread={"type": "create"})
        result = {"type": "tool_result", "tool_use_id": first.content[-1].id, "content": "4"}
        thread = {"type": "continue", "previous_message_id": first.id}
        ask(messages=[{"role": "user", "content": [result]}], thread=thread)
    """
    project.launch(source, **model.environment)

    first, tool, second = project.steps
    assert (tool.name, tool.result.data) == ("stock", "4")
    assert read_request(second.request.format, second.request_body()).continues == first.answer.id
    assert "missing" not in project.agentlog("why").stdout


def test_a_patch_that_has_no_output_is_answered_by_its_status():
    body = {"input": [{"type": "apply_patch_call_output", "call_id": "c1", "status": "completed"}]}
    (result,) = read_request("openai.responses", body).tool_results
    assert result.response == "completed"


def test_a_tool_search_is_answered_by_its_output_unless_the_provider_ran_it():
    def search(execution, call_id):
        return [
            {
                "type": "tool_search_call",
                "execution": execution,
                "call_id": call_id,
                "arguments": {"q": "tax"},
            },
            {
                "type": "tool_search_output",
                "execution": execution,
                "call_id": call_id,
                "tools": [{"name": "vat"}],
            },
        ]

    prompt = read_request("openai.responses", {"input": search("server", None) + search("client", "c1")})

    assert prompt.tool_calls == [ToolCall("c1", "tool_search", {"q": "tax"})]
    assert prompt.tool_results == [ToolResult("c1", [{"name": "vat"}])]
