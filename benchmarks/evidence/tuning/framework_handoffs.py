"""Reported bugs under frameworks, many of them in what one agent hands to another."""

from itertools import pairwise

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, unanswered_calls
from tests.model_server import Call, Fail, Say, call


def _pitch(request):
    if missing := unanswered_calls(request):
        return Fail(400, f"These tool calls have no result: {', '.join(sorted(missing))}")
    return "Pitch 9 is yours."


def _enough_stout(request):
    messages = request.json["messages"]
    for before, message in pairwise(messages):
        if before.get("tool_calls") and message["role"] != "tool":
            return Fail(400, "A message with tool calls must be followed at once by their results.")
    return "It will do."


_SIGHTINGS = '[{"bird": "dunlin", "count": 4}, {"bird": "avocet", "count": 2}]'
_PLANKS = [{"wood": "larch", "metres": 2.4}, {"wood": "ash", "metres": 1.8}]

CASES: dict[str, Case] = {
    "page_actions_not_handed_to_inner_agent": Case(
        {
            "there is no call to read": "IndexError",
            "the model had no such tool": "I have no way to display seats",
            "the page did offer it": "actions & show_seat_map",
        },
        "ticket-seller",
        ["model", "LangGraph"],
        "show_seat_map",
        [by_request("show_seat_map", call("show_seat_map"), "I have no way to display seats.")],
        also_faulty=["box_office"],
        report="https://github.com/CopilotKit/CopilotKit/issues/3886",
    ),
    "draft_lost_between_visits": Case(
        {
            "the draft is empty": "KeyError & stems",
            "one was made in the turn before": "draft & flower:freesia & stems:15",
        },
        "order_desk & Fifteen freesias, please.}]}",
        ["florist", "draft_bouquet", "model", "tools", "order_desk", "LangGraph"],
        "It is on its way.",
        [
            call("draft_bouquet", flower="freesia", stems=15),
            "Shall I send it?",
            call("place_bouquet"),
            "It is on its way.",
        ],
        report="https://github.com/langchain-ai/langgraph-supervisor-py/issues/255",
    ),
    "transfer_drops_sibling_result": Case(
        {
            "the refusal": "These tool calls have no result & call_1_1",
            "a tool and a transfer were asked for together": "reserve_kayak & to_campsite & Friday",
        },
        "to_campsite",
        ["boat-hirer", "reserve_kayak", "model", "tools", "boats", "campsite", "LangGraph"],
        "Pitch 9 is yours.",
        [Say(calls=[Call("reserve_kayak", {"day": "Friday"}), Call("to_campsite", {})]), _pitch],
        also_faulty=["camp-warden"],
        report="https://github.com/langchain-ai/langgraph/issues/5831",
    ),
    "last_command_update_only": Case(
        {
            "the call with no message": "KeyError & call_1_1",
            "its tool did answer": "Bella gave 23 litres",
            "the update has the last result": "take_readings & Tansy gave 27 litres",
        },
        "take_readings",
        ["herd-keeper", "plan_readings", "milk_yield", "LangGraph"],
        "['Bella gave 23 litres', 'Mabel gave 31 litres', 'Tansy gave 27 litres']",
        [Say(calls=[Call("milk_yield", {"cow": cow}) for cow in ("Bella", "Mabel", "Tansy")])],
        report="https://github.com/langchain-ai/langgraph/issues/2831",
    ),
    "round_guard_behind_return": Case(
        {
            "the limit": "GraphRecursionError",
            "the worker that is chosen each time": "next_worker:plotter",
            "the rounds went past their cap": " | ".join(f"max_rounds:3 & rounds:{n}" for n in range(4, 8)),
        },
        "choose_worker",
        ["plotter", "LangGraph"],
        "tides by month, as bars",
        ["plotter"] * 10,
        also_faulty=["study-lead"],
        report="https://github.com/zi-yue-1129/DATAGEN/issues/29",
    ),
    "pause_retried_as_tool_failure": Case(
        {
            "the run did not pause": "KeyError & __interrupt__",
            "the pause was taken for a failure": "Gave up after 3 tries & GraphInterrupt",
        },
        "tools & Gave up after 3 tries",
        ["fishery-hand", "drain_pond", "model", "LangGraph"],
        "May Heron Pool be drained?",
        [call("drain_pond", pond="Heron Pool"), "The sluice does not respond."],
        report="https://github.com/langchain-ai/langchain/pull/38722",
    ),
    "any_error_ends_research": Case(
        {
            "one lookup failed": "the archive closed the connection",
            "the other had a finding": "Lymington closed in 1865",
            "the writer was given none": "Findings:[]",
        },
        "supervise",
        ["research_topic", "salt-historian", "write_up", "LangGraph"],
        "The pans closed in 1865.",
        [by_request("1865", "The pans closed in 1865.", "Nothing is known of the salt trade.")],
        also_faulty=["research_topic & !failed"],
        report="https://github.com/langchain-ai/open_deep_research/pull/185",
    ),
    "binary_notice_in_grep_output": Case(
        {
            "a line could not be split": "ValueError & not enough values to unpack",
            "the line": "Binary file cache/tolls.pyc matches",
        },
        "sandbox_run",
        ["code-finder", "model", "tools", "LangGraph"],
        "In tolls.py, line 18.",
        [call("search_files", text="toll_for"), "In tolls.py, line 18."],
        also_faulty=["search_files"],
        report="https://github.com/langchain-ai/deepagents/issues/6124",
    ),
    "nameless_call_sent_back": Case(
        {
            "the refusal": "400 & Extra data",
            "the arguments that the model had written": "{kiln:east}{kiln:west}",
        },
        "kiln-minder & {kiln:east}{kiln:west}",
        ["model", "LangGraph"],
        None,
        [
            Say(calls=[Call("", '{"kiln": "east"}{"kiln": "west"}')]),
            by_request("}{", Fail(400, "Extra data: line 1 column 17 (char 16)"), "Both reached 1240 C."),
        ],
        report="https://github.com/bytedance/deer-flow/issues/4172",
    ),
    "converter_requires_every_parameter": Case(
        {
            "a parameter is demanded": "station & Field required",
            "the call that omits it": "find_item & kind:oboe",
            "the converted schema requires both": "find_item & required:[kind,station]",
        },
        "find_item",
        ["tools/list"],
        "one oboe at Aldgate",
        [call("find_item", kind="oboe")],
        also_faulty=["property-clerk"],
        report="https://github.com/SAP/cloud-sdk-python/pull/171",
    ),
    "retries_counted_per_call": Case(
        {
            "the run gave up": "All 2 retries are used up",
            "one reply asked thrice for an unknown tool": "elevator_state & lift:A & lift:B & lift:C",
        },
        "tower-porter",
        ["agent"],
        "All three run.",
        [
            Say(calls=[Call("elevator_state", {"lift": lift}) for lift in "ABC"]),
            Say(calls=[Call("lift_status", {"lift": lift}) for lift in "ABC"]),
            "All three run.",
        ],
        report="https://github.com/pydantic/pydantic-ai/pull/749",
    ),
    "instructions_between_call_and_result": Case(
        {
            "the refusal": "must be followed at once by their results",
            "its two system messages": "Answer as a cellarman & So far:the guest asked",
        },
        "cellar-helper & !failed",
        ["cellar-helper", "cask_level", "agent"],
        "It will do.",
        [call("cask_level", cask="stout"), "There are 38 pints.", _enough_stout],
        report="https://github.com/pydantic/pydantic-ai/issues/4827",
    ),
    "final_result_skips_sibling_tool": Case(
        {
            "the pupil is not registered": "KeyError & Imre",
            "the tool and the result came in one reply": "enrol_pupil & cello & final_result & enrolled:true",
        },
        "school-secretary",
        ["agent"],
        "Imre: cello on Tuesdays",
        [
            Say(
                calls=[
                    Call("enrol_pupil", {"pupil": "Imre", "course": "cello"}),
                    Call("final_result", {"pupil": "Imre", "enrolled": True}),
                ]
            )
        ],
        also_faulty=["agent"],
        report="https://github.com/pydantic/pydantic-ai/issues/2679",
    ),
    "output_list_as_json_text": Case(
        {
            "the run gave up": "Exceeded maximum output retries",
            "a list was wanted": "Input should be a valid array | Input should be a valid list",
            "what the model wrote": "response & bird:dunlin",
        },
        "bird-recorder & final_result & bird:dunlin",
        ["bird-recorder", "read_diary", "final_result", "agent"],
        "6",
        [call("read_diary", day="Monday"), *[call("final_result", response=_SIGHTINGS)] * 2],
        report="https://github.com/pydantic/pydantic-ai/pull/2836",
    ),
    "greeting_displaces_system_prompt": Case(
        {
            "the wrong answer": "Yes, we are open every day",
            "the request was a greeting and the question": "Welcome to the lido & Can I swim on Monday",
        },
        "lido-desk",
        ["agent"],
        "No, we are shut on Mondays.",
        [by_request("for cleaning", "No, we are shut on Mondays.", "Yes, we are open every day.")],
        report="https://github.com/pydantic/pydantic-ai/issues/1032",
    ),
    "delegate_tokens_break_parent_limit": Case(
        {
            "the limit": "UsageLimitExceeded & total_tokens_limit of 500",
            "the helper's reply took most of it": "riddle-writer & 412",
        },
        "riddle-writer",
        ["riddle-chooser", "draft_riddles", "riddler", "chooser"],
        "What has a bed but never sleeps?",
        [
            Say(calls=[Call("draft_riddles", {"count": 20})], tokens_in=40, tokens_out=9),
            Say("What has a bed but never sleeps? And nineteen more.", tokens_in=11, tokens_out=412),
            Say("What has a bed but never sleeps?", tokens_in=70, tokens_out=8),
        ],
        also_faulty=["chooser"],
        report="https://github.com/pydantic/pydantic-ai/issues/1308",
    ),
    "agent_tool_reads_messages_only": Case(
        {
            "the answer is no number": "ValueError & The pricer told me nothing",
            "the helper's tool had the price": "freight_price & 267",
        },
        "ask_pricer",
        ["freight-desk", "freight-pricer", "freight_price", "pricer", "desk"],
        "267.0",
        [
            call("ask_pricer", input="85 kg"),
            call("freight_price", kilograms=85),
            by_request('"267"', "267", "The pricer told me nothing."),
        ],
        report="https://github.com/openai/openai-agents-python/issues/2110",
    ),
    "stand_in_id_sent_after_handoff": Case(
        {
            "the refusal": "The id of input[1] has to start with msg",
            "the message with the stand-in id": "__fake_id__ & Our scout will know",
        },
        "news-scout",
        ["news-editor", "editor", "scout", "transfer_to_scout"],
        "It reopened on Sunday.",
        [
            Say("Our scout will know.", [Call("transfer_to_scout", {})]),
            by_request(
                "__fake_id__",
                Fail(400, "The id of input[1] has to start with msg, and __fake_id__ does not."),
                "It reopened on Sunday.",
            ),
        ],
        report="https://github.com/openai/openai-agents-python/issues/972",
    ),
    "earlier_agents_tool_after_handoff": Case(
        {
            "the new agent lacks the tool": "Tool find_member not found in agent courts",
            "the first agent had used it": "find_member & M-4471",
            "the run was handed over": "transfer_to_courts",
        },
        "court-booker",
        ["club-greeter", "find_member", "lobby", "courts", "transfer_to_courts"],
        None,
        [
            call("find_member", surname="Okoro"),
            call("transfer_to_courts"),
            call("find_member", surname="Lindqvist"),
        ],
        report="https://github.com/openai/openai-agents-python/issues/1671",
    ),
    "direct_result_cut_at_answer_label": Case(
        {
            "the tool gave a whole card": "Which river runs through Ljubljana & Answer:the Ljubljanica",
            "what the agent gave for the request": "A card on rivers & the Ljubljanica",
        },
        "Agent",
        ["gpt-4o-mini", "quiz_card"],
        "Question: Which river runs through Ljubljana?\nAnswer: the Ljubljanica",
        ['Thought: I need a card.\nAction: quiz_card\nAction Input: {"subject": "rivers"}'],
        report="https://github.com/run-llama/llama_index/pull/23147",
    ),
    "field_object_for_omitted_argument": Case(
        {
            "the text is too long": "letters do not fit on a plaque of 40",
            "it holds a field's description": "Nora Quill & annotation= & required=false",
            "the model gave the name alone": "compose_plaque & {name:Nora Quill}",
        },
        "compose_plaque",
        ["gpt-4o-mini", "Agent"],
        "Nora Quill",
        [call("compose_plaque", name="Nora Quill")],
        report="https://github.com/run-llama/llama_index/issues/17655",
    ),
    "model_arguments_left_as_dicts": Case(
        {
            "the limit": "Max iterations of 4",
            "the tool's error": "dict object has no attribute metres",
            "the arguments were sound": "wood:larch & metres:2.4",
        },
        "total_length",
        ["gpt-4o-mini", "Agent"],
        "4.2 metres.",
        [
            call("total_length", planks=_PLANKS),
            *[by_request("no attribute", call("total_length", planks=_PLANKS), "4.2 metres.")] * 5,
        ],
        report="https://github.com/run-llama/llama_index/issues/17427",
    ),
    "sign_off_in_place_of_instructions": Case(
        {
            "the tool found the steps": "empty the sump filter",
            "the reply has none of them": "I trust those steps did the trick",
        },
        "gpt-4o-mini & I trust those steps",
        ["gpt-4o-mini", "search_manual", "Agent"],
        None,
        [
            "Good morning, Ines.",
            call("search_manual", query="fault F8"),
            "I trust those steps did the trick. Anything else?",
        ],
        report="https://github.com/run-llama/llama_index/issues/8557",
    ),
    "schema_cached_under_old_field_name": Case(
        {
            "the argument is missing": "port & Field required",
            "the tool was offered with no parameters": "high_tide & parameters:{}",
        },
        "harbour-pilot",
        ["high_tide", "tools/list"],
        "Oban: 14:52",
        [by_request('"port"', call("high_tide", port="Oban"), call("high_tide"))],
        report="https://github.com/NousResearch/hermes-agent/issues/94970",
    ),
    "read_guard_refuses_with_clause": Case(
        {
            "the refusal": "this connection may only read",
            "the query only reads": "WITH totals AS & SELECT max(kg) FROM totals",
        },
        "read_orchard",
        ["orchard-analyst"],
        "75",
        ["WITH totals AS (SELECT sum(kg) AS kg FROM crops GROUP BY tree) SELECT max(kg) FROM totals"],
        report="https://github.com/dynamike/snowflake-mcp-server/pull/2",
    ),
}
