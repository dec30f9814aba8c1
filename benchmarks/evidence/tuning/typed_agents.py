"""Bugs under Pydantic AI and the OpenAI Agents SDK."""

import json

from benchmarks.evidence.cases import Case
from tests.model_server import Call, Fail, Say, Verbatim, call

_NULL_CALL = {"id": "call_1", "type": "function", "function": {"name": "current_shift", "arguments": None}}
_NULL_CHOICE = {
    "index": 0,
    "finish_reason": "tool_calls",
    "message": {"role": "assistant", "content": None, "tool_calls": [_NULL_CALL]},
}
_NULL_REPLY = {
    "id": "gen-1",
    "object": "chat.completion",
    "created": 1,
    "model": "rota-helper",
    "choices": [_NULL_CHOICE],
}
_CUT_POST = Say(
    calls=[Call("final_result", {"slug": "repotting-ferns", "description": "When and how to repot."})],
    cut=True,
    tokens_out=64,
)

CASES = {
    "text_before_call": Case(
        {
            "the output has no link": "TypeError & I will create that now",
            "the same reply asked for the tool": "I will create that now & create_document & Launch plan",
        },
        "doc-writer",
        ["create_document"],
        "https://docs.example/d/7731",
        [
            Say("I will create that now.", [Call("create_document", {"title": "Launch plan"})]),
            "It is at https://docs.example/d/7731",
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/3574",
    ),
    "prose_for_output": Case(
        {
            "the retries ran out": "Exceeded maximum output retries",
            "the model answers in prose": "block your card",
        },
        "bank-support & block your card",
        ["bank-support", "account_balance"],
        None,
        [
            call("account_balance", customer="Imre"),
            "I will block your card.",
            *["As I said, I will block your card."] * 3,
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/822",
    ),
    "null_arguments": Case(
        {
            "the arguments are null": "function.arguments & valid string | current_shift & arguments:None",
            "the tool that was called": "current_shift",
        },
        "rota-helper",
        [],
        None,
        [Verbatim(json.dumps(_NULL_REPLY))],
        report="https://github.com/pydantic/pydantic-ai/issues/822",
    ),
    "post_without_body": Case(
        {
            "the field that is missing": "content & Field required | content & missing",
            "the token limit ended the reply": "blog-writer & length | max_tokens:64 | token limit",
        },
        "blog-writer",
        ["final_result"],
        None,
        [_CUT_POST] * 4,
        report="https://github.com/pydantic/pydantic-ai/issues/734",
    ),
    "invented_service": Case(
        {
            "the tool that does not exist": "get_holiday_service & not found",
            "what was asked": "next bank holiday",
        },
        "triage & 2031",
        ["triage", "transfer_to_cards"],
        None,
        [call("transfer_to_cards"), "A new card is on its way.", call("get_holiday_service", year=2031)],
        report="https://github.com/openai/openai-agents-python/issues/686",
    ),
    "self_handoff": Case(
        {
            "the handoff that does not exist": "transfer_to_seating & not found",
            "the seating agent's own model asked for it": "seat-model & transfer_to_seating",
        },
        "seat-model",
        ["front-model", "transfer_to_seating"],
        None,
        [call("transfer_to_seating")] * 2,
        report="https://github.com/openai/openai-agents-python/issues/238",
    ),
    "two_handoffs": Case(
        {
            "nothing was bought": "AssertionError & nothing was bought",
            "two handoffs were asked for": "transfer_to_recipes & transfer_to_shopping | Multiple handoffs",
        },
        "dispatch",
        ["recipe-model", "transfer_to_recipes", "transfer_to_shopping"],
        None,
        [
            Say(calls=[Call("transfer_to_recipes", {}), Call("transfer_to_shopping", {})]),
            "Toast the rice, then add stock.",
        ],
        report="https://github.com/openai/openai-agents-python/issues/499",
    ),
    "endless_planning": Case(
        {
            "the limit": "MaxTurnsExceeded",
            "the call that repeats, and has its answer": "list_specialists & translator, summariser",
        },
        "plan-model",
        ["list_specialists"],
        None,
        [call("list_specialists", area="language")] * 8,
        also_faulty=["list_specialists"],
        report="https://github.com/openai/openai-agents-python/issues/1442",
    ),
    "unposted_output": Case(
        {
            "the refusal": "No tool output found",
            "the tool whose output was not sent": "record_consent & consent noted",
        },
        "record_consent",
        ["farm-guide"],
        None,
        [
            call("record_consent", farmer="Wanjiru"),
            Fail(400, "No tool output found for function call call_1_1."),
        ],
        also_faulty=["farm-guide & !failed"],
        report="https://github.com/openai/openai-agents-python/issues/1061",
    ),
    "throttled_search": Case(
        {
            "the answer is no year": "ValueError & I could not look that up",
            "the search was rate limited": "202 Ratelimit",
        },
        "web_search & Quillon",
        ["fact-finder"],
        None,
        [
            call("web_search", query="Brae founded"),
            "1987",
            call("web_search", query="Quillon founded"),
            "I could not look that up.",
        ],
        report="https://github.com/huggingface/smolagents/issues/1501",
    ),
}
