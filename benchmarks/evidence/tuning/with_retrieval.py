"""Bugs in fetching what a model reads: under LlamaIndex, over MCP, and from searches and stores."""

from benchmarks.evidence.cases import Case
from tests.model_server import Say

CASES = {
    "document_zero": Case(
        {
            "the model chose document zero": "Doc: 0, Relevance: 9",
            "the last document was shown": "show_answer & Gift cards",
        },
        "gpt-4o-mini",
        ["show_answer"],
        "Refunds take five days.",
        ["Doc: 0, Relevance: 9"],
        report="https://github.com/run-llama/llama_index/issues/22743",
    ),
    "choice_out_of_range": Case(
        {"the choice does not exist": "IndexError", "the model chose the third": "choice:3"},
        "gpt-4o-mini & Signatures",
        ["gpt-4o-mini"],
        None,
        [
            '[{"choice": 1, "reason": "A summary is wanted."}]',
            '[{"choice": 3, "reason": "Signatures are elsewhere."}]',
        ],
        report="https://github.com/run-llama/llama_index/pull/23075",
    ),
    "nothing_relevant": Case(
        {"no source is left": "IndexError", "the model answered in prose": "none of the documents apply"},
        "gpt-4o-mini & none of the documents",
        ["gpt-4o-mini"],
        None,
        ["Doc: 2, Relevance: 9", "That is not a question, so none of the documents apply."],
        report="https://github.com/run-llama/llama_index/issues/11093",
    ),
    "special_token_in_paper": Case(
        {
            "the token that is refused": "disallowed special token & endoftext",
            "the paper that has it": "paper-09",
        },
        "full_text & paper-09",
        [],
        "14",
        report="https://github.com/54yyyu/zotero-mcp/pull/188",
    ),
    "first_block_only": Case(
        {
            "the tool gave a second event": "list_events & dentist",
            "the model was told of one, and answered by it": "stand-up & afternoon is free",
        },
        "diary-model",
        ["list_events"],
        also_faulty=["list_events"],
        report="https://github.com/cbcoutinho/nextcloud-mcp-server/issues/568",
    ),
    "last_block_only": Case(
        {
            "an image was read as text": "ImageContent & no attribute",
            "the text is in the block before": "Pay now, at https://shop.example/checkout",
        },
        "open_page & checkout",
        report="https://github.com/openJiuwen-ai/agent-core/issues/290",
    ),
    "missing_snippet": Case(
        {
            "the key that is missing": "KeyError & snippet",
            "the hit that lacks it": "harbour.example/form.pdf",
        },
        "custom_search & kelp farm permits",
        ["research-planner"],
        "24",
        report="https://github.com/assafelovic/gpt-researcher/pull/1018",
    ),
    "not_found_page": Case(
        {"the page does not exist": "Dunmore_(company) & Not found"},
        "fetch_page & Not found",
        ["page-reader & NA"],
        report="https://github.com/ScrapeGraphAI/Scrapegraph-ai/pull/1135",
    ),
    "default_width": Case(
        {"the widths differ": "(0,1536) & (768,)", "the model that gave the narrow one": "local-embed"},
        "local-embed",
        [],
        "[]",
        [Say(dimensions=768)],
        report="https://github.com/mem0ai/mem0/issues/3385",
    ),
    "captcha_as_no_results": Case(
        {"the agent gave up": "out of turns", "the engine sent a captcha": "202 & Select all squares"},
        "http_post",
        ["search_web", "fetch-agent"],
        also_faulty=["search_web"],
        report="https://github.com/charmbracelet/crush/pull/3456",
    ),
}
