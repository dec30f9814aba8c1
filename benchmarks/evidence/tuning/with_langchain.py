"""Bugs under LangChain and LangGraph."""

from benchmarks.evidence.cases import Case
from tests.model_server import Fail, Say, call

_ORPHAN = "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
_UNANSWERED = "An assistant message with 'tool_calls' must be followed by tool messages."

CASES = {
    "skipped_schema_call": Case(
        {"the decision is None": "NoneType & rating", "the model answered in prose": "I would hold BRCH"},
        "fund-manager & I would hold",
        ["fund-manager"],
        None,
        [
            call("Decision", rating="buy", thesis="Cheap."),
            "I would hold BRCH until its results.",
            call("Decision", rating="sell", thesis="Dear."),
        ],
        report="https://github.com/TauricResearch/TradingAgents/pull/1051",
    ),
    "think_tags": Case(
        {
            "the parser refused it": "OutputParserException",
            "the reply has tags before its JSON": "</think> & A welder",
        },
        "cv-reader",
        [],
        "summary='A welder' years=9",
        ['<think>\n\n</think>\n\n{"summary": "A welder", "years": 9}'],
        report="https://github.com/langchain-ai/langchain/issues/31585",
    ),
    "forgotten_final_call": Case(
        {
            "the response is None": "NoneType & no attribute desk",
            "the model ended in prose": "Payroll is led by Odile",
        },
        "directory & Payroll is led",
        ["directory", "find_employee"],
        "4C",
        [call("find_employee", team="payroll"), *["Payroll is led by Odile Marchand."] * 4],
        report="https://github.com/langchain-ai/langchain/issues/36349",
    ),
    "orphaned_tool_message": Case(
        {
            "the refusal": "must be a response to a preceding",
            "the result that was sent without its call": "Leeds depot & collect it myself",
        },
        "courier-bot & !failed",
        ["courier-bot", "track_parcel"],
        None,
        [call("track_parcel", code="PX-204"), "It is in Leeds.", Fail(400, _ORPHAN)],
        report="https://github.com/langchain-ai/langchain/pull/35313",
    ),
    "parallel_writes": Case(
        {
            "the key that was written twice": "InvalidUpdateError & findings",
            "one node that wrote it": "financial_analyst",
            "the other": "news_scanner",
        },
        None,
        ["analyst", "financial_analyst", "news_scanner"],
        None,
        ["Steady this year."] * 2,
        report="https://github.com/guy-hartstein/company-research-agent/issues/56",
    ),
    "stray_edge": Case(
        {
            "the supervisor declined": "overseer & decline | supervisor & route:decline",
            "the order was placed": "PO-5521",
        },
        "place_order",
        ["overseer", "supervisor", "worker"],
        "None",
        ["decline"],
        also_faulty=["worker"],
        report="https://github.com/NVIDIA/NeMo-Agent-Toolkit/issues/2083",
    ),
    "endless_saving": Case(
        {
            "the limit": "GraphRecursionError",
            "the call that repeats": "thrice: save_memory & needs a new badge"
            " | save_memory & 6 times | save_memory & 5 times",
        },
        "rag-agent & needs a new badge",
        ["rag-agent", "retrieve", "save_memory"],
        None,
        [call("retrieve", query="badge"), *[call("save_memory", memory="User needs a new badge")] * 12],
        also_faulty=["save_memory"],
        report="https://github.com/langchain-ai/langgraph/issues/4231",
    ),
    "no_first_revenue": Case(
        {
            "the division": "ZeroDivisionError",
            "the company whose first revenue is zero": "FUSN & revenue:0.0 | FUSN & [0.0, 3.25",
        },
        "line_items & FUSN",
        ["line_items", "gather", "analyse"],
        report="https://github.com/virattt/ai-hedge-fund/issues/116",
    ),
    "no_prices": Case(
        {"the missing column": "KeyError & time", "the ticker that has no prices": "get_prices & KOVA & []"},
        "get_prices & KOVA",
        report="https://github.com/virattt/ai-hedge-fund/pull/652",
    ),
    "search_error_as_text": Case(
        {
            "a text was indexed": "string indices must be integers",
            "the search gave an error as its result": "432 plan limit reached",
        },
        "web_results",
        ["rewriter", "rewrite", "search"],
        None,
        ["regatta winner 2031"],
        report="https://github.com/langchain-ai/langgraph/issues/942",
    ),
    "escaped_ampersands": Case(
        {
            "the file is missing": "FileNotFoundError & dist/stamp.txt",
            "the command has entities": "mkdir -p dist &amp;&amp; echo",
        },
        "shell-agent & mkdir",
        ["shell-agent", "execute"],
        "2.4",
        [
            call("execute", command="mkdir -p dist &amp;&amp; echo 2.4 > dist/stamp.txt"),
            "I have run the command.",
        ],
        also_faulty=["execute"],
        report="https://github.com/langchain-ai/deepagents/issues/2956",
    ),
    "listed_content": Case(
        {"a list of blocks was sent": "send_reply & type:thinking | send_reply & thinking:Sunday"},
        "send_reply",
        ["shop-helper"],
        "delivered",
        [Say("We open at ten.", reasoning="Sunday hours differ.")],
        also_faulty=["shop-helper"],
        report="https://github.com/NVIDIA/NeMo-Agent-Toolkit/issues/2063",
    ),
    "quoted_query": Case(
        {
            "the database's complaint": "OperationalError & syntax error",
            "the model wrote that query": "query-writer & SELECT price FROM stocks",
        },
        "query-writer & SELECT price",
        ["run_query & SELECT price"],
        "[[(0,)], []]",
        ["SELECT COUNT(*) FROM stocks", "\"SELECT price FROM stocks WHERE ticker = 'ALDR'\""],
        report="https://github.com/pinecone-io/examples/issues/180",
    ),
    "escaped_underscore": Case(
        {"the parser refused it": "OutputParserException", "the reply with the escape": "bash say_hello.sh"},
        "dev-agent & say_hello",
        ["dev-agent", "perform"],
        None,
        [
            '{"action": "list", "args": {"path": "."}}',
            '{"action": "run", "args": {"command": "bash say\\_hello.sh"}}',
        ],
        report="https://github.com/OpenHands/OpenHands/issues/260",
    ),
    "offline_farm": Case(
        {
            "the limit": "GraphRecursionError",
            "the farm that does not answer": "no responders on topic farms.huila",
        },
        "ask_farm & no responders",
        ["exchange", "ask_farm"],
        None,
        [call("ask_farm", farm="minas"), *[call("ask_farm", farm="huila")] * 12],
        report="https://github.com/agntcy/coffeeAgntcy/pull/140",
    ),
    "unanswered_call": Case(
        {
            "the refusal": "must be followed by tool messages",
            "the tool had failed in the turn before": "argo agent is not listening",
        },
        "list_deployments",
        ["platform-bot"],
        None,
        [call("list_deployments", cluster="staging"), Fail(400, _UNANSWERED)],
        also_faulty=["platform-bot & !failed"],
        report="https://github.com/caipe-io/ai-platform-engineering/pull/483",
    ),
    "unscraped_page": Case(
        {
            "None was sliced": "not subscriptable",
            "the page that has no content": "paywall.example & raw_content:None",
        },
        "scrape & paywall.example",
        ["scrape"],
        "8",
        report="https://github.com/assafelovic/gpt-researcher/pull/1856",
    ),
}
