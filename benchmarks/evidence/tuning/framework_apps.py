"""Reported bugs in applications that are built on a framework."""

from collections import Counter
from itertools import pairwise

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, Verbatim, call


def _call_ids(request, kind):
    return [item["call_id"] for item in request.json["input"] if item.get("type") == kind]


def _lightest_hive(request):
    if orphans := set(_call_ids(request, "function_call_output")) - set(_call_ids(request, "function_call")):
        return Fail(400, f"No tool call found for the output with call_id {min(orphans)}")
    return "Linden is the lightest."


def _kiln_verdict(request):
    for before, message in pairwise(request.json["messages"]):
        if before.get("tool_calls") and message["role"] != "tool":
            return Fail(400, f"Tool call {before['tool_calls'][0]['id']} is not followed by its result")
    return "Not yet, it is still cooling."


def _walnut_frame(request):
    for call_id, count in Counter(_call_ids(request, "function_call")).items():
        if count > 1:
            return Fail(400, f"Duplicate function call in the input: {call_id}")
    return "Walnut it is."


def _race_entry(request):
    for each in request.json["tools"]:
        if each["strict"] and each["parameters"].get("additionalProperties") is not False:
            return Fail(400, f"Invalid schema for {each['name']}: additionalProperties must be false")
    return call("enter_runner", runner="Odile", age=34)


def _tuning(request):
    return (
        "You are booked for Monday."
        if b"tuning booked" in request.body
        else call("book_tuning", day="Monday")
    )


CASES: dict[str, Case] = {
    "summary_cut_between_two_results": Case(
        {
            "the refusal": "No tool call found & call_1_2",
            "the call had been made, beside another": "hive_weight & Clover & Heather",
            "a summary took its place": "So far Clover was weighed",
        },
        "shorten.before_model & So far Clover was weighed",
        ["apiarist", "note-taker", "hive_weight", "model", "tools", "LangGraph"],
        "Linden is the lightest.",
        [
            Say(calls=[Call("hive_weight", {"hive": hive}) for hive in ("Clover", "Heather")]),
            call("hive_weight", hive="Linden"),
            "The keeper seeks the lightest hive. So far Clover was weighed, at 38 kg.",
            _lightest_hive,
        ],
        report="https://github.com/langchain-ai/langchain/issues/34282",
    ),
    "loop_warning_ahead_of_result": Case(
        {
            "the refusal": "call_3_1 is not followed by its result",
            "the warning that stands in between": "You keep making the same call",
        },
        "watch_repeats.after_model & You keep making the same call",
        ["potter", "kiln_state", "model", "tools", "LangGraph"],
        "Not yet, it is still cooling.",
        [*[call("kiln_state", kiln="gas kiln")] * 3, _kiln_verdict],
        report="https://github.com/bytedance/deer-flow/issues/2029",
    ),
    "honest_repeats_stopped_as_loop": Case(
        {
            "the guard ended the run": "the agent was going in circles",
            "the stopped call was for a new sample": "titrate & sample:S5",
        },
        "stop_runaway.after_model & going in circles",
        ["soil-chemist", "titrate", "model", "tools", "LangGraph"],
        "S5 is the most acid.",
        [*(call("titrate", sample=f"S{n}") for n in range(1, 6)), "S5 is the most acid."],
        report="https://github.com/bytedance/deer-flow/issues/2511",
    ),
    "narrowed_format_still_offers_both": Case(
        {
            "the answer has the other form": "AttributeError & RoughGuess & pounds",
            "what the model gave": "A few thousand, by the look of it",
        },
        "thatcher",
        ["model", "LangGraph"],
        "2700",
        [
            by_request(
                "RoughGuess",
                call("RoughGuess", remark="A few thousand, by the look of it."),
                call("FirmQuote", pounds=2700),
            )
        ],
        report="https://github.com/langchain-ai/langchain/issues/36568",
    ),
    "helper_stream_without_chunks": Case(
        {
            "the stream was empty": "No generations found in stream | No generation chunks were returned",
            "it was the sub-agent's job": "ask_workshop & Diagnose van 14",
        },
        "mechanic & !empty",
        ["fleet-manager", "mechanic", "fault_codes", "ask_workshop", "workshop", "fleet", "model", "tools"],
        None,
        [
            call("ask_workshop", job="Diagnose van 14."),
            call("fault_codes", van="14"),
            Verbatim("data: [DONE]\n\n", "text/event-stream"),
        ],
        report="https://github.com/langchain-ai/deepagents/issues/2905",
    ),
    "resume_ignores_new_surveyors": Case(
        {
            "the chosen survey is missing": "KeyError & damp_survey",
            "the findings are the earlier run's": "roof_survey & two slates have slipped",
            "that run had broken off": "the valuer is overloaded",
        },
        "LangGraph & Worth a little less",
        ["roof_survey", "value_house", "valuer", "LangGraph"],
        "the cellar wall is wet",
        [Fail(503, "the valuer is overloaded"), "Worth a little less than its neighbours."],
        report="https://github.com/TauricResearch/TradingAgents/issues/1089",
    ),
    "join_runs_once_a_branch": Case(
        {
            "a bill went out for the marquee alone": "bills:[640] | bills:[640,1095]",
            "and another for all": "bills & 1095",
        },
        "send_bill & costs:[640],",
        ["price_marquee", "choose_dish", "caterer", "price_dish", "send_bill", "LangGraph"],
        "billed 1095",
        ["paella"],
        report="https://github.com/langchain-ai/docs/issues/1120",
    ),
    "first_answer_ends_later_turns": Case(
        {
            "the answer is still the greeting": "answer:Good afternoon,how may I help",
            "the tool did find the sailing": "16:35 from the north pier",
        },
        "LangGraph & Gull Holm",
        ["think", "harbour-clerk", "next_ferry", "tools", "LangGraph"],
        "It leaves at 16:35.",
        ["Good afternoon, how may I help?", call("next_ferry", island="Gull Holm"), "It leaves at 16:35."],
        report="https://github.com/prasadgaikwad/langchain4j-demo/issues/249",
    ),
    "last_update_read_as_end_state": Case(
        {
            "the key that is not there": "KeyError & __end__",
            "the last item is under its node's name": "improve & best:harbour",
        },
        None,
        ["improve", "first_guess", "solver", "LangGraph"],
        "harbour",
        ["dock", "marina", "harbour"],
        report="https://github.com/langchain-ai/langgraph/issues/287",
    ),
    "streamed_preamble_taken_for_output": Case(
        {
            "the output is the preamble": "One moment while I look",
            "the same reply asked for a tool": "search_shelves & green umbrella",
        },
        "lost-property-clerk",
        [],
        "Yes, it is on shelf 23.",
        [
            Say("One moment while I look.", [Call("search_shelves", {"item": "green umbrella"})]),
            "Yes, it is on shelf 23.",
        ],
        also_faulty=["lost_property"],
        report="https://github.com/pydantic/pydantic-ai/issues/2308",
    ),
    "tool_breaks_its_return_type": Case(
        {
            "the tool gave the joined digits": "walkers_today & 4627",
            "the model passed them on": "4627 people walked it",
        },
        "walkers_today",
        ["park-ranger", "list_trails", "ranger"],
        "73 people walked it.",
        [
            call("list_trails"),
            call("walkers_today", trail="Beacon Ridge"),
            by_request("4627", "4627 people walked it.", "73 people walked it."),
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/2928",
    ),
    "new_messages_counted_before_trim": Case(
        {
            "the model did not know the size": "ValueError & You have not given me your size",
            "it was given in the turn before": "My chest measures 104 cm",
        },
        "tailor & You have not given me your size",
        ["tailor", "fitting"],
        "104",
        [
            "Gladly. In which cloth?",
            "A fine choice.",
            "I have noted that.",
            by_request("104 cm", "104", "You have not given me your size."),
        ],
        report="https://github.com/pydantic/pydantic-ai/pull/2921",
    ),
    "reloaded_call_loses_approval": Case(
        {
            "the failure": "TypeError & not subscriptable",
            "the saved call has no approval": "open_sluice & approval:None",
            "the call that awaits it": "open_sluice & lower gate",
        },
        None,
        ["lock-keeper", "canal"],
        "The lower gate is open.",
        [call("open_sluice", gate="lower gate"), "The lower gate is open."],
        report="https://github.com/pydantic/pydantic-ai/issues/4830",
    ),
    "failed_save_resumes_former_agent": Case(
        {
            "the former agent lacks the tool": "book_tuning & not found & counter",
            "the handoff had been made": "transfer_to_tuner",
            "its save failed": "the session store dropped the connection",
        },
        "save_item & !failed",
        ["shop-counter", "counter", "transfer_to_tuner"],
        "You are booked for Monday.",
        [call("transfer_to_tuner"), *[_tuning] * 4],
        report="https://github.com/openai/openai-agents-python/pull/4835",
    ),
    "handoff_call_stored_twice": Case(
        {
            "the refusal": "Duplicate function call & call_1_1",
            "the call is the earlier turn's handoff": "transfer_to_framer",
        },
        "picture-framer & !failed",
        ["gallery-host", "picture-framer", "gallery", "framer", "transfer_to_framer"],
        "Walnut it is.",
        [call("transfer_to_framer"), "Oak or walnut?", _walnut_frame],
        report="https://github.com/openai/openai-agents-python/issues/1862",
    ),
    "session_write_cancelled_at_stream_end": Case(
        {
            "the model does not know the peg": "I have no note of a peg",
            "it named one in the turn before": "It hangs on peg 57",
        },
        "cloakroom-attendant & I have no note of a peg",
        ["cloakroom"],
        "Peg 57.",
        ["It hangs on peg 57.", by_request("peg 57", "Peg 57.", "I have no note of a peg for you.")],
        also_faulty=["cloakroom & Please take my coat"],
        report="https://github.com/openai/openai-agents-python/issues/1658",
    ),
    "handmade_tool_schema_left_open": Case(
        {
            "the refusal": "enter_runner & additionalProperties must be false",
            "the tool was sent as strict": "enter_runner & strict:true",
        },
        "race-secretary",
        ["entries"],
        "Odile has bib 212.",
        [_race_entry, "Odile has bib 212."],
        report="https://github.com/openai/openai-agents-python/issues/992",
    ),
    "stop_on_tool_but_none_called": Case(
        {
            "the output is not the tool's JSON": "JSONDecodeError",
            "the model asked back and called no tool": "Which variety do you have in mind",
        },
        "seedsman & Which variety do you have in mind",
        ["seed_store & Which variety do you have in mind"],
        "79",
        [
            call("seed_stock", variety="borlotti"),
            lambda request: (
                call("seed_stock", variety="cobra")
                if request.json.get("tool_choice") in ("required", {"type": "function", "name": "seed_stock"})
                else "Which variety do you have in mind?"
            ),
        ],
        report="https://github.com/openai/openai-agents-python/issues/1279",
    ),
    "mcp_failure_returned_directly": Case(
        {
            "the server reported a failure": "reserve_dome & the east dome is shut for repairs",
            "the agent's tool gave it as its result": "book_telescope & the east dome is shut for repairs",
        },
        "book_telescope",
        ["gpt-4o-mini", "Agent"],
        "the west dome is yours",
        [call("book_telescope", dome="east"), call("book_telescope", dome="west")],
        also_faulty=["reserve_dome"],
        report="https://github.com/run-llama/llama_index/issues/22943",
    ),
    "state_prompt_shown_only_once": Case(
        {
            "the prompt has the state of the start": "litres_left:430",
            "the tool had drawn oil since": "bottles filled from",
            "the model gave the old figure": "430 litres are left",
        },
        "gpt-4o-mini & 430 litres are left",
        ["gpt-4o-mini", "draw_oil", "Agent"],
        "345 litres are left.",
        [
            call("draw_oil", vat="the stone vat"),
            by_request("345", "345 litres are left.", "430 litres are left."),
        ],
        report="https://github.com/run-llama/llama_index/pull/23055",
    ),
    "edited_state_never_put_back": Case(
        {
            "the snapshot lacks the song": "ValueError & not in list",
            "the tool said that it was added": "the set list is now & Salt Road",
        },
        "add_song",
        ["gpt-4o-mini", "Agent"],
        "encore at place 2",
        [call("add_song", title="Salt Road"), "The encore is on the list."],
        report="https://github.com/ag-ui-protocol/ag-ui/pull/415",
    ),
    "structured_pass_misses_final_reply": Case(
        {
            "the structured answer has no figure": "ValidationError & rolls",
            "what the second pass gave": "rolls:None",
            "the agent had given one": "The study takes 9 rolls",
        },
        "gpt-4o",
        [],
        "9",
        [
            call("wall_area", room="study"),
            "The study takes 9 rolls.",
            by_request("9 rolls", '{"rolls": 9}', '{"rolls": null}'),
        ],
        report="https://github.com/run-llama/llama_index/pull/19414",
    ),
    "collector_result_never_returned": Case(
        {
            "the tool reported a failure": "The collection did not succeed",
            "the lots had been collected": "brass sextant",
        },
        "collect_sale",
        ["sale-scout"],
        "A sextant and a bell.",
        [
            call("collect_sale", sale="maritime"),
            by_request("sextant", "A sextant and a bell.", "I could not get the sale's lots."),
        ],
        report="https://github.com/kalil0321/reverse-api-engineer/pull/78",
    ),
    "one_bad_date_fails_file_search": Case(
        {
            "a date could not be made": "date value out of range",
            "the hit with the impossible date": "deed_scan.tif & 18446744073709551615",
        },
        "query_index",
        ["archivist"],
        None,
        also_faulty=["find_files"],
        report="https://github.com/mamertofabian/mcp-everything-search/pull/22",
    ),
    "list_handle_walked_as_page": Case(
        {
            "the search found nothing": "total:0",
            "the query gave an id for a page": "query_messages & list-7f3a",
            "it was asked for one": "as_list_id:true",
        },
        "search_mail",
        ["mail-reader"],
        "On the 9th.",
        [
            call("search_mail", text="chimney"),
            by_request("on the 9th", "On the 9th.", "There is no mail about a chimney sweep."),
        ],
        also_faulty=["query_messages"],
        report="https://github.com/U-C4N/Thunderbird-MCP/pull/4",
    ),
}
