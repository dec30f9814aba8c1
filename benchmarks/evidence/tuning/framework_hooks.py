"""Reported bugs under frameworks, many of them in a hook or a middleware."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call


def _reflection(request):
    if request.json.get("tool_choice", "auto") != "auto":
        return Fail(400, "slow-reasoner cannot be made to call a named tool")
    return call("Reflection", enough=True) if request.json.get("tools") else '{"enough": true}'


def _tide_reply(request):
    ids = [each["tool_call_id"] for each in request.json["messages"] if each["role"] == "tool"]
    if len(set(ids)) < len(ids):
        return Fail(400, f"Two tool results carry the id {ids[0]}")
    return call("high_tide", port="St Ives")


def _conversion(request):
    if any("strict" in each["function"] for each in request.json["tools"]):
        return Fail(400, "tools.0.function.strict: this server takes no such field")
    return call("cups_to_grams", ingredient="flour", cups=3)


def _humidity(request):
    if not request.json["messages"][-1]["content"]:
        return Fail(400, "The call call_1_1 is not followed by a result")
    return "It is at 83%."


def _sub_questions(*names):
    items = [{"sub_question": "How did the yield change?", "tool_name": name} for name in names]
    return f"```json\n{json.dumps({'items': items}, ensure_ascii=False)}\n```"


CASES: dict[str, Case] = {
    "tool_exception_escapes_node": Case(
        {
            "the tool's complaint ended the run": "ValueError & no locker is marked B7",
            "the model wrote that mark": "locker_contents & locker:B7",
        },
        "luggage-clerk",
        ["attend", "tools", "locker_contents", "LangGraph"],
        "A blue rucksack.",
        [call("locker_contents", locker="B7"), call("locker_contents", locker="B-07"), "A blue rucksack."],
        also_faulty=["locker_contents", "tools"],
        report="https://github.com/langchain-ai/langgraph/issues/6486",
    ),
    "call_budget_spent_before_findings": Case(
        {
            "there is no survey": "AttributeError & None & defects",
            "the limit ended the run": "Model call limits exceeded & 3/3",
        },
        "ModelCallLimitMiddleware.before_model & limits exceeded",
        [
            "house-surveyor",
            "inspect_room",
            "model",
            "tools",
            "ModelCallLimitMiddleware.after_model",
            "LangGraph",
        ],
        "['damp', 'cracked rafters']",
        [
            *[call("inspect_room", room=room) for room in ("cellar", "kitchen", "attic")],
            call("Survey", defects=["damp", "cracked rafters"]),
        ],
        report="https://github.com/langchain-ai/deepagents/issues/4721",
    ),
    "model_failure_in_answer_slot": Case(
        {
            "a notice was taken for the answer": "invalid literal for int() & Gave up on try 1",
            "why the model's call failed": "The project has been suspended",
        },
        "load-planner & !failed",
        ["load-planner", "order_cartons", "model", "tools", "LangGraph"],
        None,
        [call("order_cartons", order="SO-7719"), Fail(403, "The project has been suspended.")],
        also_faulty=["model & Gave up"],
        report="https://github.com/langchain-ai/langchain/issues/38893",
    ),
    "redactor_blanks_call_arguments": Case(
        {
            "the limit": "GraphRecursionError",
            "the tool lacked its argument": "waybill & Field required",
            "the model did send it": "track_parcel & waybill:WB-40418",
        },
        "redact.after_model",
        ["parcel-desk", "track_parcel", "model", "tools", "LangGraph"],
        "At the Tartu depot.",
        [by_request("Tartu", "At the Tartu depot.", call("track_parcel", waybill="WB-40418"))] * 8,
        report="https://github.com/langchain-ai/langchain/issues/40767",
    ),
    "subgraph_hands_back_parent_list": Case(
        {
            "the refusal": "719 euros is over",
            "the train's fare is there twice": "fares:[187,187,345]",
        },
        "stay",
        ["rail-agent", "hotel-agent", "book_train", "book_room", "pay", "LangGraph"],
        "paid 532",
        ["187", "345"],
        report="https://github.com/langchain-ai/langgraph/issues/4007",
    ),
    "tool_cache_shared_by_servers": Case(
        {
            "the analyst asked for no tool": "IndexError & list index out of range",
            "what it said": "I have nothing to measure sugar with",
            "it was offered the office's tool": "cellar-analyst & find_picker",
        },
        "cellar-analyst",
        ["tools/list"],
        "22.4 Brix",
        [
            call("find_picker", name="Ilse"),
            by_request("sugar_level", call("sugar_level", vat="9"), "I have nothing to measure sugar with."),
        ],
        report="https://github.com/redhat-data-and-ai/template-agent/issues/65",
    ),
    "reasoner_given_forced_tool": Case(
        {
            "the refusal": "slow-reasoner cannot be made to call a named tool",
            "the request forced one": "tool_choice & Reflection",
        },
        "slow-reasoner",
        ["quick-chat", "write_query", "reflect", "LangGraph"],
        "True",
        [call("Query", text="eel spawning migration cues"), _reflection],
        report="https://github.com/google-gemini/gemini-fullstack-langgraph-quickstart/issues/123",
    ),
    "wrapped_line_pushes_out_next": Case(
        {
            "the failure": "the burner locked out",
            "one long line filled the first page": "Boiler restart & Parts:gasket 200",
            "the next page began after the lost line": "offset:3 & limit:3",
        },
        "read_runbook & offset:0",
        ["plant-operator", "read_runbook", "model", "tools", "LangGraph"],
        "Restarted.",
        [
            call("read_runbook", offset=0, limit=3),
            call("read_runbook", offset=3, limit=3),
            by_request("V-31", call("open_valve", valve="V-31"), call("light_burner")),
            call("light_burner"),
            "Restarted.",
        ],
        report="https://github.com/langchain-ai/deepagents/issues/2453",
    ),
    "crawled_page_without_article": Case(
        {
            "the failure": "TypeError & expected string or bytes-like object",
            "the page had no article": "title:Live levels & content:None",
        },
        "extract_article & dams.example/levels",
        ["dam-researcher", "crawl", "model", "tools", "LangGraph"],
        "It dates from 1961; its level is not to be had.",
        [
            call("crawl", url="dams.example/history"),
            call("crawl", url="dams.example/levels"),
            "It dates from 1961; its level is not to be had.",
        ],
        also_faulty=["crawl & dams.example/levels"],
        report="https://github.com/bytedance/deer-flow/issues/651",
    ),
    "quoted_rating_wins_over_own": Case(
        {
            "the manager chose to hold, and quoted the brokers": "Rating:Hold & average rating:Buy",
            "the signal is the brokers'": "signal:Buy",
        },
        "read_signal",
        ["fund-manager", "decide", "LangGraph"],
        "Hold",
        ["Rating: Hold\nOrders are flat.\nThe brokers' average rating: Buy, which I doubt."],
        report="https://github.com/TauricResearch/TradingAgents/issues/1383",
    ),
    "structured_error_not_passed_on": Case(
        {
            "the limit": "GraphRecursionError",
            "the server gave a reason": "DAY_TAKEN & next_free:Friday",
            "the model was told none": "The tool failed and gave no message",
        },
        "book_firing",
        ["studio-helper", "reserve_kiln", "model", "tools", "LangGraph"],
        "Booked for Friday.",
        [
            by_request(
                "reserved",
                "Booked for Friday.",
                by_request("Friday", call("book_firing", day="Friday"), call("book_firing", day="Tuesday")),
            )
        ]
        * 8,
        report="https://github.com/langchain-ai/langchain-mcp-adapters/issues/619",
    ),
    "blocked_reply_kept_in_session": Case(
        {
            "the price is wrong": "an invoice for 21120 does not match",
            "the clerk was shown the blocked offer": "12% off & I will take it",
        },
        "invoice-clerk",
        ["car-seller", "seller", "clerk"],
        "24000",
        ["For you, 12% off.", by_request("12% off", "21120", "24000")],
        also_faulty=["car-seller"],
        report="https://github.com/openai/openai-agents-python/pull/4184",
    ),
    "guardrail_report_saved_as_text": Case(
        {
            "the screening is a text": "TypeError & string indices must be integers",
            "it came back as the object's printed form": "screenings:[risk=slight past_claims=2]",
        },
        "park_run",
        ["load_run", "refunds", "box-office"],
        "Approve refund? The risk is slight.",
        [call("refund", ticket="TK-2286")],
        report="https://github.com/openai/openai-agents-python/pull/5016",
    ),
    "tool_data_survives_in_nested_history": Case(
        {
            "the job sheet was refused": "a job sheet may not mention",
            "the summary kept the tool's result": "CONVERSATION HISTORY & rent arrears of 1840",
        },
        "repair-booker",
        ["letting-desk", "tenant_file", "transfer_to_contractor", "desk", "contractor"],
        "Mend the boiler in 4C.",
        [
            call("tenant_file", flat="4C"),
            call("transfer_to_contractor"),
            by_request("arrears", "Mend the boiler in 4C; the tenant has arrears.", "Mend the boiler in 4C."),
        ],
        report="https://github.com/openai/openai-agents-python/issues/4614",
    ),
    "broken_call_json_ends_run": Case(
        {
            "the failure": "Invalid JSON input for tool add_piece",
            "what the model wrote": "Abendlied & minutes 4}",
        },
        "choir-librarian & minutes 4}",
        ["choir-librarian", "add_piece", "librarian"],
        "[('Locus iste', 3), ('Abendlied', 4)]",
        [
            call("add_piece", title="Locus iste", minutes=3),
            Say(calls=[Call("add_piece", '{"title": "Abendlied", "minutes" 4}')]),
            call("add_piece", title="Abendlied", minutes=4),
            "Both are in.",
        ],
        report="https://github.com/openai/openai-agents-js/issues/723",
    ),
    "raw_bytes_in_stored_thread": Case(
        {
            "the thread cannot be stored": "PydanticSerializationError & invalid utf-8 sequence",
            "the result that holds bytes": "holder:Renske & chip",
        },
        "last_badge",
        ["door-warden", "door_name", "warden"],
        "Renske, at the loading bay.",
        [call("door_name", door=6), call("last_badge", door=6), "Renske, at the loading bay."],
        report="https://github.com/pydantic/pydantic-ai/issues/8367",
    ),
    "retried_call_patched_as_orphan": Case(
        {
            "the refusal": "Two tool results carry the id call_1_1",
            "the tool had asked for a retry": "Carbis Bay is not in the tables",
            "a second result was made up": "This call was abandoned",
        },
        "harbour-guide & !failed",
        ["harbour-guide", "high_tide", "guide"],
        "At 16:52.",
        [call("high_tide", port="Carbis Bay"), _tide_reply, "At 16:52."],
        report="https://github.com/vstorm-co/pydantic-deepagents/issues/79",
    ),
    "pending_call_counts_as_approved": Case(
        {
            "the album is gone": "KeyError & Lofoten 2028",
            "the call that waited for approval ran": "erased 412 photos",
        },
        "erase_album & erased 412",
        ["archive-keeper", "keeper", "erase_album"],
        "412",
        [call("erase_album", album="Lofoten 2028"), "That is settled."],
        report="https://github.com/pydantic/pydantic-ai/pull/3355",
    ),
    "validator_error_kept_in_history": Case(
        {
            "the messages cannot be saved": "Unable to serialize unknown type & ValueError",
            "a validator had refused a call": "an area needs at least one bound",
        },
        "search_flats & most:None & least:None",
        ["flat-finder", "finder"],
        "True",
        [
            call("search_flats", town="Leiden", area={"least": None, "most": None}),
            call("search_flats", town="Leiden", area={"least": 1, "most": None}),
            "There are 17.",
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/1859",
    ),
    "engine_name_loses_a_character": Case(
        {
            "the answer is wrong": "Rice did better",
            "the name that the model wrote": "tool_name:小麦产量报告",
            "the name that it was given": "冬小麦产量报告",
        },
        "gpt-4o-mini & tool_name:小麦产量报告",
        ["SubQuestionQueryEngine", "Report", "gpt-4o-mini"],
        None,
        [
            _sub_questions("水稻产量报告", "小麦产量报告"),
            by_request("Wheat rose", "Wheat did better.", "Rice did better."),
        ],
        report="https://github.com/run-llama/llama_index/issues/9448",
    ),
    "react_header_replaced_by_persona": Case(
        {
            "the answer was made up": "there is plenty of room",
            "the persona was the whole system prompt": "You are the cheerful host of Harbour Gym",
        },
        "gpt-4o-mini",
        ["Agent"],
        "It is full.",
        [
            by_request(
                "free_places",
                'Thought: I will look.\nAction: free_places\nAction Input: {"course": "spinning"}',
                "Of course, there is plenty of room!",
            ),
            "Thought: I have it.\nAnswer: It is full.",
        ],
        report="https://github.com/run-llama/llama_index/issues/16276",
    ),
    "strict_flag_sent_to_own_server": Case(
        {
            "the refusal": "tools.0.function.strict & takes no such field",
            "the tool was sent with the flag": "cups_to_grams & strict:false",
        },
        "gpt-4o-mini & !failed",
        ["Agent"],
        "375 grams.",
        ["Ready.", _conversion, "375 grams."],
        report="https://github.com/tenstorrent/tt-example-apps/issues/2",
    ),
    "unknown_filter_argument_dropped": Case(
        {
            "the model made up a parameter": "status_filter:failed",
            "every run came back": "BK-611,BK-612,BK-613,BK-614",
            "all were counted as failed": "Four backups failed",
        },
        "backup-auditor & status_filter",
        ["backup-auditor", "backup_runs", "tools/list"],
        None,
        [
            call("backup_runs", host="vault-2", status_filter="failed"),
            by_request("BK-611", "Four backups failed.", "One backup failed."),
        ],
        also_faulty=["backup_runs"],
        report="https://github.com/erikdarlingdata/PerformanceMonitor/issues/3870",
    ),
    "structured_only_result_sent_empty": Case(
        {
            "the refusal": "call_1_1 is not followed by a result",
            "the server's data was outside its content": "humidity:83",
        },
        "bay_climate",
        ["head-grower", "climate", "model", "tools", "LangGraph"],
        "It is at 83%.",
        [call("bay_climate", bay="orchid"), _humidity],
        report="https://github.com/mcp-use/mcp-use/issues/1604",
    ),
    "json_text_argument_decoded": Case(
        {
            "the server did not see a text": "write_file & Input should be a valid string",
            "the model sent JSON as a text": "package.json & text:{name:sundial",
        },
        "write_file & package.json",
        ["scaffolder", "tools/list"],
        "['README.md', 'package.json']",
        [
            Say(
                calls=[
                    Call("write_file", {"path": "README.md", "text": "# sundial"}),
                    Call(
                        "write_file", {"path": "package.json", "text": '{"name": "sundial", "private": true}'}
                    ),
                ]
            )
        ],
        report="https://github.com/modelcontextprotocol/python-sdk/pull/1232",
    ),
}
