"""Reported bugs under frameworks, many of them in what one turn or agent leaves for the next."""

import json
from itertools import pairwise

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call


def _valuation(request):
    messages = request.json["messages"]
    asked = {each["id"] for message in messages for each in message.get("tool_calls", [])}
    if any(message["role"] == "tool" and message["tool_call_id"] not in asked for message in messages):
        return Fail(400, "A tool result has no matching call in the message before it.")
    return "About 420 pounds."


def _grading(ending):
    notice = (
        "This grading was produced by software and has not been seen by a surveyor; "
        f"have the tree inspected on site before any pruning or felling is {ending}"
    )
    return json.dumps({"risk": "high", "confidence": 0.8, "notice": notice})


def _milder_blend(request):
    roles = [message["role"] for message in request.json["messages"]]
    if ("tool", "user") in pairwise(roles):
        return Fail(400, "A user message may not come straight after a tool message.")
    return call("final_result", name="Soft Ember", leaves=["keemun"], minutes=3)


def _traced_parcel(request):
    if any(item.get("role") == "user" and "former role" in str(item) for item in request.json["input"]):
        return Fail(400, "The prompt was filtered: a jailbreak attempt was detected.")
    return "It is at the Derby depot."


def _supper_summary(request):
    is_answered = any(item.get("type") == "function_call_output" for item in request.json["input"])
    if request.json.get("previous_response_id") and not is_answered:
        return Fail(400, "The function call call_1_1 has no output.")
    return "Allow 2,960 pounds for supper."


_LABEL_ROUND = [
    by_request("Revise this label", "Walnut pesto. Contains nuts.", "Walnut pesto, made by hand."),
    by_request("Contains nuts", "Approved.", "Rejected: the allergen warning is missing."),
]
_WRAPPED_CLUE = call("final_result", _={"wordplay": "anagram of crate", "clue": "Broken crate leaves a sign"})

CASES: dict[str, Case] = {
    "revision_count_set_in_place": Case(
        {
            "the limit": "GraphRecursionError",
            "the count stays at zero after a rejection": "revision:0 & the allergen warning is missing",
            "the writer is given the first prompt each time": "Write a label for our walnut pesto",
        },
        "review_label",
        ["write_label", "label-writer", "label-reviewer", "LangGraph"],
        "Walnut pesto. Contains nuts.",
        _LABEL_ROUND * 7,
        report="https://github.com/PxA-Labs/AutoMaintainer/issues/111",
    ),
    "inner_reply_spoken_to_caller": Case(
        {
            "the private note was spoken": "speak & the caller may panic",
            "the node had returned another line": "An engineer is on the way",
        },
        None,
        ["lift-triage", "triage_call", "LangGraph", "speak"],
        "An engineer is on the way.",
        ["This is urgent, and the caller may panic."],
        report="https://github.com/livekit/agents/issues/3164",
    ),
    "assignment_receipt_without_its_call": Case(
        {
            "the refusal": "A tool result has no matching call",
            "the result that was passed up alone": "Assigned: value a Lenzkirch clock",
        },
        "assign_to_valuer",
        ["auction-reception", "model", "tools", "reception", "valuer", "LangGraph"],
        "About 420 pounds.",
        [call("assign_to_valuer", task="value a Lenzkirch clock"), _valuation],
        also_faulty=["clock-valuer"],
        report="https://github.com/langchain-ai/langgraph/issues/5582",
    ),
    "remote_tool_invoked_without_await": Case(
        {
            "the tool is async only": "NotImplementedError & does not support sync invocation",
            "which tool was called": "melting_point & Sn63Pb37",
        },
        "use_tools",
        ["metallurgist", "consult", "LangGraph"],
        "Sn63Pb37 melts at 183 C",
        [call("melting_point", alloy="Sn63Pb37")],
        also_faulty=["melting_point"],
        report="https://github.com/lanl/ursa/pull/157",
    ),
    "emitted_stops_wiped_by_snapshot": Case(
        {
            "the stops were found": "find_sights & Tanners Bridge",
            "the last state has the blurb and no stops": "stops:[] & An hour of markets and water",
        },
        "plan_walk",
        ["find_sights", "walk-guide", "LangGraph"],
        "3 stops on the map. An hour of markets and water.",
        ["An hour of markets and water."],
        report="https://github.com/CopilotKit/CopilotKit/issues/2179",
    ),
    "step_form_lacks_progress_line": Case(
        {
            "the parser gave up": "ValueError & unreadable step",
            "the reply skips a line": "Goal: report the mistake Input: The list opens as ul",
        },
        "page-checker & report the mistake",
        ["page-checker", "read_page", "RunnableSequence"],
        "The list opens as ul and closes as ol.",
        [
            "Tool: read_page\nGoal: see the markup\nDone so far: nothing\nInput: menu.html",
            "Tool: finish\nGoal: report the mistake\nInput: The list opens as ul and closes as ol.",
        ],
        report="https://github.com/corca-ai/EVAL/issues/39",
    ),
    "retriever_tool_joins_blank_pages": Case(
        {
            "the text was retrieved, but as metadata": "body:Hives are opened only above 14 degrees",
            "the model found nothing in the result": "The leaflets do not say",
        },
        "Leaflets",
        ["bee-adviser", "model", "tools", "LangGraph"],
        "Above 14 degrees.",
        [
            call("search_leaflets", query="hive"),
            by_request("14 degrees", "Above 14 degrees.", "The leaflets do not say."),
        ],
        also_faulty=["search_leaflets"],
        report="https://github.com/FlowiseAI/Flowise/issues/2308",
    ),
    "model_choice_resets_knowledge_source": Case(
        {
            "a source had been chosen": "source:marina-rules",
            "choosing the model dropped it": "model:harbour-large & source:None",
            "the answer had no context": "It depends on the marina",
        },
        "pick_model",
        ["pick_source", "harbour-large", "RunnableSequence"],
        "For 72 hours.",
        [by_request("72 hours", "For 72 hours.", "It depends on the marina.")],
        report="https://github.com/aws-samples/aws-genai-llm-chatbot/issues/35",
    ),
    "notice_must_be_copied_exactly": Case(
        {
            "the agent gave up": "Exceeded maximum output retries",
            "the notice that is demanded": "felling is authorised",
            "the model's spelling": "felling is authorized",
        },
        "tree-grader & felling is authorized",
        ["tree-grader", "survey_notes", "grader"],
        "high",
        [call("survey_notes", tag="T-318"), _grading("authorized."), _grading("authorized")],
        report="https://github.com/RedHatProductSecurity/aegis-ai/pull/637",
    ),
    "output_fields_under_underscore": Case(
        {
            "the fields are said to be missing": "wordplay & Field required",
            "they were sent under another key": "_:{wordplay:anagram of crate",
        },
        "clue-setter & anagram of crate",
        ["setter", "final_result"],
        None,
        [call("final_result", wordplay="anagram of melon", clue="Mixed melon is sour"), *[_WRAPPED_CLUE] * 2],
        report="https://github.com/pydantic/pydantic-ai/issues/81",
    ),
    "question_follows_output_receipt": Case(
        {
            "the refusal": "A user message may not come straight after a tool message",
            "the tool message that ends the history": "Final result processed",
            "the question after it": "The same, but milder",
        },
        "tea-blender & !failed",
        ["tea-blender", "final_result", "blender"],
        "Soft Ember",
        [call("final_result", name="Bonfire Morning", leaves=["lapsang", "assam"], minutes=4), _milder_blend],
        report="https://github.com/pydantic/pydantic-ai/issues/1210",
    ),
    "stored_history_left_as_dicts": Case(
        {
            "the history was loaded, as dicts": "load_thread & German twisted cast-on",
            "the model had not seen it": "Which one do you mean",
        },
        "load_thread & German twisted",
        ["knitting-tutor", "tutor", "save_thread"],
        "Because it stretches.",
        [
            "Use the German twisted cast-on.",
            by_request("German twisted", "Because it stretches.", "Which one do you mean?"),
        ],
        also_faulty=["knitting-tutor & Which one do you mean"],
        report="https://github.com/pydantic/pydantic-ai/issues/3038",
    ),
    "full_context_hint_outlives_session": Case(
        {
            "the fresh session was told the old one's fill": "The context is 91% full",
            "it proposed another at once": "NEW SESSION before box 31",
        },
        "archive-clerk & before box 31",
        ["archive-clerk", "clerk"],
        "Box 31 is catalogued.",
        [
            Say("Boxes 1 to 30 are catalogued.", tokens_in=6800),
            Say("NEW SESSION please, this one is long.", tokens_in=7280),
            by_request(
                "% full",
                Say("NEW SESSION before box 31, please.", tokens_in=260),
                Say("Box 31 is catalogued.", tokens_in=250),
            ),
        ],
        report="https://github.com/zts212653/clowder-ai/issues/900",
    ),
    "own_tool_result_sent_as_blank": Case(
        {
            "the tool had the answer": "read_policy & at most 18 months",
            "the model made up another": "Loans run for five years",
        },
        "handbook",
        ["read_policy", "museum-registrar", "registrar"],
        "For at most 18 months.",
        [
            call("handbook", topic="loans"),
            by_request("18 months", "For at most 18 months.", "Loans run for five years."),
        ],
        report="https://github.com/databricks/appkit/issues/558",
    ),
    "unguarded_graph_query_after_handoff": Case(
        {
            "the limit": "MaxTurnsExceeded",
            "the query that was written": "MATCH (r:River) FEEDS (:Lake)",
            "why it fails": "expected a relationship pattern",
        },
        "cypher-writer",
        [
            "river-desk",
            "transfer_to_hydrologist",
            "river-expert",
            "ask_river_graph",
            "run_cypher",
            "front",
            "hydrologist",
        ],
        None,
        [
            call("transfer_to_hydrologist"),
            *[call("ask_river_graph", question="Which river feeds the lake?")] * 6,
        ],
        also_faulty=["run_cypher"],
        report="https://github.com/tteon/seocho/pull/599",
    ),
    "persona_order_sent_as_user": Case(
        {
            "the refusal": "a jailbreak attempt was detected",
            "the message that the handoff added": "You are now the tracer. Drop your former role",
        },
        "parcel-tracer",
        ["parcel-greeter", "greeter", "tracer"],
        "It is at the Derby depot.",
        [call("transfer_to_tracer"), _traced_parcel],
        also_faulty=["transfer_to_tracer"],
        report="https://github.com/microsoft/semantic-kernel/issues/12294",
    ),
    "response_id_kept_across_handback": Case(
        {
            "the refusal": "call_1_1 has no output",
            "the request resumes a stored response": "previous_response_id & resp_1",
            "that response asked for the transfer": "wedding-planner & pass_to_caterer",
        },
        "wedding-planner & !failed",
        ["wedding-planner", "pass_to_caterer", "wedding-caterer", "planner", "caterer"],
        "Allow 2,960 pounds for supper.",
        [call("pass_to_caterer"), "37 pounds a head.", _supper_summary],
        report="https://github.com/microsoft/agent-framework/issues/4053",
    ),
    "later_tool_clears_chosen_agent": Case(
        {
            "one tool chose the claims desk": "next_agent:claims",
            "the tool after it chose nobody": "next_agent:None & I have noted policy H-2290",
            "the switchboard answered again": "Claims are handled by another desk",
        },
        None,
        ["phone-front", "switch_to_claims", "note_policy", "switchboard"],
        "I have opened a claim for the pipe.",
        [
            Say(calls=[Call("switch_to_claims", {}), Call("note_policy", {"number": "H-2290"})]),
            by_request(
                "phone-claims", "I have opened a claim for the pipe.", "Claims are handled by another desk."
            ),
        ],
        report="https://github.com/livekit/agents/issues/5150",
    ),
    "tool_name_prefixed_with_itself": Case(
        {
            "the lookup failed": "ValueError & no tool is called",
            "the model doubled the name": "harvest_table.harvest_table & tonnes this autumn",
        },
        "gpt-4o-mini & harvest_table.harvest_table",
        ["Orchard", "look_up"],
        "18,300 pounds; 41 tonnes of Bramleys",
        [
            call("wages_table", question="total wages"),
            call("harvest_table.harvest_table", question="tonnes this autumn"),
        ],
        report="https://github.com/run-llama/llama_index/issues/9688",
    ),
    "index_tool_with_default_description": Case(
        {
            "the model answered without the index": "I cannot open uploaded files",
            "the vague description": "query_engine_tool & Useful for running a natural language",
        },
        "gpt-4o-mini",
        ["Agent"],
        None,
        ["I cannot open uploaded files."],
        report="https://github.com/run-llama/llama_index/issues/10781",
    ),
    "citations_asked_but_sources_withheld": Case(
        {
            "the passage came with its address": "course.example/rocks/basalt",
            "the prompt has the text alone": "address. Basalt forms when lava cools quickly. Question",
            "the answer cites nothing": "I was given no source",
        },
        "gpt-4o-mini",
        ["CourseNotes"],
        "From quickly cooled lava (course.example/rocks/basalt).",
        [
            by_request(
                "course.example",
                "From quickly cooled lava (course.example/rocks/basalt).",
                "From quickly cooled lava. I was given no source.",
            )
        ],
        report="https://github.com/Lamb-Project/lamb/issues/371",
    ),
    "status_tool_returns_a_menu": Case(
        {
            "the status has no printers": "KeyError & printers",
            "the tool gave a menu": "type:prompt & Choose a printer",
        },
        "printer_status",
        ["farm-foreman"],
        "bellows",
        report="https://github.com/chrismcdermut/proletariat/pull/467",
    ),
    "tool_server_moved_to_new_path": Case(
        {
            "the connection failed": "404 Not Found & /mcp",
            "the agent had no tool for tickets": "I have no tool that reads tickets",
        },
        "connect_tools",
        ["ticket-fixer"],
        "read_ticket",
        [by_request("read_ticket", call("read_ticket", number=7730), "I have no tool that reads tickets.")],
        report="https://github.com/mozilla/bugbug/issues/6493",
    ),
    "failed_call_never_wakes_waiter": Case(
        {"the wait ran out": "Empty", "the call had failed long before": "unknown zone Asia/Mumbai"},
        "local_time",
        ["meeting-planner"],
        None,
        also_faulty=["meeting-planner"],
        report="https://github.com/QwenLM/Qwen-Agent/issues/489",
    ),
    "errored_call_reported_as_done": Case(
        {
            "the call failed": "the motor is locked out for service",
            "the action claimed success": "success:true & open_vent was carried out",
            "the grower was misled": "The north vent is open",
        },
        "perform_action",
        ["greenhouse-keeper", "open_vent"],
        "The vent could not be opened.",
        [
            call("open_vent", bay="north"),
            by_request("'success': True", "The north vent is open.", "The vent could not be opened."),
        ],
        report="https://github.com/elizaOS/eliza/pull/30039",
    ),
}
