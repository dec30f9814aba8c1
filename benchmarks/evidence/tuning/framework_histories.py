"""Reported bugs under frameworks, many of them in a conversation's history."""

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call


def _apiarist(request):
    """Reads the file that the last result names."""
    return call("read_lines", path=request.json["messages"][-1]["content"].split()[-1])


def _texts_only(request):
    for place, message in enumerate(request.json["messages"]):
        if message["role"] == "tool" and not isinstance(message["content"], str):
            return Fail(400, f"messages[{place}].content is a sequence, and must be a string")
    return "Only the Kestrel."


def _librarian(request):
    messages = request.json["messages"]
    if not any(message.get("tool_calls") for message in messages):
        return Fail(400, "A tool message must follow a message that has tool calls.")
    return "Yes, for three weeks."


def _caretaker(request):
    if not any(message["role"] == "tool" for message in request.json["messages"]):
        return Fail(400, "The tool call call_1_1 has no tool message after it.")
    return call("notify_tenant", flat="6B", text="No water at noon.")


def _house_gateway(request):
    if request.json.get("model") != "house-model":
        return Fail(404, "This gateway does not serve that model.")
    return "3260"


def _club_porter(request):
    """The conversation holds every item that the model has made."""
    if again := [item["id"] for item in request.json["input"] if item.get("id")]:
        return Fail(400, f"Duplicate item: the conversation already has {again[0]}.")
    return "Courts 2 and 5 are."


_ARCHIVE_WORDS = ["tithe barn", "barn roof", "glebe accounts", "carpenter wages", "oak beams"]
_CHATTY_QUERY = "Gladly! This finds it:\nSELECT name FROM lighthouses ORDER BY metres DESC LIMIT 1"

CASES: dict[str, Case] = {
    "previous_turn_parcel_label": Case(
        {
            "the second label did not validate": "Cadiz & kilos:a dozen",
            "the first turn's label stood for it": "Cadiz & town:Tromso & kilos:4 | Cadiz & town=Tromso",
        },
        "stop_if_answered.before_model & jump_to:end",
        ["label-printer", "Label", "model", "LangGraph"],
        "Cadiz 12",
        [
            call("Label", town="Tromso", kilos=4),
            call("Label", town="Cadiz", kilos="a dozen"),
            call("Label", town="Cadiz", kilos=12),
        ],
        also_faulty=["label-printer & kilos:a dozen"],
        report="https://github.com/langchain-ai/langchain/issues/36957",
    ),
    "spilled_result_spills_again": Case(
        {
            "the limit": "GraphRecursionError | Recursion limit of 16",
            "what is read back is moved to a file again": "Too long to show & /spill/part2"
            " | Too long to show & /spill/part7 | Too long to show & /spill/part8",
            "reading a file gives the whole export": "read_lines & hive:HV-0",
        },
        "read_lines",
        ["apiarist", "export_hives", "model", "tools", "LangGraph"],
        None,
        [call("export_hives"), *[_apiarist] * 12],
        also_faulty=["tools & read_lines"],
        report="https://github.com/langchain-ai/deepagentsjs/issues/82",
    ),
    "no_recalls_as_no_blocks": Case(
        {
            "the refusal": "is a sequence, and must be a string",
            "the tool gave an empty list": "open_recalls & Plover & []",
        },
        "open_recalls & Plover",
        ["garage-clerk", "open_recalls", "model", "tools", "LangGraph"],
        "Only the Kestrel.",
        [call("open_recalls", van="Kestrel"), call("open_recalls", van="Plover"), _texts_only],
        report="https://github.com/langchain-ai/langchain/issues/33758",
    ),
    "site_search_without_pages": Case(
        {
            "the section that is missing": "KeyError & sitePages",
            "the answer that lacks it": "asked:asbestos & took_ms:31",
        },
        "site_index & asbestos",
        ["council-helper & asbestos", "model & terms:asbestos", "tools & !failed", "LangGraph"],
        None,
        [
            call("search_council", terms="glass"),
            call("search_council", terms="asbestos"),
            "Glass goes to Mill Lane. The site says nothing of asbestos.",
        ],
        also_faulty=["search_council & terms:asbestos"],
        report="https://github.com/langchain-ai/langchain/issues/15384",
    ),
    "history_dumped_as_base_messages": Case(
        {
            "the refusal": "must follow a message that has tool calls",
            "the first turn did make a call": "due_date & title:Salt Roads",
            "the loaded chat has only its result": "load_chat & due on 9 May",
        },
        "save_chat",
        ["librarian", "due_date", "model", "tools", "LangGraph"],
        "Yes, for three weeks.",
        [call("due_date", title="Salt Roads"), "On 9 May.", _librarian],
        also_faulty=["load_chat"],
        report="https://github.com/langchain-ai/langchain/pull/34958",
    ),
    "rebate_not_in_state_schema": Case(
        {"a node returned the rebate": "rebate:85", "the whole fee is due": "due:640 | due 640"},
        "read_note",
        ["note-reader", "make_bill", "LangGraph"],
        "due 555",
        ["85"],
        report="https://github.com/langchain-ai/langgraph/issues/8320",
    ),
    "whole_log_returned_to_reducer": Case(
        {
            "the log is too long": "a job card holds 10 lines",
            "its lines repeat": "job opened, worn seal, job opened, worn seal",
        },
        "diagnose",
        ["pump-fitter", "LangGraph", "post_log"],
        "4",
        ["worn seal"],
        also_faulty=["order_part", "book_visit"],
        report="https://github.com/PxA-Labs/AutoMaintainer/pull/49",
    ),
    "snake_case_for_camel_parameter": Case(
        {
            "the limit": "GraphRecursionError | Recursion limit of 12",
            "the name that the tool wants": "routePrefix must be given",
            "the name that the model sends": "route_prefix:N",
        },
        "bus-guide & route_prefix",
        ["list_routes", "plan", "tools", "LangGraph"],
        None,
        [
            call("list_routes", route_prefix="N"),
            *[Say("I will correct that name.", [Call("list_routes", {"route_prefix": "N"})])] * 8,
        ],
        report="https://github.com/langchain-ai/langgraph/issues/5099",
    ),
    "interrupt_loop_replays_codes": Case(
        {
            "the voucher is locked": "locked after 3 wrong codes",
            "the code that was checked then is the first one again": "FERN-85 & locked after 3 wrong codes",
            "the last answer was right": "resume & FERN-58",
        },
        "ask_for_code & !failed",
        ["ask_for_code", "check_voucher", "LangGraph"],
        "FERN-58",
        also_faulty=["check_voucher & FERN-85"],
        report="https://github.com/langchain-ai/langgraph/issues/7780",
    ),
    "reducer_extends_in_place": Case(
        {
            "the seat is held twice": "seat R14 is held already",
            "the node gave it once": "choose_seat & seats:[R14]",
            "the state has it twice": "[R14, R14]",
        },
        "LangGraph",
        ["usher", "choose_seat", "hold_seat"],
        "['R14']",
        ["R14"],
        report="https://github.com/langchain-ai/langgraph/issues/2550",
    ),
    "unlisted_union_kind": Case(
        {"the kind that is unknown": "KeyError & Repair", "the model's reply": "kind:Repair & part:heel"},
        "returns-desk & kind:Repair",
        ["agent & !failed"],
        None,
        [
            '{"kind": "Exchange", "fields": {"size": "43"}}',
            '{"kind": "Repair", "fields": {"part": "heel"}}',
            '{"kind": "Refund", "fields": {"euros": 90}}',
        ],
        also_faulty=["from_text & !failed"],
        report="https://github.com/pydantic/pydantic-ai/issues/5844",
    ),
    "spare_model_unused_on_blank": Case(
        {
            "the agent gave up": "Exceeded maximum output retries",
            "the first model was still the one asked after the tool": "garden-small & 20 April",
        },
        "garden-small & !empty",
        ["garden-small", "last_frost", "agent"],
        None,
        [call("last_frost", valley="Eskdale"), Say(), Say(), call("final_result", month="May")],
        report="https://github.com/pydantic/pydantic-ai/issues/2837",
    ),
    "wire_dicts_filtered_from_history": Case(
        {
            "the agent had been told": "My boat lies at pontoon Q17",
            "it says that it was not": "You have not told me where it lies",
        },
        "marina-aide & You have not told me",
        ["agent"],
        "At pontoon Q17.",
        ["Noted.", by_request("Q17", "At pontoon Q17.", "You have not told me where it lies.")],
        report="https://github.com/alchemiststudiosDOTai/tunacode/issues/336",
    ),
    "unknown_member_ends_run": Case(
        {
            "the tool's error": "ValueError & the register has no member 2077",
            "the user asked for that number": "Who are members 2041 and 2077",
        },
        "member_name & 2077",
        ["choir-secretary & number:2077", "agent"],
        None,
        [
            call("member_name", number=2041),
            call("member_name", number=2077),
            "2041 is Ysolde Marr, and nobody has 2077.",
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/167",
    ),
    "unknown_tool_retry_as_user": Case(
        {
            "the refusal": "has no tool message after it",
            "the open call is to a tool that does not exist": "Unknown tool name & send_sms",
        },
        "caretaker & send_sms",
        ["caretaker", "agent"],
        None,
        [call("send_sms", flat="6B", text="No water at noon."), _caretaker, "The tenant has been told."],
        also_faulty=["caretaker & !failed"],
        report="https://github.com/pydantic/pydantic-ai/pull/1255",
    ),
    "plain_dict_taken_for_image": Case(
        {
            "the refusal": "needs either an image_url or a file_id",
            "the tool gave a plain record": "cheese:Tomme & wheels:37",
            "it was sent as an image": "input_image",
        },
        "cellar_stock",
        ["cheesemonger", "cellar"],
        "37 wheels.",
        [
            call("cellar_stock", cheese="Tomme"),
            by_request(
                "input_image",
                Fail(400, "input[2].output[0] needs either an image_url or a file_id."),
                "37 wheels.",
            ),
        ],
        also_faulty=["cheesemonger & !failed"],
        report="https://github.com/openai/openai-agents-python/pull/1965",
    ),
    "last_turn_warning_ignored": Case(
        {
            "the limit": "Max turns (5) exceeded",
            "the model was told to stop": "No searches remain",
            "it searched again": "search_archive & oak beams",
        },
        "parish-scholar & words:oak beams",
        ["parish-scholar", "search_archive", "historian"],
        None,
        [call("search_archive", words=words) for words in _ARCHIVE_WORDS],
        report="https://github.com/openai/openai-agents-python/issues/844",
    ),
    "critic_ignores_output_schema": Case(
        {
            "the output did not parse": "ModelBehaviorError & Invalid JSON",
            "the reply is prose": "A warm toast & shorten it",
        },
        "free-critic",
        ["toast-writer", "writer", "critic"],
        None,
        ["To forty years of safe crossings!", "A warm toast. Say the word and I will shorten it."],
        report="https://github.com/openai/openai-agents-python/issues/349",
    ),
    "run_model_not_passed_to_helper": Case(
        {
            "the answer is no number": "ValueError & the surveyor is not answering",
            "the helper's model was refused": "This gateway does not serve that model",
        },
        "summit_height",
        ["house-model", "guide"],
        "3260",
        [
            call("summit_height", summit="Grauhorn"),
            _house_gateway,
            by_request("3260", "3260", "Sorry, the surveyor is not answering."),
        ],
        also_faulty=["surveyor", "stock-model"],
        report="https://github.com/openai/openai-agents-python/issues/1194",
    ),
    "conversation_items_sent_again": Case(
        {
            "the refusal": "Duplicate item & the conversation already has",
            "the provider keeps the conversation": "conv_88",
            "the item is the model's own call": "free_courts & hour:7",
        },
        "club-porter & !failed",
        ["club-porter", "free_courts", "club"],
        "Courts 2 and 5 are.",
        [call("free_courts", hour=7), _club_porter],
        report="https://github.com/openai/openai-agents-js/issues/425",
    ),
    "whole_row_as_metadata": Case(
        {
            "the metadata does not fit": "Metadata length & longer than chunk size (256)",
            "the row that is long": "Old Maltings & Room 1 has a stove",
        },
        "read_listing & Old Maltings",
        ["read_listing"],
        "3 houses indexed",
        report="https://github.com/run-llama/llama_index/issues/12200",
    ),
    "greeting_run_as_sql": Case(
        {
            "the database's complaint": "near Gladly & syntax error",
            "the query comes after a greeting": "Gladly! This finds it & SELECT name FROM lighthouses",
        },
        "gpt-4o-mini & Gladly",
        ["NLSQLRetriever"],
        "[('Longstack',)]",
        [_CHATTY_QUERY],
        report="https://github.com/run-llama/llama_index/issues/7278",
    ),
    "unparsed_react_step_as_answer": Case(
        {
            "the answer is no number": "ValueError & invalid literal for int",
            "it is a step with no action input": "Action: sacks_in for the south barn",
        },
        "gpt-4o-mini & sacks_in for the south barn",
        ["gpt-4o-mini", "sacks_in", "Agent"],
        "216",
        [
            'Thought: North first.\nAction: sacks_in\nAction Input: {"barn": "north"}',
            "Thought: One more.\nAction: sacks_in for the south barn",
            'Thought: Again.\nAction: sacks_in\nAction Input: {"barn": "south"}',
            "Thought: I can add them.\nAnswer: 216",
        ],
        report="https://github.com/run-llama/llama_index/issues/19392",
    ),
    "handoff_description_too_long": Case(
        {
            "a description is too long": "description exceeds maximum length of 1024",
            "it lists the other agents' duties": "handing off & Answers every question about roofing",
        },
        None,
        ["AgentWorkflow", "desk"],
        None,
        ["About 90 euros."],
        report="https://github.com/run-llama/llama_index/issues/18530",
    ),
    "handoff_notice_as_answer": Case(
        {
            "the handoff's notice": "meters is now handling the request",
            "the answer repeats it": "The meters agent is now looking after your question",
        },
        "gpt-4o-mini & now looking after your question",
        ["gpt-4o-mini", "handoff", "front", "meters", "AgentWorkflow"],
        None,
        [
            "Thought: This is about a meter.\nAction: handoff\n"
            'Action Input: {"to_agent": "meters", "reason": "a reading is wanted"}',
            "The meters agent is now looking after your question.",
        ],
        report="https://github.com/run-llama/llama_index/issues/19906",
    ),
}
