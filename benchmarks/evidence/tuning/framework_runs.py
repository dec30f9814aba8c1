"""Reported bugs under frameworks, many of them in how a run is paused, resumed or cut short."""

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, raw_reply
from tests.model_server import Call, Fail, Say, call


def _piste_report(request):
    if "parallel_tool_calls" in request.json and not request.json.get("tools"):
        return Fail(400, "A request without tools cannot set parallel_tool_calls.")
    return "It is 135 cm deep."


def _second_route(request):
    messages = request.json["messages"]
    asked = {each["id"] for message in messages for each in message.get("tool_calls", [])}
    if any(message["role"] == "tool" and message["tool_call_id"] not in asked for message in messages):
        return Fail(400, "A tool message follows no call with its id.")
    return call("final_result", desk="fines_desk")


def _unfinished(model, reason):
    return raw_reply(model, {"content": None}, reason, id="chatcmpl-2", created=1_700_000_000)


CASES: dict[str, Case] = {
    "placeholder_for_long_tool_run": Case(
        {
            "the ledger that does not exist": "KeyError & general",
            "a stock phrase replaced the history": "Earlier turns could not be condensed",
            "the task that was lost": "put the total in AP-5521",
        },
        "condense.before_model & could not be condensed",
        ["apiary-clerk", "weigh_honey", "model", "tools", "enter_yield", "LangGraph"],
        None,
        [
            *[call("weigh_honey", hive=hive) for hive in ("north", "south", "east")],
            by_request(
                "AP-5521",
                call("enter_yield", ledger="AP-5521", kilograms=45),
                call("enter_yield", ledger="general", kilograms=22),
            ),
            "Entered.",
        ],
        also_faulty=["apiary-clerk & enter_yield", "model & could not be condensed"],
        report="https://github.com/langchain-ai/langchain/issues/39261",
    ),
    "tool_parameter_named_config": Case(
        {
            "the argument did not arrive": "TypeError & missing 1 required positional argument & config",
            "the model did send it": "config & zone:rose bed & minutes:25",
        },
        "set_sprinkler",
        ["garden-keeper", "list_zones", "model", "tools", "LangGraph"],
        "The roses get 25 minutes.",
        [
            call("list_zones"),
            call("set_sprinkler", config={"zone": "rose bed", "minutes": 25}),
            "The roses get 25 minutes.",
        ],
        report="https://github.com/langchain-ai/langchain/issues/25228",
    ),
    "edited_call_asked_for_again": Case(
        {
            "the agent is waiting again": "RuntimeError & waits for a review again",
            "the edited order went out": "ordered 36 sacks",
            "the model asks for the first amount": "That fell short & sacks:64",
        },
        "review_order.after_model & sacks:64},id:call_1_1 & sacks:36",
        ["bakery-buyer", "order_flour", "model", "tools", "review_order.after_model", "LangGraph"],
        None,
        [call("order_flour", sacks=64), Say("That fell short.", [Call("order_flour", {"sacks": 64})])],
        also_faulty=["bakery-buyer & That fell short", "model & That fell short"],
        report="https://github.com/langchain-ai/langchain/issues/33787",
    ),
    "info_panel_without_blurb": Case(
        {
            "the field that is missing": "KeyError & description",
            "the answer that lacks it": "title:Lake Jasna & kind:reservoir",
        },
        "look_up_place & Jasna",
        ["lake-guide", "look_up_place", "search_service", "model", "tools", "LangGraph"],
        "Bled has an island, Jasna two pools.",
        [
            call("look_up_place", place="Lake Bled"),
            call("look_up_place", place="Lake Jasna"),
            "Bled has an island, Jasna two pools.",
        ],
        also_faulty=["search_service & Jasna"],
        report="https://github.com/langchain-ai/langchain-community/issues/338",
    ),
    "tool_shortlist_under_other_key": Case(
        {
            "the key that is missing": "KeyError & tools",
            "the key that the model used": "useful:[ferry_times]",
        },
        "tool-picker",
        ["model", "LangGraph"],
        None,
        [call("Shortlist", useful=["ferry_times"])],
        report="https://github.com/langchain-ai/langchain/pull/35356",
    ),
    "approved_call_replayed_on_resume": Case(
        {
            "the refusal": "the queue invoices already exists",
            "the same call had succeeded": "create_queue & invoices & created",
            "the run was resumed": "resume:yes | resume=yes",
        },
        "carry_out & !failed",
        ["broker-admin", "propose", "carry_out", "create_queue", "LangGraph"],
        "['invoices', 'refunds']",
        [Say(calls=[Call("create_queue", {"name": name}) for name in ("invoices", "refunds")])],
        also_faulty=["create_queue & !failed"],
        report="https://github.com/rancher/rancher-ai-agent/pull/136",
    ),
    "plan_stored_with_its_envelope": Case(
        {
            "the plan's fields are missing": "validation errors for Outline & heading",
            "the draft is a whole message": "draft & content & Bogs as carbon stores & response_metadata",
        },
        "draft_outline",
        ["study-planner", "accept_outline", "LangGraph"],
        "Bogs as carbon stores",
        ['{"heading": "Bogs as carbon stores", "stages": ["survey", "compare"]}'],
        report="https://github.com/bytedance/deer-flow/issues/713",
    ),
    "three_part_table_name_loop": Case(
        {
            "the limit": "GraphRecursionError",
            "the query that is repeated": "SELECT count(*) FROM city.cycling.hires",
            "why it is refused": "NAMESPACE_TOO_DEEP & bare table name",
        },
        "hire-analyst & city.cycling.hires",
        ["hire-analyst", "warehouse_tables", "write_query", "tools", "LangGraph"],
        None,
        [
            call("warehouse_tables"),
            *[call("query_warehouse", sql="SELECT count(*) FROM city.cycling.hires")] * 12,
        ],
        also_faulty=["write_query & city.cycling.hires", "query_warehouse"],
        report="https://github.com/langchain-ai/langgraph/issues/6731",
    ),
    "task_side_effect_lost_on_resume": Case(
        {
            "there is no bid after the resume": "ValueError & min() & empty",
            "bids were gathered before it": "8350",
            "the run was resumed": "resume & take the lowest",
        },
        "gather_bid",
        ["bid-reader", "tender", "LangGraph"],
        "7925",
        ["8350", "7925"],
        also_faulty=["tender & !failed"],
        report="https://github.com/langchain-ai/langgraph/pull/6603",
    ),
    "demo_quote_in_real_report": Case(
        {
            "the feed refused": "the starter plan does not cover KELP",
            "the tool gave figures all the same": "last:143.61 & year_high:197.42",
            "the report quotes them": "KELP trades at 143.61",
        },
        "share_quote",
        ["price_feed", "market-writer", "write_report", "LangGraph"],
        None,
        [by_request("1.87", "KELP trades at 1.87.", "KELP trades at 143.61.")],
        also_faulty=["fetch_market"],
        report="https://github.com/TauricResearch/TradingAgents/issues/162",
    ),
    "parallel_flag_after_tools_withdrawn": Case(
        {
            "the refusal": "A request without tools cannot set parallel_tool_calls",
            "the setting that was sent": "parallel_tool_calls:true",
        },
        "piste-reporter & !failed",
        ["piste-reporter", "snow_depth", "agent"],
        "It is 135 cm deep.",
        [call("snow_depth", slope="Gamsleiten"), _piste_report],
        report="https://github.com/pydantic/pydantic-ai/issues/4930",
    ),
    "first_agents_prompt_in_shared_history": Case(
        {
            "the cashier gave no fee": "I am not able to quote a fee",
            "its request had the greeter's prompt": "Never quote a fee & What will it cost",
        },
        "clinic-cashier",
        ["clinic-greeter", "greeter"],
        "It is 47 euros.",
        [
            "Welcome, we can see her today.",
            by_request("47 euros", "It is 47 euros.", "I am not able to quote a fee."),
        ],
        also_faulty=["cashier"],
        report="https://github.com/pydantic/pydantic-ai/issues/885",
    ),
    "promptless_run_echoes_history": Case(
        {
            "the minutes were refused": "minutes have to start with their label",
            "they are a farewell": "file_minutes & Good luck with the loft",
            "that was the adviser's last reply": "loft-adviser & Good luck with the loft",
        },
        "minuter",
        ["loft-adviser", "adviser", "file_minutes"],
        "filed",
        ["Lay wool between the joists.", "Good luck with the loft!", "Summary: wool between the joists."],
        report="https://github.com/pydantic/pydantic-ai/issues/3502",
    ),
    "unknown_finish_reason_for_bad_call": Case(
        {
            "the reply was refused": "validation error & finish_reason",
            "the provider's reason": "MALFORMED_FUNCTION_CALL",
        },
        "pantry-helper & !empty",
        ["pantry-helper", "find_recipe", "agent"],
        None,
        [call("find_recipe", dish="dal"), _unfinished("pantry-helper", "MALFORMED_FUNCTION_CALL")],
        report="https://github.com/pydantic/pydantic-ai/pull/1379",
    ),
    "history_cut_at_retry_prompt": Case(
        {
            "the refusal": "A tool message follows no call with its id",
            "the complaint that leads the history": "literal_error & loans_agent",
        },
        "library-router & !failed",
        ["library-router", "final_result", "router"],
        "fines_desk",
        [call("final_result", desk="loans_agent"), call("final_result", desk="loans_desk"), _second_route],
        report="https://github.com/pydantic/pydantic-ai/issues/1470",
    ),
    "guardrail_verdict_in_prose": Case(
        {
            "the reply is not JSON": "ModelBehaviorError & Invalid JSON",
            "what the checker said": "Yes, a skipping chain is a matter for a bike shop",
        },
        "topic-checker",
        ["checker", "mechanic"],
        None,
        ["Yes, a skipping chain is a matter for a bike shop."],
        report="https://github.com/openai/openai-agents-python/issues/280",
    ),
    "made_up_tool_late_in_run": Case(
        {
            "the tool does not exist": "ModelBehaviorError & view_scan & not found",
            "the model's call": "view_scan & paper:map-1910",
        },
        "house-historian & view_scan",
        ["house-historian", "search_archive", "read_paper", "historian"],
        None,
        [
            call("search_archive", house="Mill Cottage"),
            *[call("read_paper", paper=paper) for paper in ("deed-1871", "deed-1904", "map-1910")],
            call("view_scan", paper="map-1910"),
        ],
        report="https://github.com/openai/openai-agents-python/issues/325",
    ),
    "tool_deadline_ignores_environment": Case(
        {
            "the short limit was applied": "no answer from the renderer after 0.2 seconds",
            "the call that it ended": "render_room & scullery",
        },
        "render_room",
        ["room-designer", "designer"],
        "Here is the scullery.",
        [call("render_room", room="scullery"), "Here is the scullery."],
        report="https://github.com/openai/openai-agents-python/issues/1026",
    ),
    "one_turn_for_custom_search": Case(
        {
            "there is no finding": "AttributeError & None & strip",
            "the error that was swallowed": "Max turns (1) exceeded",
            "the one turn went on the search": "search_almanac & garlic planting",
        },
        "searcher",
        ["almanac-reader", "search_almanac"],
        "In autumn.",
        [call("search_almanac", words="garlic planting"), "In autumn."],
        report="https://github.com/openai/openai-agents-python/issues/170",
    ),
    "repeated_question_answered_from_session": Case(
        {
            "the second answer": "Right now there are 58",
            "that is the reading of the first turn": "free_spaces & 58",
        },
        "parking-desk & Right now there are 58",
        ["parking-desk", "free_spaces", "parking"],
        None,
        [call("free_spaces"), "58 are free.", "Right now there are 58."],
        also_faulty=["parking & Right now there are 58"],
        report="https://github.com/openai/openai-agents-python/issues/1496",
    ),
    "choice_zero_routes_to_last_engine": Case(
        {
            "the model chose zero": "choice:0 & The first one covers the pool",
            "the last engine answered": "Open from 14:45",
        },
        "gpt-4o-mini",
        ["Hours"],
        None,
        ['[{"choice": 0, "reason": "The first one covers the pool."}]'],
        also_faulty=["RouterQueryEngine"],
        report="https://github.com/run-llama/llama_index/issues/23072",
    ),
    "router_given_empty_selection": Case(
        {
            "the router failed": "ValueError & could not be read as JSON",
            "the model chose nothing": "```json [] ```",
            "the question": "May I keep a ferret",
        },
        "gpt-4o-mini",
        ["RouterQueryEngine"],
        None,
        ["```json\n[]\n```"],
        report="https://github.com/run-llama/llama_index/issues/15768",
    ),
    "question_echoed_into_sql": Case(
        {
            "the database's complaint": "OperationalError & near Question",
            "the reply has the form around the query": "Question: Which boat & SQLQuery: SELECT boat",
        },
        "gpt-4o-mini",
        ["Catches"],
        "Marigold",
        ["Question: Which boat landed the most?\nSQLQuery: SELECT boat FROM catches ORDER BY kilos DESC"],
        report="https://github.com/run-llama/llama_index/issues/7332",
    ),
    "blank_react_turn_after_tool": Case(
        {"the reply was empty": "ValueError & message has no text", "a filter ended it": "content_filter"},
        "gpt-4o-mini & !empty",
        ["gpt-4o-mini", "read_leaflet", "Agent"],
        None,
        [
            'Thought: The leaflet will say.\nAction: read_leaflet\nAction Input: {"medicine": "Dolvex"}',
            _unfinished("gpt-4o-mini", "content_filter"),
        ],
        report="https://github.com/run-llama/llama_index/pull/20596",
    ),
    "namespace_called_as_tool": Case(
        {
            "the tool does not exist": "there is no tool called functions",
            "the model's call": "functions & name:Fanny Hensel",
        },
        "gpt-4o-mini",
        [],
        None,
        [call("functions", name="Fanny Hensel")],
        report="https://github.com/run-llama/llama_index/issues/12483",
    ),
}
