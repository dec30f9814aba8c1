"""Reported bugs in agents that are built on a framework."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, unanswered_calls
from tests.model_server import Call, Fail, Say, call


def _pilot(request):
    """Reads the next page, while the request is small enough."""
    if len(request.body) > 40_000:
        return Fail(400, "The input is larger than the context window of this model.")
    pages = sum(item.get("type") == "function_call_output" for item in request.json["input"])
    return call("read_screen", page=pages + 1)


def _scorer(request):
    if unanswered := unanswered_calls(request):
        return Fail(400, f"No tool message answers these tool calls: {', '.join(sorted(unanswered))}")
    return "Round noted."


def _exam_list(request):
    """Names the pupils that the tool's result has in full."""
    cell = request.json["messages"][-1]["content"].strip("[](),'")
    return ", ".join(name for name in cell.split(", ") if not name.endswith("...")).removesuffix(",")


def _crash_expert(request):
    if all(message["role"] in ("system", "developer") for message in request.json["messages"]):
        return Fail(400, "The conversation has no message besides the system prompt.")
    return "The kiln overheated."


_SUB_QUESTIONS = [
    {"sub_question": "What did the dairy sell?", "tool_name": "dairy"},
    {"sub_question": "What did the orchard sell?", "tool_name": "uber_10k"},
]
_IMAGINED = (
    "Thought: I should use the tool.\nAction: plot_area\n"
    'Action Input: {"width": 347, "length": 1289}\nObservation: 451893\n'
    "Thought: That settles it.\nAnswer: 451893 square metres"
)

CASES: dict[str, Case] = {
    "unparsed_booking_call": Case(
        {
            "nothing was booked": "KeyError & dictionary is empty",
            "the call whose arguments are not JSON": "book_room & room:Juniper & title:The Atlas review",
        },
        "room-booker & book_room & Juniper",
        ["room-booker", "free_rooms", "model", "tools"],
        None,
        [
            call("free_rooms", day="Friday"),
            Say(calls=[Call("book_room", '{"room": "Juniper", "title": "The "Atlas" review"}')]),
            call("book_room", room="Juniper", title="The Atlas review"),
            "Juniper is booked.",
        ],
        report="https://github.com/langchain-ai/langchain/issues/33504",
    ),
    "sample_row_answer": Case(
        {
            "the query for that ticket": "select_rows & R-770",
            "the model named someone all the same": "is with Ottilie",
            "the name is from a sample row": "R-101 & Ottilie",
        },
        "repairs-clerk & is with Ottilie",
        ["repairs-clerk", "describe_table", "select_rows", "model", "tools", "LangGraph"],
        None,
        [
            call("describe_table"),
            call("select_rows", sql="SELECT fitter FROM repairs WHERE ticket = 'R-770'"),
            "Ticket R-770 is with Ottilie.",
        ],
        also_faulty=["select_rows"],
        report="https://github.com/langchain-ai/langchain/issues/11922",
    ),
    "braces_in_past_reply": Case(
        {
            "a variable is missing": "KeyError & missing variables & keepalive",
            "an earlier reply has it in braces": "Put this in the settings & keepalive:75",
        },
        "proxy-guide & keepalive",
        ["proxy-guide", "RunnableSequence"],
        "No, it reloads.",
        ["It uses 8443.", 'Put this in the settings: {"keepalive": 75}', "No, it reloads."],
        report="https://github.com/RedHatInsights/tangerine-backend/issues/166",
    ),
    "shortened_sql_cell": Case(
        {
            "the pupil who has no desk": "KeyError & Farah Zand",
            "the tool cut the list": "Dagny Holt, Emeka...",
        },
        "query_school",
        ["exam-office", "model", "tools", "LangGraph"],
        "6",
        [call("query_school", sql="SELECT group_concat(pupil, ', ') FROM entries"), _exam_list],
        report="https://github.com/langchain-ai/langchain/issues/6861",
    ),
    "repair_prompt_variable": Case(
        {
            "the variable that the repair lacks": "KeyError & missing variables & draft",
            "the reply that needed repair": "Furmint & twenty nineteen",
        },
        "RunnableSequence",
        [],
        "2019",
        ['{"grape": "Furmint", "vintage": "twenty nineteen"}', '{"grape": "Furmint", "vintage": 2019}'],
        also_faulty=["label-reader"],
        report="https://github.com/langchain-ai/langchain/issues/23856",
    ),
    "echoed_attempt_count": Case(
        {
            "six attempts were counted": "no slogan fits after 6 attempts",
            "the subgraph hands back the count": "review & attempts:3 | review & attempts:1",
        },
        "review",
        ["copywriter", "write_slogan", "measure"],
        "Rise with us",
        ["Warm loaves from dawn until the last tram", "Warm loaves all day long", "Rise with us"],
        report="https://github.com/langchain-ai/langgraph/issues/6290",
    ),
    "nested_dialog_stack": Case(
        {"a list was used as a key": "TypeError & unhashable", "the stack is nested": "[[], luggage]"},
        "intake",
        ["desk-picker", "pick_desk", "LangGraph"],
        "queue 4",
        ["luggage"],
        report="https://github.com/langchain-ai/langgraph/issues/3587",
    ),
    "end_not_in_path_map": Case(
        {
            "the path that is missing": "KeyError & __end__",
            "the mail was sorted as spam": "kind:spam | yacht & content:spam | mail-sorter & yacht & spam",
        },
        "sort_mail & yacht",
        ["mail-sorter & spam", "LangGraph & yacht"],
        "['ticket', None]",
        ["question", "spam"],
        report="https://github.com/langchain-ai/langgraph/issues/6770",
    ),
    "second_resume_ignored": Case(
        {"the second answer was to reject": "resume & reject", "the claim is paid": "pay 1840"},
        "LangGraph & resume:reject",
        ["loss-adjuster", "assess", "sign_off", "LangGraph"],
        "pay nothing",
        ["1840"],
        also_faulty=["sign_off & pay 1840"],
        report="https://github.com/langchain-ai/langgraph/issues/6663",
    ),
    "one_of_three_tools_fails": Case(
        {
            "the service's refusal": "ToolException & prototypes keep no output history",
            "the call that it refused": "output_history & WT-31",
        },
        "output_history",
        ["fleet-analyst", "think"],
        "WT-31 is a prototype at Skarv Bank.",
        [
            Say(
                calls=[
                    Call(name, {"turbine": "WT-31"})
                    for name in ("turbine_details", "last_service", "output_history")
                ]
            ),
            "WT-31 is a prototype at Skarv Bank.",
        ],
        also_faulty=["tools"],
        report="https://github.com/datarobot-oss/datarobot-genai/pull/325",
    ),
    "silence_after_grading": Case(
        {
            "the agent gave up": "Exceeded maximum output retries",
            "the comment came with the call": "A clear claim & store_grade",
        },
        "essay-marker & !empty",
        ["essay-marker", "store_grade"],
        None,
        [Say("A clear claim, but it needs an example.", [Call("store_grade", {"grade": 6})]), *[Say()] * 4],
        report="https://github.com/pydantic/pydantic-ai/issues/1380",
    ),
    "class_in_tool_result": Case(
        {
            "a class cannot be sent": "Unable to serialize unknown type",
            "the tool that gave it": "column_types & depth & float | column_types & depth:<type>",
        },
        "column_types",
        ["table-guide", "count_rows"],
        "Two berths, each with a depth.",
        [
            call("count_rows", table="berths"),
            call("column_types", table="berths"),
            "Two berths, each with a depth.",
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/7335",
    ),
    "forecast_without_wind": Case(
        {
            "the limit": "UsageLimitExceeded",
            "what the repeated call gives": "station_forecast & sky:drizzle & celsius:9",
            "the field that the output needs": "wind_knots",
        },
        "station_forecast",
        ["sailing-planner", "find_harbour"],
        None,
        [call("find_harbour", name="Lerwick"), *[call("station_forecast", station="STN-44")] * 10],
        also_faulty=["sailing-planner & station_forecast & STN-44"],
        report="https://github.com/pydantic/pydantic-ai/issues/267",
    ),
    "guessed_mini_model": Case(
        {"the provider has no such model": "404 & No model has that name", "the name": "scribe-5.1-mini"},
        "scribe-5.1-mini",
        ["scribe-5.1", "agent"],
        None,
        ["The roof is to be mended, by six votes to one.", Fail(404, "No model has that name.")],
        report="https://github.com/pydantic/pydantic-ai/issues/3969",
    ),
    "history_lent_mid_call": Case(
        {
            "the refusal": "No tool message answers these tool calls",
            "the open call is that of the tool which asks": "write_up & call_2_1",
        },
        "write_up",
        ["dealer", "draw_card"],
        "You lose.",
        [call("draw_card"), call("write_up", note="Bet on red, drew a club."), _scorer, "You lose."],
        also_faulty=["scorer"],
        report="https://github.com/pydantic/pydantic-ai/issues/401",
    ),
    "session_without_calls": Case(
        {"the first locker": "reserve_locker & L-412", "a second was reserved": "reserve_locker & L-413"},
        "locker-desk & Ghent Central",
        ["locker-desk", "lockers"],
        "It is L-412.",
        [
            call("reserve_locker", station="Ghent"),
            "Your locker is reserved.",
            by_request("L-412", "It is L-412.", call("reserve_locker", station="Ghent Central")),
            "It is L-413.",
        ],
        also_faulty=["reserve_locker & L-413"],
        report="https://github.com/openai/openai-agents-python/issues/2426",
    ),
    "stopped_tool_as_text": Case(
        {
            "the output is a text": "AttributeError & str & euros",
            "it is the tool's quote": "freight_quote & Nordfracht & 259.5",
        },
        "freight",
        ["freight-desk", "freight_quote"],
        "259.5",
        [call("freight_quote", pallets=3)],
        report="https://github.com/openai/openai-agents-python/pull/2354",
    ),
    "search_beats_guardrail": Case(
        {
            "the check": "a refused request was searched for",
            "the search that ran": "search_files & Teodor pay",
            "the guardrail's verdict": "blocked:true & staff privacy",
        },
        "search_files",
        ["file-finder", "screen_request", "files"],
        "refused",
        [call("search_files", query="Teodor pay"), "It is in the payroll file."],
        report="https://github.com/openai/openai-agents-python/issues/889",
    ),
    "piled_up_screens": Case(
        {
            "the refusal": "larger than the context window",
            "the screens that fill it": "read_screen & oak chair, no bids",
        },
        "screen-pilot & !failed",
        ["screen-pilot", "read_screen"],
        None,
        [_pilot] * 12,
        also_faulty=["read_screen"],
        report="https://github.com/openai/openai-agents-python/issues/111",
    ),
    "streamed_call_announced_early": Case(
        {
            "an empty text was parsed": "JSONDecodeError & char 0",
            "the call did have arguments": "tide_at & beach:Rhossili",
        },
        None,
        ["tide-guide & Rhossili & hour:15"],
        "tide_at Rhossili",
        [call("tide_at", beach="Rhossili", hour=15), "It is going out."],
        report="https://github.com/openai/openai-agents-python/issues/1629",
    ),
    "example_engine_name": Case(
        {
            "the source that does not exist": "KeyError & uber_10k",
            "the model named it": "What did the orchard sell & uber_10k",
        },
        "gpt-4o-mini & What did the orchard sell",
        [],
        None,
        [f"```json\n{json.dumps({'items': _SUB_QUESTIONS})}\n```"],
        report="https://github.com/run-llama/llama_index/issues/8130",
    ),
    "question_over_memory_limit": Case(
        {
            "the refusal": "no message besides the system prompt",
            "the long report that was lost": "crash_report & kiln.c | What went wrong here & kiln.c",
            "the memory's limit": "token_limit:1000 | token_limit=1000",
        },
        "gpt-4o-mini & !failed",
        ["Agent"],
        "The kiln overheated.",
        [_crash_expert] * 4,
        also_faulty=["crash_report"],
        report="https://github.com/run-llama/llama_index/issues/19487",
    ),
    "order_left_in_initial_state": Case(
        {
            "the charge is too high": "55 is more than the voucher",
            "the order has the earlier diner's dish": "[lobster, soup]",
        },
        "add_dish & lobster",
        ["gpt-4o-mini & add_dish", "add_dish", "charge_voucher & Pavel"],
        "Ines 48\nPavel 7",
        [call("add_dish", dish="lobster"), "Coming up.", call("add_dish", dish="soup"), "Right away."],
        also_faulty=["add_dish & soup"],
        report="https://github.com/run-llama/llama_index/issues/21774",
    ),
    "first_iteration_limit_kept": Case(
        {
            "the first run's limit was applied": "Max iterations of 3 reached",
            "this run asked for more": "max_iterations:25 | max_iterations=25",
        },
        None,
        ["gpt-4o-mini", "count_shelf", "Agent"],
        "74 jars.",
        ["I am.", *[call("count_shelf", shelf=shelf) for shelf in "ABCD"], "74 jars."],
        report="https://github.com/run-llama/llama_index/issues/23051",
    ),
    "imagined_observation": Case(
        {
            "the model wrote the tool's result itself": "Action: plot_area & Observation: 451893",
            "that is its answer": "451893 square metres",
        },
        "gpt-4o-mini",
        ["Agent"],
        None,
        [_IMAGINED],
        report="https://github.com/run-llama/llama_index/issues/11518",
    ),
}
