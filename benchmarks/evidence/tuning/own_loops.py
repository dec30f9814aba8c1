"""Bugs in agents with loops of their own, and in frameworks that the benchmark does not install."""

import json

from benchmarks.evidence.cases import Case
from tests.model_server import Call, Fail, Say, Verbatim, call

_FILTERED = {
    "id": "",
    "object": "",
    "created": 0,
    "model": "",
    "choices": [],
    "prompt_filter_results": [{"prompt_index": 0}],
}
_GREETING = {
    "id": "c1",
    "created": 1,
    "model": "chat-deployment",
    "choices": [{"index": 0, "delta": {"content": "Welcome!"}, "finish_reason": "stop"}],
}
_FILTERED_STREAM = "".join(
    f"data: {data}\n\n" for data in (json.dumps(_FILTERED), json.dumps(_GREETING), "[DONE]")
)
_EMPTY_TEXT = {
    "id": "msg_2",
    "type": "message",
    "role": "assistant",
    "model": "diary-agent",
    "content": [{"type": "text", "text": ""}],
    "stop_reason": "end_turn",
    "usage": {"input_tokens": 30, "output_tokens": 2},
}

CASES = {
    "filter_chunk": Case(
        {"the index is out of range": "IndexError", "the chunk has no choices": "choices:[] | choices=[]"},
        "chat-deployment",
        [],
        "Welcome!",
        [Verbatim(_FILTERED_STREAM, "text/event-stream")],
        report="https://github.com/langfuse/langfuse/issues/2833",
    ),
    "thinking_first": Case(
        {
            "the first block has no text": "ThinkingBlock & no attribute",
            "the reply that thought first": "Two is prime and even",
        },
        "judge-large & !reasoned",
        ["judge-large"],
        "[5, 1, 5]",
        ["5", Say("1", reasoning="Two is prime and even."), "5"],
        report="https://github.com/confident-ai/deepeval/issues/2946",
    ),
    "empty_text_block": Case(
        {
            "the refusal": "text content blocks must be non-empty",
            "the turn that got the empty reply": "diary-agent & Thanks.",
        },
        "diary-agent & !empty",
        ["diary-agent"],
        None,
        [
            "A review at three.",
            Verbatim(json.dumps(_EMPTY_TEXT)),
            Fail(400, "messages: text content blocks must be non-empty"),
        ],
        also_faulty=["diary-agent & !failed"],
        report="https://github.com/anthropics/anthropic-sdk-python/issues/461",
    ),
    "empty_arguments": Case(
        {
            "nothing could be parsed": "JSONDecodeError & char 0",
            "the call that had no arguments": "ops-agent & uptime | arguments & uptime",
        },
        "ops-agent & uptime",
        ["ops-agent", "restart"],
        "The mailer is up.",
        [call("restart", service="mailer"), Say(calls=[Call("uptime", "")]), "The mailer is up."],
        report="https://github.com/camel-ai/camel/issues/4338",
    ),
    "undecodable_output": Case(
        {
            "the byte that is not UTF-8": "UnicodeDecodeError & 0xe9",
            "the command that printed it": "cat AUTHORS",
        },
        "bash & cat AUTHORS",
        ["terminal-agent", "bash"],
        report="https://github.com/PrimeIntellect-ai/nano-rlm/pull/61",
    ),
    "decimal_result": Case(
        {
            "the type that JSON lacks": "Decimal is not JSON serializable",
            "the query that gave it": "AVG(wait) & 17.4286",
        },
        "execute_query & AVG",
        ["metrics-agent & AVG"],
        report="https://github.com/konflux-ci/konflux-devlake-mcp/pull/5",
    ),
    "invented_memory_id": Case(
        {
            "the id that is unknown": "KeyError & 12",
            "the model wrote it": "memory-merger & id:12",
            "the ids that there are": "0:m-7f3a | id:0 & Lives in Graz",
        },
        "memory-merger",
        ["similar_memories"],
        report="https://github.com/mem0ai/mem0/pull/4437",
    ),
    "bare_facts": Case(
        {
            "a text was taken for an object": "str object has no attribute get",
            "the model listed plain strings": "fact-extractor & [Avoids nuts",
        },
        "fact-extractor & Avoids nuts",
        report="https://github.com/mem0ai/mem0/pull/5880",
    ),
    "schema_as_argument": Case(
        {
            "a dict was used as a key": "unhashable type",
            "the model wrote a schema": "crew-manager & description:Chief Engineer",
        },
        "crew-manager & Chief Engineer",
        report="https://github.com/crewAIInc/crewAI/issues/1787",
    ),
    "coworker_with_newline": Case(
        {
            "the named coworker is not found": "Market Analyst & Coworker not found",
            "the roles end in a newline": "Analyst , Copy Editor | Analyst ,Copy Editor",
        },
        "load_roles",
        ["delegate", "crew-lead"],
        also_faulty=["delegate"],
        report="https://github.com/crewAIInc/crewAI/issues/351",
    ),
    "escaped_speaker": Case(
        {
            "the model chose the engineer": "speaker-selector & We need code & Senior_Python_Engineer",
            "another got the turn": "give_turn & Release_Manager",
        },
        "speaker-selector & Senior_Python_Engineer",
        ["give_turn"],
        also_faulty=["give_turn & Release_Manager"],
        report="https://github.com/microsoft/autogen/issues/842",
    ),
    "first_rating": Case(
        {
            "the judge gave two ratings": "awards itself [[2]] & [[0]]",
            "the first was saved": "q-3 & reward:2",
        },
        "finance-judge & awards itself",
        ["record_reward & q-3"],
        also_faulty=["record_reward & q-3"],
        report="https://github.com/NVIDIA-NeMo/Gym/pull/3367",
    ),
    "null_tool_content": Case(
        {"the refusal": "expected a string, got null", "the tool gave None": "opening_hours & Pinner & None"},
        "opening_hours & Pinner",
        ["branch-bot", "opening_hours"],
        None,
        [
            Say(
                calls=[
                    Call("opening_hours", {"branch": "Harrow"}),
                    Call("opening_hours", {"branch": "Pinner"}),
                ]
            ),
            Fail(400, "Invalid value for 'content': expected a string, got null."),
        ],
        also_faulty=["branch-bot & !failed"],
        report="https://github.com/openai/openai-python/issues/1571",
    ),
}
