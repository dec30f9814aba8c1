"""Reported bugs that end the run of a program built on a framework."""

from typing import Any

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, raw_reply
from tests.model_server import Call, Fail, Say, call

_NULL_CALL = {"id": "call_1", "type": "function", "function": {"name": "free_lockers", "arguments": None}}


def _refuse_lone_result(request: Any) -> object:
    messages = request.json["messages"]
    if not messages:
        return Fail(400, "The list of messages is empty.")
    if messages[0]["role"] == "tool":
        return Fail(400, "The first message is a tool result that no call precedes.")
    return "Yes."


CASES: dict[str, Case] = {
    "chat_outage_falls_through_to_answer": Case(
        {
            "the model call was refused": "hive-adviser & The balance is used up",
            "the endpoint returned a notice and no answer": "chat_endpoint & the adviser is unavailable",
        },
        "hive-adviser & !failed",
        ["chat_endpoint & mites", "RunnableSequence & mites"],
        None,
        ["When seven frames are full.", Fail(402, "The balance is used up.")],
        also_faulty=["chat_endpoint & mites"],
        report="https://github.com/chatchat-space/Langchain-Chatchat/pull/1399",
    ),
    "middleware_branch_drops_error_handling": Case(
        {
            "the model asked for three hours": "book_court & minutes:180",
            "the tool's refusal ended the run": "ValueError & over the limit of 90",
        },
        "book_court",
        ["court-desk", "model", "tools", "LangGraph"],
        "Court 2 is yours for 90 minutes.",
        [
            call("book_court", court=2, minutes=180),
            call("book_court", court=2, minutes=90),
            "Court 2 is yours for 90 minutes.",
        ],
        also_faulty=["court-desk"],
        report="https://github.com/langchain-ai/langchain/issues/33153",
    ),
    "diagnosis_in_prose_leaves_no_structure": Case(
        {
            "the model ended in prose": "lift-mechanic & Wipe the door sensor",
            "the structured response was None": "None object has no attribute remedy",
        },
        "lift-mechanic & Wipe the door sensor",
        ["lift-mechanic", "fault_codes", "model", "tools", "LangGraph"],
        None,
        [call("service_history", lift="B"), call("fault_codes", lift="B"), "Wipe the door sensor clean."],
        report="https://github.com/langchain-ai/deepagents/issues/330",
    ),
    "trimmed_chat_opens_with_tool_result": Case(
        {
            "the request held the result of an earlier call": "bring a bicycle & 09:10, 13:40",
            "the provider missed the call": "a tool result that no call precedes",
        },
        "ferry-desk & !failed",
        ["ferry-desk", "ferry_times", "RunnableSequence"],
        None,
        [call("ferry_times", port="Skarra"), "There are three sailings today.", _refuse_lone_result],
        report="https://github.com/langchain-ai/langchain/issues/33245",
    ),
    "async_node_wrapped_in_lambda": Case(
        {
            "the node returned a coroutine": "group_reviews & coroutine",
            "the graph wanted a dict": "InvalidUpdateError & Expected dict",
        },
        "group_reviews",
        ["gather", "fetch_reviews & trailnotes", "LangGraph"],
        "Lodging and terrain.",
        ["Lodging and terrain."],
        report="https://github.com/danielleyahalom/company-researcher/issues/3",
    ),
    "pause_resumed_with_no_remark": Case(
        {
            "the blank remark became None": "caretaker_remark & None",
            "resuming with it failed": "resume_is_map",
        },
        "caretaker_remark",
        ["LangGraph"],
        "The water is off on Friday until noon.",
        ["The water is off on Friday until noon."],
        report="https://github.com/langchain-ai/langgraph/issues/7034",
    ),
    "ended_call_slot_unpacked_for_next": Case(
        {
            "the model made two calls at once": "piste-guide & slope:north & slope:east",
            "closing the first left None in the slot": "close_call & run-1:None",
            "opening the second unpacked it": "open_call & is not a mapping",
        },
        "close_call",
        ["piste-guide", "open_call", "plan", "LangGraph"],
        None,
        [Say(calls=[Call("snow_depth", {"slope": "north"}), Call("snow_depth", {"slope": "east"})])],
        report="https://github.com/CopilotKit/CopilotKit/issues/3036",
    ),
    "repair_retry_waits_for_exception": Case(
        {
            "the model answered in prose": "auction-buyer & I would stop at 400",
            "the node passed None on with no retry": "decide & bid:None",
        },
        "auction-buyer",
        ["decide", "research", "past_sales & public", "LangGraph"],
        "400",
        ["I would stop at 400.", call("Bid", ceiling=400)],
        also_faulty=["decide"],
        report="https://github.com/ralphgrewe/TradingAgents/issues/160",
    ),
    "transcript_formatter_expects_raw_calls": Case(
        {
            "the call was in the message's own field": "format_transcript & tool_calls & name:bin_day",
            "the formatter found none where it looked": "format_transcript & IndexError",
        },
        "format_transcript & !failed",
        ["council-desk", "bin_day", "respond", "tools", "LangGraph"],
        None,
        ["Good morning.", call("bin_day", street="Mill Lane"), "On Thursday.", "4", "5"],
        report="https://github.com/wassim249/fastapi-langgraph-agent-production-ready-template/pull/36",
    ),
    "processor_cuts_the_running_turn": Case(
        {
            "the run was in the middle of a tool call": "frost_tonight & minus 2 before dawn",
            "nothing was left to send after it": "orchard-adviser & The list of messages is empty",
        },
        "orchard-adviser & !failed",
        ["orchard-adviser", "frost_tonight", "agent"],
        "Yes.",
        ["In April.", call("frost_tonight", valley="Elmdale"), _refuse_lone_result],
        report="https://github.com/pydantic/pydantic-ai/issues/2050",
    ),
    "approval_given_for_call_already_run": Case(
        {
            "the guide had been loaded already": "load_guide & Ticket holders are told by mail",
            "its call got a verdict too": "collect_verdicts & call_3_1:true",
        },
        "collect_verdicts",
        ["stage-manager", "load_guide", "agent"],
        "Saturday is cancelled.",
        [
            call("find_show", title="Salt Road"),
            call("find_show", title="The Salt Road"),
            Say(calls=[Call("load_guide", {"topic": "cancelling"}), Call("cancel_show", {"show": 14})]),
            "Saturday is cancelled.",
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/6486",
    ),
    "validator_complaint_dumped_as_json": Case(
        {
            "the model gave a ring without its scheme": "ringing-clerk & ring:90233",
            "the complaint could not be written as JSON": "ValueError is not JSON serializable",
        },
        "ringing-clerk & 90233",
        ["agent"],
        None,
        [
            '{"species": "dunlin", "ring": "GB-4471"}',
            '{"species": "knot", "ring": "90233"}',
            '{"species": "knot", "ring": "NL-90233"}',
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/151",
    ),
    "snippet_value_is_a_type": Case(
        {
            "the snippet's value was a class": "evaluate & type(rainfall)",
            "it could not be serialised": "Unable to serialize unknown type",
        },
        "evaluate & type(rainfall)",
        ["rain-analyst", "chat rain-analyst", "agent"],
        "162 mm.",
        [
            call("evaluate", expression="len(rainfall)"),
            call("evaluate", expression="type(rainfall)"),
            call("evaluate", expression="sum(rainfall.values())"),
            "162 mm.",
        ],
        also_faulty=["rain-analyst & type(rainfall)"],
        report="https://github.com/pydantic/pydantic-ai-harness/issues/405",
    ),
    "chained_to_response_with_open_call": Case(
        {
            "the first run's last response was a call": "frame-shop & quote_framing & width_cm:40",
            "the server never got its result": "call_1_1 is still waiting for its output",
        },
        "frame-shop & !failed",
        ["frame-shop", "framer"],
        "One ash frame is on order.",
        [
            call("quote_framing", width_cm=40, height_cm=60),
            by_request(
                "function_call_output",
                "One ash frame is on order.",
                Fail(400, "Call call_1_1 is still waiting for its output."),
            ),
        ],
        also_faulty=["frame-shop & quote_framing"],
        report="https://github.com/openai/openai-agents-python/issues/673",
    ),
    "instructions_name_a_renamed_tool": Case(
        {
            "the instructions gave the old name": "then call schedule_vaccination",
            "the agent has no such tool": "ModelBehaviorError & schedule_vaccination",
        },
        "vet-desk & schedule_vaccination,{patient",
        ["vet-desk", "find_pet & patient 312", "reception"],
        None,
        [
            call("find_pet", chip="826 0041"),
            call("find_pet", chip="8260041"),
            call("schedule_vaccination", patient=312),
        ],
        report="https://github.com/openai/openai-agents-python/issues/2204",
    ),
    "handoff_listed_among_tools": Case(
        {
            "the run had passed to the billing agent": "front-desk & transfer_to_billing",
            "a handoff was treated as a tool": "Unknown tool type & Handoff",
        },
        None,
        ["front-desk & transfer_to_billing", "transfer_to_billing", "front", "billing"],
        None,
        ["From eight to six.", call("transfer_to_billing"), "I will check the meter."],
        report="https://github.com/openai/openai-agents-python/issues/1897",
    ),
    "output_guard_reads_field_of_text": Case(
        {
            "the agent's output was plain text": "pharmacy-desk & The market branch has six",
            "the guardrail read a field of it": "str object has no attribute message",
        },
        None,
        ["pharmacy-desk", "stock_level & market", "counter"],
        "The market branch has six.",
        [
            call("stock_level", product="saline spray", branch="harbour"),
            call("stock_level", product="saline spray", branch="market"),
            "The market branch has six.",
        ],
        report="https://github.com/openai/openai-agents-js/issues/28",
    ),
    "two_indexes_share_one_vector_store": Case(
        {
            "the second shelf went into the same store": "index_shelf & yeast-bun & vectors_in_store:2",
            "the first shelf's search met its node": "KeyError & yeast-bun",
        },
        "index_shelf & cakes",
        ["index_shelf", "VectorIndexRetriever", "RetrieverQueryEngine"],
        "For three hours.",
        ["For three hours."],
        report="https://github.com/run-llama/llama_index/issues/7684",
    ),
    "padded_neighbour_looked_up_as_node": Case(
        {
            "three were asked for, and the third was padding": "nearest_ids & k:3 & -1",
            "the padding was looked up": "KeyError & -1",
        },
        "nearest_ids",
        ["FlatRetriever"],
        "A bowline makes a fixed loop.",
        report="https://github.com/run-llama/llama_index/issues/7791",
    ),
    "parameterless_call_sent_with_null": Case(
        {
            "the model called the tool that takes no arguments": "gpt-4o-mini & free_lockers",
            "None was decoded as JSON": "TypeError & the JSON object must be str",
        },
        "gpt-4o-mini",
        ["serve", "LockerDesk"],
        "[4, 17]",
        [raw_reply("gpt-4o-mini", {"content": None, "tool_calls": [_NULL_CALL]}, "tool_calls")],
        report="https://github.com/run-llama/llama_index/issues/18230",
    ),
    "local_server_lists_questions_as_text": Case(
        {
            "the model wrote a list as text": "gpt-4o-mini & What does a yellow signal mean",
            "a tool call was expected": "ValueError & tool call",
        },
        "gpt-4o-mini",
        ["load_chapter & A yellow signal"],
        None,
        ["1. What does a yellow signal mean?\n2. Which signal follows it?"],
        report="https://github.com/run-llama/llama_docs_bot/issues/5",
    ),
    "gateway_gives_none_for_tool_error": Case(
        {
            "the server reported an error": "locate_pallet & P-211 has left the store",
            "the gateway returned None for it": "through_gateway & P-211 & None",
        },
        "through_gateway & P-211",
        ["locate_pallet & P-211"],
        "P-211 not found",
        report="https://github.com/SAP/cloud-sdk-python/issues/326",
    ),
    "plain_text_notice_decoded_as_rows": Case(
        {
            "one report came back as a sentence": "run_report & its table is being rebuilt",
            "it was decoded as JSON": "JSONDecodeError",
        },
        "run_report & tyre_wear",
        report="https://github.com/IBM/ibmi-mcp-server/pull/43",
    ),
    "protocol_error_escapes_tool_loop": Case(
        {
            "the model gave the number without its prefix": "seed-curator & accession:418",
            "the server raised a protocol error": "germination_rate & answered 404",
        },
        "germination_rate",
        ["seed-curator"],
        "92 in a hundred.",
        [
            call("germination_rate", accession="418"),
            call("germination_rate", accession="SB-0418"),
            "92 in a hundred.",
        ],
        also_faulty=["seed-curator"],
        report="https://github.com/openai/openai-agents-python/pull/2598",
    ),
    "correctable_mcp_error_raised_by_host": Case(
        {
            "the model chose a size that is not offered": "print-clerk & size:A0",
            "the server said which sizes are": "print_poster & use A1 or A2",
        },
        "print_poster",
        ["print-clerk"],
        "queued",
        [call("print_poster", size="A0"), call("print_poster", size="A1")],
        also_faulty=["print-clerk"],
        report="https://github.com/dapr/dapr-agents/issues/83",
    ),
}
