"""Reported bugs under frameworks, many of them in a run's state."""

import json
import re

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, unanswered_calls
from tests.model_server import Call, Fail, Say, Verbatim, call


def _bike_desk(request):
    if open_calls := unanswered_calls(request):
        return Fail(400, f"These tool calls have no result: {', '.join(sorted(open_calls))}")
    return "A bicycle will be waiting."


def _order_planner(request):
    return f"Buy at {re.search(r'closed at ([0-9.]+[0-9])', request.body.decode())[1]}."


def _piste_reporter(request):
    if request.json.get("tool_choice") == "required":
        return call("snow_depth", slope="Gamsleiten")
    return "There are 85 cm."


def _visa_adviser(request):
    kinds = [item.get("type") for item in request.json["input"]]
    if "function_call" in kinds and "reasoning" not in kinds:
        return Fail(400, "The function_call item_1_1 came without its reasoning item item_1_0.")
    return "Ninety days."


def _almanac(request):
    """Reads the twelve months as the helper, and passes on the helper's sum as the writer."""
    results = [item["output"] for item in request.json["input"] if item.get("type") == "function_call_output"]
    if request.json["model"] == "gauge-reader":
        return (
            call("month_rain", month=len(results) + 1) if len(results) < 12 else str(sum(map(int, results)))
        )
    if not results:
        return call("sum_rain", input="All of 2030")
    return results[0] if results[0].isdigit() else "The total is not available."


def _oven_adviser(request):
    return f"It takes {re.search(r'cleaning takes ([0-9]+)', request.body.decode())[1]} minutes."


_NO_CALL_MADE = {
    "message": "A tool call was required and the model made none.",
    "code": "tool_use_failed",
    "failed_generation": "They look thirsty to me.",
}
_LIGHTHOUSE_QUERIES = ["age", "first lit", "history", "opening year", "building date", "records"]

CASES: dict[str, Case] = {
    "invalid_verdict_beside_call": Case(
        {
            "there is no structured answer": "AttributeError & outcome",
            "the value that the schema refuses": "outcome:roadworthy",
            "the call that came beside it": "file_note & Brakes are sound",
        },
        "van-inspector & roadworthy",
        ["van-inspector", "brake_reading", "model", "tools", "LangGraph"],
        "passed",
        [
            call("brake_reading", plate="KV-208"),
            Say(
                calls=[
                    Call("file_note", {"text": "Brakes are sound"}),
                    Call("Inspection", {"outcome": "roadworthy"}),
                ]
            ),
            call("Inspection", outcome="passed"),
        ],
        report="https://github.com/langchain-ai/langchain/issues/40423",
    ),
    "outage_text_as_summary": Case(
        {
            "the advice ignores the allergy": "Order the walnut cake",
            "the error stands in for the history": "So far: No summary & out of capacity",
            "what the lost history said": "cannot eat walnuts",
        },
        "shorten_chat.before_model",
        ["party-caterer", "model", "LangGraph"],
        None,
        [
            Fail(503, "The region is out of capacity."),
            by_request("walnuts", "Order the lemon tart.", "Order the walnut cake."),
        ],
        also_faulty=["chat-shortener"],
        report="https://github.com/langchain-ai/langchain/issues/38867",
    ),
    "second_input_for_calculator": Case(
        {
            "the tool takes one input": "Too many arguments to single-input tool multiplier",
            "the model sent a second": "area * 6.5 & values & area:184",
        },
        "floor-estimator & multiplier",
        ["floor-estimator", "hall_size", "multiplier", "model", "tools", "LangGraph"],
        None,
        [
            call("hall_size", hall="east"),
            call("multiplier", formula="area * 6.5", values={"area": 184}),
            call("multiplier", formula="184 * 6.5"),
            "It costs 1196.",
        ],
        report="https://github.com/langchain-ai/langchain/issues/6197",
    ),
    "stop_word_in_table_name": Case(
        {
            "the agent gave up": "used up its 4 rounds",
            "the name that the tool was given": "has no table & moorings Observation",
            "the reply ends in the stop word": "Action Input: moorings Observation",
        },
        "marina-analyst",
        ["table_columns"],
        "The boat and its pontoon.",
        [
            by_request(
                "pontoon TEXT",
                "Final Answer: The boat and its pontoon.",
                "Action: table_columns\nAction Input: moorings\nObservation",
            )
        ]
        * 4,
        report="https://github.com/langchain-ai/langchain/issues/23585",
    ),
    "no_query_from_interview": Case(
        {
            "the query is None": "AttributeError & keywords",
            "the model answered in prose": "You might search for ferry timetables",
        },
        "query-writer & You might search",
        ["oral-historian & ferry", "RunnableSequence & ferry"],
        None,
        [
            "Who owned the salt works?",
            call("ArchiveQuery", keywords="salt works owners"),
            "When did the last ferry sail?",
            "You might search for ferry timetables.",
        ],
        report="https://github.com/langchain-ai/langchain-academy/issues/63",
    ),
    "unchecked_update_in_checkpoint": Case(
        {
            "the saved state is invalid": "ValidationError & aisles.2",
            "the update with a None": "[baking, vegetables, None]",
            "the good that has no aisle": "flour, leeks, nutmeg",
        },
        "find_aisles",
        ["pantry-planner", "list_goods", "LangGraph"],
        None,
        ["flour, leeks, nutmeg"],
        report="https://github.com/langchain-ai/langgraph/issues/6491",
    ),
    "lookup_lost_at_transfer": Case(
        {
            "the refusal": "These tool calls have no result & call_1_1",
            "the handoff came with another call": "find_sleeper & Zurich & pass_to_bikes",
            "the result that was lost": "NJ 466 leaves at 21:27",
        },
        "pass_to_bikes",
        ["bike-desk", "model", "tools", "trains", "bikes", "LangGraph"],
        "A bicycle will be waiting.",
        [Say(calls=[Call("find_sleeper", {"city": "Zurich"}), Call("pass_to_bikes", {})]), _bike_desk],
        also_faulty=["train-desk"],
        report="https://github.com/langchain-ai/langgraph-swarm-py/issues/82",
    ),
    "latest_close_for_past_day": Case(
        {
            "the plan's price": "Buy at 23.87",
            "the tool gave it for a past day": "closing_price & 2030-06-12 & 23.87",
        },
        "closing_price",
        ["read_market", "write_plan", "order-planner", "LangGraph"],
        "Buy at 14.62.",
        [_order_planner],
        report="https://github.com/hsliuping/TradingAgents-CN/issues/634",
    ),
    "researcher_never_released": Case(
        {
            "the limit": "GraphRecursionError & 12",
            "the search had the answer": "first lit in 1887",
            "the supervisor kept asking": "more: Varde lighthouse",
        },
        "research-lead",
        ["search_web", "research", "LangGraph"],
        None,
        [f"more: Varde lighthouse {words}" for words in _LIGHTHOUSE_QUERIES],
        also_faulty=["supervise"],
        report="https://github.com/langmanus/langmanus/issues/61",
    ),
    "retried_node_keeps_changes": Case(
        {
            "the score is impossible": "a score of -5 is off the scale",
            "one penalty is there twice": "[15, 45, 45]",
            "the failure that led to the retry": "The upstream closed early",
        },
        "check_cellar",
        ["check_roof", "damp-surveyor", "LangGraph"],
        "40",
        [Fail(502, "The upstream closed early."), "The north wall is wet."],
        report="https://github.com/AdityaPatil22/SenGuard/issues/75",
    ),
    "finder_with_one_retry": Case(
        {
            "the tool's own limit": "find_skills & exceeded max retries count of 1",
            "a text was sent for a list": "phrases:gas meter | phrases:meter reading",
        },
        "utility-helper & find_skills",
        ["find_skills", "agent"],
        "Yes, I can.",
        [
            call("find_skills", phrases="gas meter"),
            call("find_skills", phrases="meter reading"),
            call("find_skills", phrases=["meter reading"]),
            "Yes, I can.",
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/6739",
    ),
    "tariff_prompt_skipped": Case(
        {
            "the fare that was quoted": "A trip costs 3.20",
            "the rider's fare": "tariff:student & 1.35",
            "the run began with a history": "Good morning & Where to",
        },
        "fare-clerk",
        ["load_rider"],
        "A trip costs 1.35.",
        [by_request("1.35", "A trip costs 1.35.", "A trip costs 3.20.")],
        also_faulty=["agent"],
        report="https://github.com/pydantic/pydantic-ai/issues/1646",
    ),
    "prose_refused_by_provider": Case(
        {
            "the provider's refusal": "400 & tool_use_failed",
            "what the model wrote": "They look thirsty to me",
        },
        "garden-keeper & !failed",
        ["garden-keeper", "soil_moisture", "agent"],
        "water",
        [
            call("soil_moisture", bed="dahlias"),
            Verbatim(json.dumps({"error": _NO_CALL_MADE}), status=400),
            call("final_result", response="water"),
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/4350",
    ),
    "output_before_its_tools": Case(
        {
            "the parcel that the manifest lacks": "KeyError & P-58",
            "it was routed in the reply that closed": "route_parcel & P-58 & close_manifest & Tartu",
        },
        "close_manifest",
        ["depot-sorter", "route_parcel & P-17", "agent"],
        "north south",
        [
            call("route_parcel", parcel="P-17", van="north"),
            Say(
                calls=[
                    Call("route_parcel", {"parcel": "P-58", "van": "south"}),
                    Call("close_manifest", {"depot": "Tartu"}),
                ]
            ),
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/3791",
    ),
    "retry_wrapper_not_registered": Case(
        {
            "the service's refusal": "ShopError & HTTP 429",
            "the call that met it": "shop_price & shop:Tostado",
        },
        "shop_price & Tostado",
        ["rival-watcher", "shop_price", "agent"],
        "Tostado is cheaper.",
        [call("shop_price", shop="Bohne"), call("shop_price", shop="Tostado"), "Tostado is cheaper."],
        report="https://github.com/pydantic/pydantic-ai/issues/928",
    ),
    "handoff_only_promised": Case(
        {
            "the output is a text": "AttributeError & str & weekday",
            "the handoff was only announced": "I am passing you to our heating team",
        },
        "call-taker & I am passing you",
        ["call-taker", "find_contract", "reception"],
        None,
        [call("find_contract", street="4 Alder Row"), "I am passing you to our heating team."],
        report="https://github.com/openai/openai-agents-python/issues/2352",
    ),
    "tool_choice_never_reset": Case(
        {
            "the limit": "MaxTurnsExceeded",
            "the repeated call had its answer": "snow_depth & 85 cm",
            "a call was required": "tool_choice:required | tool_choice=required",
        },
        "piste-reporter",
        ["snow_depth", "piste"],
        "There are 85 cm.",
        [_piste_reporter] * 7,
        report="https://github.com/openai/openai-agents-python/pull/263",
    ),
    "reasoning_dropped_at_handoff": Case(
        {
            "the refusal": "came without its reasoning item",
            "the handoff came with reasoning": "transfer_to_visas & This is a visa matter",
        },
        "transfer_to_visas",
        ["consulate-front", "front", "visas"],
        "Ninety days.",
        [Say(calls=[Call("transfer_to_visas", {})], reasoning="This is a visa matter."), _visa_adviser],
        also_faulty=["visa-adviser"],
        report="https://github.com/VRSEN/agency-swarm/issues/367",
    ),
    "helper_with_default_turns": Case(
        {
            "the answer is no number": "ValueError & The total is not available",
            "the helper ran out of turns": "Max turns (10) exceeded",
        },
        "sum_rain",
        ["almanac-writer", "gauge-reader", "month_rain", "almanac"],
        "714 mm",
        [_almanac] * 16,
        also_faulty=["gauge"],
        report="https://github.com/openai/openai-agents-js/issues/444",
    ),
    "blank_from_stopped_helper": Case(
        {
            "the answer is no place": "not enough values to unpack",
            "the desk was given nothing": "I could not find it",
            "the helper's tool had the place": "shelf_mark & Annex/QK-49",
        },
        "locate_book",
        ["library-desk", "stack-runner", "shelf_mark", "library", "stacks"],
        "Annex QK-49",
        [
            call("locate_book", input="Mosses of the North"),
            call("shelf_mark", title="Mosses of the North"),
            by_request("QK-49", "Annex/QK-49", "I could not find it."),
        ],
        report="https://github.com/openai/openai-agents-python/pull/2112",
    ),
    "remark_after_ranking": Case(
        {
            "a line has too few parts": "IndexError",
            "the sentence after the list": "Doc: 2, since a dog is a pet",
        },
        "gpt-4o-mini",
        [],
        "Pets need written consent.",
        ["Doc: 2, Relevance: 9\nDoc: 3, Relevance: 4\n\nI would start with Doc: 2, since a dog is a pet."],
        report="https://github.com/run-llama/llama_index/issues/17352",
    ),
    "list_lost_from_action_input": Case(
        {
            "the agent gave up": "Max iterations of 4 reached",
            "the tool lacked its list": "missing 1 required positional argument & birds",
            "the model did send it": "Action Input & birds:[bee-eater]",
        },
        "gpt-4o-mini",
        ["Agent"],
        "In sandy banks.",
        [
            by_request(
                "sandy banks",
                "Thought: I have it.\nAnswer: In sandy banks.",
                "Thought: I will look.\nAction: field_guide\n"
                "Action Input: {'birds': ['bee-eater'], 'topic': 'nests'}",
            )
        ]
        * 5,
        also_faulty=["field_guide"],
        report="https://github.com/run-llama/llama_index/issues/10322",
    ),
    "document_filter_ignored": Case(
        {
            "the answer": "It takes 150 minutes",
            "the page is from another manual": "Grand oven: cleaning takes 150",
        },
        "VectorIndexRetriever",
        ["gpt-4o-mini", "RetrieverQueryEngine"],
        "It takes 45 minutes.",
        [_oven_adviser],
        report="https://github.com/run-llama/llama_index/issues/6740",
    ),
    "keyword_miss_sinks_fusion": Case(
        {
            "the error": "ValueError & neither nodes nor ids",
            "the words that match nothing": "wobbly handlebars",
        },
        "ByKeyword & wobbly",
        ["QueryFusionRetriever & wobbly"],
        "Tighten the headset if the steering shakes.\nTighten the headset if the steering shakes.",
        report="https://github.com/run-llama/llama_index/issues/19455",
    ),
    "sources_of_last_step_only": Case(
        {
            "there is no first source": "IndexError",
            "the list is empty": "sources:[] | sources=[]",
            "the tool did give some": "read_statutes & Statutes p. 4",
        },
        None,
        ["gpt-4o-mini", "read_statutes", "Agent"],
        "Notice and a quorum. Statutes p. 4: a third of members",
        [
            call("read_statutes", topic="quorum"),
            call("read_statutes", topic="notice"),
            "Notice and a quorum.",
        ],
        report="https://github.com/run-llama/llama_index/issues/15349",
    ),
}
