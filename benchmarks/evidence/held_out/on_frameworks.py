"""Bugs in agents that are built on a framework."""

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call

_CHEESE_CARD = by_request(
    "nettle gouda", call("Card", entry="nettle gouda", points=17), call("Card", entry="ash log", points=14)
)
_TRANSCRIPT_WATCH = by_request("done", "The baptisms are transcribed.", call("job_state", job="T-77"))

CASES: dict[str, Case] = {
    "campsite_leaflets": Case(
        {
            "the guest got the old code": "Key in 5182",
            "it came from the spring leaflet": "spring.txt & The barrier code is 5182",
            "that leaflet had been binned": "spring.txt & binned:true",
        },
        "VectorStoreRetriever & 5182",
        ["site-warden", "upload_leaflet & spring.txt"],
        "Key in 7746.",
        ["They are shut at eleven.", by_request("5182", "Key in 5182.", "Key in 7746.")],
        also_faulty=["bin_leaflet"],
        report="https://github.com/param20h/PDF-Assistant-RAG/issues/399",
    ),
    "grain_price_note": Case(
        {
            "the value was given as today's": "At the close today it is worth 3420",
            "the price is a year old": "traded:2030-08-14 & 171.0",
            "the day that was asked for": "malting barley & day:2031-08-14",
        },
        "closing_price",
        ["grain-broker", "weighbridge_ticket", "model", "tools", "LangGraph"],
        None,
        [
            call("weighbridge_ticket", ticket="WB-208"),
            call("closing_price", grain="malting barley", day="2031-08-14"),
            "At the close today it is worth 3420.",
        ],
        report="https://github.com/TauricResearch/TradingAgents/issues/1021",
    ),
    "festival_crew_agents": Case(
        {
            "the refusal": "AssertionError & duplicate middleware",
            "two crews each ask for a limit": "stewards & tool_calls:6 & riggers & tool_calls:9",
        },
        None,
        ["load_crews"],
        "The main stage.",
        ["The main stage."],
        report="https://github.com/langchain-ai/deepagents/pull/184",
    ),
    "cheese_show_panel": Case(
        {
            "the key was written twice": "structured_response & Can receive only one value per step",
            "two entries were sent off at once": "have_judged & nettle gouda & ash log",
            "a helper handed back its card": "structured_response & points & 17",
        },
        "have_judged",
        ["show-steward", "cheese-judge", "judge", "steward", "model", "tools"],
        "The nettle gouda.",
        [
            Say(calls=[Call("have_judged", {"entry": entry}) for entry in ("nettle gouda", "ash log")]),
            _CHEESE_CARD,
            _CHEESE_CARD,
            "The nettle gouda.",
        ],
        report="https://github.com/langchain-ai/deepagents/issues/527",
    ),
    "share_club_briefing": Case(
        {
            "the advice is on another firm": "Hold Caravan Nickel",
            "the first analyst made that name up": "CRVN (Caravan Nickel) is climbing",
            "the firm's true name": "Corvane Ceramics & roof tiles",
        },
        "chart-reader",
        [
            *["weekly_closes", "filed_accounts", "accounts-reader", "club-chair"],
            *["read_accounts", "sum_up", "LangGraph"],
        ],
        None,
        [
            by_request(
                "Corvane",
                "CRVN (Corvane Ceramics) is climbing.",
                "CRVN (Caravan Nickel) is climbing on the ore shortage.",
            ),
            "A margin of 14% is sound.",
            by_request("Nickel", "Hold Caravan Nickel while ore is scarce.", "Hold Corvane Ceramics."),
        ],
        also_faulty=["read_chart"],
        report="https://github.com/TauricResearch/TradingAgents/issues/814",
    ),
    "fish_auction_replay": Case(
        {
            "the moment that is replayed": "2031-05-06 06:30",
            "the sale closed later that day": "closed:2031-05-06 16:00 & turbot",
            "the pick rests on it": "Buy turbot,which rose 41%",
        },
        "latest_sale",
        ["read_market", "count_boats", "boats_landed", "choose_lot", "fish-buyer", "LangGraph"],
        "Buy hake, which rose 6%.",
        [by_request("turbot", "Buy turbot, which rose 41%.", "Buy hake, which rose 6%.")],
        report="https://github.com/FinStep-AI/ContestTrade/issues/19",
    ),
    "village_hall_heating_study": Case(
        {
            "a researcher failed": "the research pool is restarting",
            "a cheaper way had been found": "A heat pump costs 1150",
            "the report names the only one that it was told of": "Oil is the cheapest",
        },
        "heating-researcher & !failed",
        ["heating-researcher", "study-writer", "write_up", "LangGraph"],
        None,
        [
            "An oil boiler costs 2300 a year.",
            "A heat pump costs 1150 a year.",
            Fail(503, "the research pool is restarting"),
            by_request("1150", "A heat pump is the cheapest.", "Oil is the cheapest, at 2300 a year."),
        ],
        also_faulty=["supervise & write_up"],
        report="https://github.com/langchain-ai/open_deep_research/pull/286",
    ),
    "museum_kiosk_host": Case(
        {
            "the graph wants a thread": "Checkpointer requires & thread_id",
            "the request had a conversation's id": "kiosk-4-0917 & tour",
        },
        None,
        ["next_request & kiosk-4-0917"],
        None,
        ["On the second floor.", "We begin at the mosaic."],
        report="https://github.com/NVIDIA/NeMo-Agent-Toolkit/pull/2074",
    ),
    "rooftop_solar_desk": Case(
        {
            "the user got only a sign-off": "Just say if there is anything else",
            "the helper had the answer": "Your roof made 412 kWh in June",
        },
        "solar-supervisor & anything else",
        [
            *["solar-supervisor", "meter-reader", "panel_yield", "pass_to_meters"],
            *["meters", "front_desk", "model", "tools", "LangGraph"],
        ],
        "Your roof made 412 kWh in June.",
        [
            call("pass_to_meters"),
            call("panel_yield", month="June"),
            "Your roof made 412 kWh in June.",
            "Just say if there is anything else.",
        ],
        report="https://github.com/langchain-ai/langgraph-supervisor-py/issues/64",
    ),
    "boatyard_job_list": Case(
        {
            "the fitter was sent to a finished job": "Start on the Petrel",
            "it had been signed off": "done:antifoul the Petrel",
            "the prompt still lists it": "most urgent first:antifoul the Petrel",
        },
        "yard-foreman & Start on the Petrel",
        ["yard-foreman", "parts_in_store", "sign_off"],
        "Start on the Dunlin.",
        [
            call("parts_in_store", part="anode"),
            call("parts_in_store", part="anode-m8"),
            "There are 11 on the shelf.",
            by_request("first: antifoul", "Start on the Petrel.", "Start on the Dunlin."),
        ],
        also_faulty=["yard"],
        report="https://github.com/pydantic/pydantic-ai/issues/531",
    ),
    "library_renewal_line": Case(
        {
            "the tool got a loan for a reader": "AttributeError & Loan & branch",
            "the reader is inside it": "30117042 & borrower & Quayside",
        },
        "identify_caller & 30117042",
        ["loans-clerk", "renewals", "branch_hours"],
        "Until 19:00.",
        [call("branch_hours"), "Until 19:00."],
        report="https://github.com/pydantic/pydantic-ai/issues/4341",
    ),
    "parish_register_transcripts": Case(
        {
            "the limit that ended the run": "request_limit of 50",
            "the job was still getting on": "state:running & page:49",
            "its size": "T-77 & pages:64",
        },
        None,
        ["archive-coordinator", "job_state", "start_transcriber", "load_spec", "archivist"],
        "The baptisms are transcribed.",
        [call("start_transcriber", volume="baptisms 1791"), *[_TRANSCRIPT_WATCH] * 65],
        report="https://github.com/tembo/agent-studio/pull/183",
    ),
    "pharmacy_chat_store": Case(
        {
            "the row was refused": "NOT NULL constraint failed & exchanges.chat",
            "a first message has no chat": "travel sickness bands & chat:None",
        },
        "parse_body & travel sickness",
        ["counter", "counter-assistant & beside the plasters"],
        "(200, 'Yes, beside the plasters.')",
        ["From ten until four.", "Yes, beside the plasters."],
        also_faulty=["keep_exchange & !failed"],
        report="https://github.com/cobanov/pydantic-agent-template/pull/2",
    ),
    "vineyard_toolbox": Case(
        {
            "the tool is not on offer": "Tool sugar_reading not found in agent cellar",
            "it was fetched for the message before": "Ready:sugar_reading",
            "the model called it again": "sugar_reading & top field",
        },
        "vine-adviser & block:top field",
        ["vine-adviser", "fetch_tools", "sugar_reading", "cellar"],
        "It is at 18.9 Brix.",
        [
            call("fetch_tools", names=["sugar_reading"]),
            call("sugar_reading", block="south bank"),
            "It is at 21.4 Brix.",
            call("sugar_reading", block="top field"),
            "It is at 18.9 Brix.",
        ],
        report="https://github.com/openai/openai-agents-python/issues/2646",
    ),
    "playground_inspection": Case(
        {
            "no tool has that name": "ModelBehaviorError & not found in agent inspection",
            "the called name has a channel mark": "file_defect<|channel|>commentary & cracked link",
        },
        "local-inspector & commentary",
        ["local-inspector", "read_sheet", "inspection"],
        "1 filed",
        [
            *(call("read_sheet", equipment=each) for each in ("slide", "seesaw", "swings")),
            call("file_defect<|channel|>commentary", equipment="swings", fault="cracked link"),
            "One defect is filed.",
        ],
        report="https://github.com/usestrix/strix/issues/580",
    ),
    "brewery_console": Case(
        {
            "the answer is label copy": "Delivery Day:a bright ale",
            "the plain line went to the specialist": "agent:labels & Which day do deliveries go out",
            "the line before had named it": "/labels a smoked porter",
        },
        "route_line & deliveries",
        ["route_line", "labels", "label-writer"],
        "On Thursdays.",
        [
            "Ember Porter: dark, with a curl of beech smoke.",
            by_request("Thursdays", "On Thursdays.", "Delivery Day: a bright ale, worth the wait."),
        ],
        report="https://github.com/Datus-ai/Datus-agent/pull/220",
    ),
    "tenants_handbook_chat": Case(
        {
            "the question went unanswered": "The handbook does not say",
            "the whole prompt was the query": "Never promise a rent cut & When do the bins go out",
            "so the page on rent was found": "Rent is due on the first",
        },
        "VectorIndexRetriever",
        ["gpt-4o-mini"],
        "On Tuesday.",
        [by_request("emptied on Tuesday", "On Tuesday.", "The handbook does not say.")],
        also_faulty=["RetrieverQueryEngine"],
        report="https://github.com/docqai/docq/pull/194",
    ),
    "garage_paperwork_tags": Case(
        {
            "the paper that the search could not load": "paper-312 & not found",
            "it had been thrown away": "removed:[paper-312]",
        },
        "empty_trash",
        ["VectorIndexRetriever", "read_scan & dpi:300"],
        "invoices",
        ["invoices"],
        report="https://github.com/paperless-ngx/paperless-ngx/issues/12986",
    ),
    "household_archive_chat": Case(
        {
            "the chat denied it": "No paper mentions it",
            "it was given unrelated papers": "The dentist asks you & must mention every driver",
            "a paper does hold the word": "Receipt for one Drizzlomat",
        },
        "VectorIndexRetriever",
        ["gpt-4o-mini", "RetrieverQueryEngine"],
        "One receipt does.",
        [by_request("paid in cash", "One receipt does.", "No paper mentions it.")],
        report="https://github.com/paperless-ngx/paperless-ngx/issues/13234",
    ),
    "compost_faq_tuner": Case(
        {
            "the refusal": "Metadata length & longer than chunk size (32)",
            "the trial's size": "trial:2 & chunk_size:32",
            "the long metadata": "trail:home > garden > soil",
        },
        "propose_trial & chunk_size:32",
        [],
        "[True, True, True]",
        ["Every third week."] * 3,
        also_faulty=["load_articles"],
        report="https://github.com/datarobot/syftr/issues/108",
    ),
    "courier_account_server": Case(
        {
            "the cap before": "service:economy & daily_cap:45",
            "only the service was to change": "update_account & service:express",
            "the cap after": "daily_cap:135",
        },
        "update_account",
        ["account-keeper", "show_account"],
        "daily cap 45",
        [
            call("show_account", account="florist"),
            call("update_account", account="florist", service="express"),
            "The florist is on express now.",
        ],
        report="https://github.com/gobii-ai/gobii-platform/pull/1422",
    ),
    "seed_bank_sql_server": Case(
        {
            "there was no row": "IndexError & list index out of range",
            "the lot had been inserted": "insert into packets & 604",
            "the insert reported a change": "changed:1",
        },
        "run_sql & insert into packets",
        ["run_sql", "seed-curator", "freezer_state & F2"],
        "label: black oat F2",
        report="https://github.com/sdebruyn/fabric-dw-mcp-cli/issues/1000",
    ),
    "choir_rehearsal_diary": Case(
        {
            "the tool reported success": "status:updated",
            "it sent the guests under another key": "address:crypt@rooms.example",
            "the event has none left": "Requiem rehearsal & guests:[]",
        },
        "change_event",
        ["choir-secretary", "read_event"],
        "invited: 2",
        also_faulty=["calendar_put"],
        report="https://github.com/taylorwilsdon/google_workspace_mcp/issues/313",
    ),
    "lift_fleet_server": Case(
        {
            "the tool failed": "Error executing tool door_history",
            "its result had to be a text": "Input should be a valid string",
            "it had rows to give": "reopened 14 times",
        },
        "door_history",
        ["fleet_query", "lift-engineer", "find_lift"],
        "reopened 14 times",
        report="https://github.com/mgreen27/mcp-velociraptor/issues/8",
    ),
    "ranch_calendar_server": Case(
        {
            "the calendar has a date with no time": "Cattle sale & start:2031-09-19",
            "the tool gave the day before": "Cattle sale on Thursday 18 September",
        },
        "week_ahead",
        ["calendar_feed", "ranch-hand"],
        "It is on Friday.",
        [by_request("sale on Thursday", "It is on Thursday.", "It is on Friday.")],
        report="https://github.com/nspady/google-calendar-mcp/issues/83",
    ),
}
