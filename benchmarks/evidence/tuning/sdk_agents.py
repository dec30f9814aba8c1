"""Reported bugs in agents that use a model's SDK, or none."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, raw_reply
from tests.model_server import Call, Fail, Say, Verbatim, call


def _raw_call(model, name, arguments, text=None, finish_reason="stop", **beside):
    """A reply with one tool call, in a form that `Say` does not give."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": "call_1", "type": "function", "function": function, **beside}]
    return raw_reply(model, {"content": text, "tool_calls": calls}, finish_reason)


CASES = {
    "stop_beside_call": Case(
        {
            "the reply called a tool": "gateway-coder & count_todos | Let me count them & count_todos",
            "and its finish reason was stop": "gateway-coder & stop | finish_reason & stop",
            "the result that the model never saw": "17 in billing",
        },
        "gateway-coder",
        [],
        "17 are left.",
        [
            _raw_call("gateway-coder", "count_todos", {"folder": "billing"}, "Let me count them."),
            "17 are left.",
        ],
        report="https://github.com/anomalyco/opencode/pull/14973",
    ),
    "unechoed_signature": Case(
        {
            "the refusal": "lacks its thought_signature",
            "the signature that the first reply had": "Zq81-tide-77",
        },
        "harbour-pro & !failed",
        ["harbour-pro", "tide_times"],
        "At 16:42.",
        [
            _raw_call(
                "harbour-pro",
                "tide_times",
                {"port": "Whitby"},
                finish_reason="tool_calls",
                extra_content={"google": {"thought_signature": "Zq81-tide-77"}},
            ),
            by_request(
                "Zq81-tide-77",
                "At 16:42.",
                Fail(400, "A function call in the history lacks its thought_signature."),
            ),
        ],
        report="https://github.com/odysseus-dev/odysseus/pull/867",
    ),
    "compacted_without_summary": Case(
        {
            "the branch that the model guessed": "no local branch is called bugfix",
            "the summariser failed": "No capacity is free",
            "the history was replaced by a placeholder": "2 earlier messages left out",
        },
        "history-digest",
        ["pair-coder"],
        "pushed fix/leap-day",
        [
            "February is mended.",
            "All 31 pass.",
            Fail(529, "No capacity is free."),
            *[
                by_request(
                    "Which branch",
                    by_request("leap-day", "fix/leap-day", "bugfix"),
                    "We work on fix/leap-day.",
                )
            ]
            * 2,
        ],
        report="https://github.com/NousResearch/hermes-agent/issues/11914",
    ),
    "padding_only_body": Case(
        {
            "the body ended after blank lines": "JSONDecodeError & line 121",
            "the passage that was asked about": "semicolons: A fire closed the yard",
        },
        "routed-extractor & !failed",
        ["load_passages"],
        "4",
        ["Ines Prado; ropeworks", "ropeworks; Tagus ferries", Verbatim("\n    \n" * 60), "Rui Matos"],
        report="https://github.com/HKUDS/LightRAG/issues/2016",
    ),
    "delegation_without_task": Case(
        {
            "the argument that is missing": "KeyError & task",
            "what the model wrote in its place": "topic:sleeper subsidies in Austria",
        },
        "research-lead",
        [],
        None,
        [
            Say(
                calls=[
                    Call("start_researcher", {"task": "ticket income of night trains"}),
                    Call("start_researcher", {"topic": "sleeper subsidies in Austria"}),
                ]
            )
        ],
        report="https://github.com/onyx-dot-app/onyx/issues/8463",
    ),
    "refused_key_no_phrases": Case(
        {
            "there is nothing to average": "ZeroDivisionError",
            "the calls were refused": "This key has been revoked",
        },
        "phrase-tagger",
        [],
        None,
        [Fail(401, "This key has been revoked.")] * 3,
        report="https://github.com/OSU-NLP-Group/HippoRAG/issues/85",
    ),
    "error_body_with_200": Case(
        {
            "the reply has no choices": "TypeError & not subscriptable",
            "the error in its body": "No backend could be reached",
        },
        "paper-writer & !empty | paper-writer & !failed",
        ["paper-writer"],
        "Moss keeps tiles cool.",
        [
            "Moss cools a roof.",
            "Compare twenty tiles.",
            Verbatim(json.dumps({"error": {"message": "No backend could be reached", "type": "api_error"}})),
            "Moss keeps tiles cool.",
        ],
        report="https://github.com/aiming-lab/AutoResearchClaw/pull/8",
    ),
    "blank_chunk_embedded": Case(
        {
            "the refusal": "input[2] has no text",
            "the chunks, one of them empty": "crumb tray.,,Guarantee",
            "the file that they are from": "toaster.pdf",
        },
        "split_document & toaster.pdf",
        [],
        "5",
        [Say(), by_request('""', Fail(400, "input[2] has no text"), Say())],
        also_faulty=["manual-embed & !failed"],
        report="https://github.com/langgenius/dify/issues/35737",
    ),
    "quoted_line_number": Case(
        {
            "a text was compared with a number": "not supported between instances of str and int",
            "the model wrote the line": "patch-agent & line:2 | tool_use & line:2",
        },
        "patch-agent & insert_after & timeout_s",
        ["patch-agent", "view_file"],
        "The timeout is set.",
        [
            call("view_file", path="limits.ini"),
            call("insert_after", path="limits.ini", line="2", text="timeout_s = 45"),
            "The timeout is set.",
        ],
        report="https://github.com/OpenHands/OpenHands/issues/8369",
    ),
    "bodiless_404_loop": Case(
        {
            "the agent gave up": "no answer after 8 rounds",
            "the route that it kept asking for": "v1/pages",
            "the status that was dropped": "status:404",
        },
        "wiki_api",
        ["wiki-helper"],
        None,
        [call("wiki_api", route="v1/pages")] * 8,
        also_faulty=["http_get"],
        report="https://github.com/HKUDS/nanobot/issues/2298",
    ),
    "unhandled_triple_click": Case(
        {
            "the action that has no handler": "KeyError & triple_click",
            "the model asked for it": "desktop-agent & triple_click | tool_use & triple_click",
        },
        "desktop-agent & triple_click",
        ["desktop-agent", "screenshot", "computer & screenshot"],
        "It is renamed.",
        [
            call("computer", action="screenshot"),
            call("computer", action="triple_click", coordinate=[412, 236]),
            call("computer", action="type", text="Budget"),
            "It is renamed.",
        ],
        report="https://github.com/trycua/cua/pull/333",
    ),
    "kinds_as_json_text": Case(
        {
            "the kinds that the model wrote": "kinds:[metric]",
            "the search found nothing": "search_catalogue & churn & []",
            "the wrong answer": "We have no such metric",
        },
        "data-guide & kinds:[metric]",
        ["search_catalogue", "data-guide"],
        "Yes: churn_rate.",
        [
            call("search_catalogue", word="churn", kinds='["metric"]'),
            by_request("churn_rate", "Yes: churn_rate.", "We have no such metric."),
        ],
        also_faulty=["search_catalogue"],
        report="https://github.com/Datus-ai/Datus-agent/pull/1365",
    ),
    "unmapped_ticket_field": Case(
        {
            "the update claimed success": "update_ticket & The ticket was updated",
            "the field names were not loaded": "field list of OPS took over 10 s",
            "the field kept its value": "f_area:unsorted",
        },
        "fetch_field_ids",
        ["triage-model", "read_ticket"],
        also_faulty=["update_ticket"],
        report="https://github.com/sooperset/mcp-atlassian/issues/1189",
    ),
    "gateway_hides_refusal": Case(
        {
            "what the gateway reported": "does not fit the output schema",
            "what the upstream server said": "its owner has not shared this flow",
            "the flow that was refused": "describe_flow & payroll-sync | automations_describe & payroll-sync",
        },
        "describe_flow & payroll-sync",
        ["flow-auditor"],
        also_faulty=["automations_describe & payroll-sync"],
        report="https://github.com/IBM/mcp-context-forge/issues/4135",
    ),
    "withdrawn_mcp_tool": Case(
        {
            "the server does not know the tool": "Unknown tool & export_pdf",
            "both were offered": "export_pdf, render_document | export_pdf:Export & render_document",
        },
        "office-agent & minutes",
        ["tools/list"],
        "minutes.pdf",
        also_faulty=["export_pdf & minutes"],
        report="https://github.com/FoundationAgents/OpenManus/pull/1416",
    ),
    "hollow_structured_content": Case(
        {
            "the key that is missing": "KeyError & callers",
            "the result is empty": "graph:{} | graph={} | structured_content:{} | structuredContent:{}",
            "the text had the callers": "<- invoice_total",
        },
        "find_callers",
        ["refactor-agent"],
        "invoice_total, refund_total",
        report="https://github.com/DeusData/codebase-memory-mcp/issues/1522",
    ),
    "renumbered_elements": Case(
        {
            "the element that was hit": "cannot type into <li> Ghent, Belgium",
            "the index meant another when the page was read": "[1] input Arrival",
        },
        "fill & index:0",
        ["read_page"],
        "['Ghent', '2031-05-09']",
        also_faulty=["browser-pilot"],
        report="https://github.com/browser-use/browser-use/issues/301",
    ),
    "two_sql_blocks": Case(
        {
            "the database refused the text": "OperationalError & syntax error",
            "the reply had two blocks": "To see the branches & SELECT DISTINCT branch & GROUP BY branch",
        },
        "sql-writer & DISTINCT",
        [],
        "[[(3,)], [('Leith',)]]",
        report="https://github.com/vanna-ai/vanna/issues/718",
    ),
    "blank_line_query": Case(
        {
            "the handler failed": "AssertionError object has no attribute message",
            "the query was empty": "there is nothing to search for",
            "the reply had a blank line": "grazing  - salt marsh lamb",
        },
        "query-writer",
        ["web_search & !failed"],
        "2",
        report="https://github.com/stanford-oval/storm/issues/231",
    ),
    "yaml_trimmed_to_preamble": Case(
        {
            "the key that is missing": "KeyError & review",
            "only the preamble was parsed": "My assessment follows:None",
            "the reply had the review, in a fence": "```yaml & The retry loop never sleeps",
        },
        "pull-reviewer",
        ["fetch_diff"],
        "1 posted on #218",
        report="https://github.com/The-PR-Agent/pr-agent/issues/948",
    ),
    "cue_at_time_zero": Case(
        {
            "the cue has no start": "start:None & Licht aus",
            "it was read with a start of zero": "start_ms:0 & Lights out",
        },
        None,
        ["read_cues", "cue-translator & Licht aus"],
        "0.0 Licht aus. / 2.4 Wer ist da?",
        report="https://github.com/machinewrapped/llm-subtrans/issues/28",
    ),
    "forgotten_cd": Case(
        {
            "the file is not found": "VERSION & No such file",
            "the command before had changed directory": "cd storefront",
        },
        "execute_command & cd storefront",
        ["sandbox-agent", "execute_command"],
        "4.12.0",
        also_faulty=["execute_command & !failed"],
        report="https://github.com/kortix-ai/suna/issues/1587",
    ),
    "replacement_as_template": Case(
        {
            "the file no longer parses": "SyntaxError & unterminated string literal",
            "the edit that was applied to it": "edit_file & shopping.py & .join(rows)",
        },
        "edit_file",
        ["edit-planner"],
        r"'flour\neggs'",
        report="https://github.com/SatyaanM/agent-harness/issues/10",
    ),
    "rewrite_after_ambiguous_edit": Case(
        {
            "the function that is gone": "KeyError & letter_fee",
            "the file was written anew": "write_file & def parcel_fee",
            "the edit before had matched twice": "occurs 2 times",
        },
        "repo-agent & write_file",
        ["repo-agent", "replace_once"],
        "10",
        also_faulty=["write_file"],
        report="https://github.com/google-gemini/gemini-cli/issues/20799",
    ),
    "cached_apology": Case(
        {
            "the model's call failed once": "reset the connection",
            "the apology was stored": "store_answer & Something broke",
            "and served later": "recall_answer & Something broke",
        },
        "store_answer",
        ["recall_answer & Something broke"],
        "In auth/session.py.",
        also_faulty=["codebase-guide"],
        report="https://github.com/Aharshi3614/Devwhisper/issues/293",
    ),
}
