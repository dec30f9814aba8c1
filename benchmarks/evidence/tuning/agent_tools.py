"""Reported bugs in agents that use no framework, many of them in a tool."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, Verbatim, call


def _blocks(messages):
    return [block for each in messages if isinstance(each["content"], list) for block in each["content"]]


def _wants_results_together(request):
    first_two = _blocks(request.json["messages"][2:])[:2]
    if all(block["type"] == "tool_result" for block in first_two):
        return "The total has moved left."
    return Fail(400, "messages.2: no tool_result directly follows the tool_use call_1_2")


def _wants_object_inputs(request):
    if all(isinstance(block.get("input", {}), dict) for block in _blocks(request.json["messages"])):
        return "Yes, take a day off."
    return Fail(400, "messages.1.content.0.tool_use.input: an object is required")


def _takes_small_batches(request):
    size = len(request.json["input"])
    return Say() if size <= 32 else Fail(413, f"{size} inputs were sent, and this host takes 32 at once")


def _edits_until_done(request):
    last = json.dumps(request.json["messages"][-1])
    if "Swapped" in last:
        return "It keeps them for 30 days."
    if "keep_days" not in last:
        return call("show_source", path="backup_job.py")
    old, new = (f"def keep_days():\n    return {days}" for days in (7, 30))
    return call("swap_text", path="backup_job.py", old=old, new=new)


def _stream_of_pieces(model, *chunks):
    """A stream with any number of tool call pieces in a chunk, which `Say` does not give."""
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
    choices = [{"index": 0, "delta": {"tool_calls": pieces}, "finish_reason": None} for pieces in chunks]
    choices.append({"index": 0, "delta": {}, "finish_reason": "tool_calls"})
    events = [*(json.dumps(head | {"choices": [choice]}) for choice in choices), "[DONE]"]
    return Verbatim("".join(f"data: {event}\n\n" for event in events), "text/event-stream")


def _piece(arguments, name=None):
    if name is None:
        return {"index": 0, "function": {"arguments": arguments}}
    return {
        "index": 0,
        "id": "call_1",
        "type": "function",
        "function": {"name": name, "arguments": arguments},
    }


CASES: dict[str, Case] = {
    "picture_between_results": Case(
        {
            "the refusal": "no tool_result directly follows",
            "a picture stood between the two results": "tool_result & basket-old.png, 640 by 480 & call_1_2",
        },
        "layout-checker & !failed",
        ["layout-checker", "open_picture"],
        "The total has moved left.",
        [
            Say(calls=[Call("open_picture", {"path": f"basket-{age}.png"}) for age in ("old", "new")]),
            _wants_results_together,
        ],
        report="https://github.com/1jehuang/jcode/issues/276",
    ),
    "empty_input_stored_as_list": Case(
        {
            "the refusal": "tool_use.input: an object is required",
            "the call came back from the store with a list": "latest_ride & input:[]",
        },
        "save_chat",
        ["cycling-coach", "latest_ride"],
        "Yes, take a day off.",
        [call("latest_ride"), "You rode 62 km.", _wants_object_inputs],
        also_faulty=["load_chat & latest_ride"],
        report="https://github.com/dreeveapp/dreeve/issues/887",
    ),
    "thoughts_sent_to_strict_model": Case(
        {
            "the refusal": "reasoning_content is not a field of a message here",
            "the reasoning that was in the history": "The config sets no port",
            "it came from another model": "ponder-32b",
        },
        "swift-8b",
        ["ponder-32b"],
        "Port 9229.",
        [
            Say("Port 5173.", reasoning="The config sets no port, so the default holds."),
            by_request(
                "reasoning_content",
                Fail(400, "reasoning_content is not a field of a message here"),
                "Port 9229.",
            ),
        ],
        report="https://github.com/QwenLM/qwen-code/issues/3304",
    ),
    "two_deltas_in_first_chunk": Case(
        {
            "the arguments do not parse": "JSONDecodeError & Extra data",
            "their start was kept as a second call": "name:None,arguments:{pattern:",
        },
        "drafting-coder",
        [],
        "6",
        [
            _stream_of_pieces(
                "drafting-coder",
                [_piece("", "count_matches"), _piece('{"pattern": ')],
                [_piece('"retry_after", ')],
                [_piece('"folder": "gateway"}')],
            )
        ],
        report="https://github.com/openai/openai-python/issues/3201",
    ),
    "entities_without_wrapper": Case(
        {
            "the reply does not fit": "validation error for Mentions",
            "it was a bare list with another key": "[{entity_label:Skerry Trust",
        },
        "graph-builder & entity_label",
        ["unread_notes"],
        "['Odile Marchand', 'Skerry Trust']",
        [
            json.dumps({"mentions": [{"label": "Odile Marchand", "kind": 1}]}),
            json.dumps([{"entity_label": "Skerry Trust", "kind": 2}]),
            json.dumps({"mentions": [{"label": "Skerry Trust", "kind": 2}]}),
        ],
        report="https://github.com/getzep/graphiti/issues/796",
    ),
    "embedding_batch_over_host_limit": Case(
        {
            "the refusal": "50 inputs were sent & takes 32 at once",
            "the document that filled a batch": "tenancy-handbook, clause 1",
        },
        "hosted-embedder & !failed",
        ["slice_document & tenancy-handbook"],
        "82",
        [_takes_small_batches] * 12,
        report="https://github.com/coze-dev/coze-studio/issues/291",
    ),
    "compaction_stops_at_picture": Case(
        {
            "compaction gave up": "still over the window after 7 compactions",
            "the second entry is a picture": "[text,picture,text | kind:picture & print-preview.png",
            "only the recap before it was shortened, each time": "Shorten: Invoices print badly",
        },
        "choose_cut",
        ["restore_transcript", "recap-writer"],
        "ready",
        ["Invoices print badly."] * 7,
        report="https://github.com/CommandCodeAI/command-code/issues/767",
    ),
    "recap_of_no_messages": Case(
        {
            "there was nothing to fold": "messages_to_fold & []",
            "a recap of nothing took the old one's place": "So far: Nothing has been discussed",
            "the wrong answer": "I know of no boiler visit",
        },
        "log-folder",
        ["open_session", "home-helper"],
        "Harlow Heating.",
        [
            Say("Good morning to you.", tokens_in=52_000),
            *[
                lambda request: (
                    "Nothing has been discussed."
                    if request.json["model"] == "log-folder"
                    else by_request("Harlow", "Harlow Heating.", "I know of no boiler visit.")(request)
                )
            ]
            * 2,
        ],
        also_faulty=["messages_to_fold"],
        report="https://github.com/openclaw/openclaw/issues/78300",
    ),
    "nul_in_derived_memory": Case(
        {
            "the store refused the rows": "cannot hold the byte 0x00",
            "the memory with the NUL": "Works from a caf\0e9 | Works from a cafx00e9",
        },
        "memory-deriver",
        ["recent_messages", "insert_memories"],
        "2",
        [call("note_down", memories=["Lives in Nantes", "Works from a caf\0e9 most mornings"])],
        report="https://github.com/plastic-labs/honcho/pull/1095",
    ),
    "orchestrator_starts_nobody": Case(
        {
            "no researcher was started": "has no work for any researcher",
            "the model wrote its call as text": "<invoke> & wave height behind oyster reefs",
        },
        "study-orchestrator",
        ["study-planner"],
        None,
        [
            "1. Find measurements of waves. 2. Compare rates of erosion.",
            '<invoke>send_researcher(brief="wave height behind oyster reefs")</invoke>',
        ],
        report="https://github.com/onyx-dot-app/onyx/issues/9015",
    ),
    "edit_misses_crlf_lines": Case(
        {
            "the agent gave up": "stopped after 10 turns",
            "the edit found no match": "Nothing in backup_job.py matches",
            "the file has CRLF endings": "keep_days():r | keep_days():\r",
        },
        "swap_text",
        ["script-editor"],
        "It keeps them for 30 days.",
        [_edits_until_done] * 10,
        also_faulty=["show_source"],
        report="https://github.com/google-gemini/gemini-cli/issues/3841",
    ),
    "failed_subtopic_left_blank": Case(
        {
            "one subtopic's research failed": "the paper index closed the connection",
            "the writer was given a blank for it": "noise:grants:Up to 7500",
            "the report leaves it out": "Cheap to run and subsidised",
        },
        "gather_evidence & !failed",
        ["gather_evidence", "brief-author"],
        None,
        [by_request("45 dB", "Cheap to run, quiet and subsidised.", "Cheap to run and subsidised.")],
        report="https://github.com/HKUDS/DeepTutor/issues/595",
    ),
    "hub_reads_code_of_null": Case(
        {
            "the payload is not an object": "AttributeError & has no attribute get",
            "the tool answered null": "start_timer & text:None | start_timer & result:None"
            " | start_timer & payload:None",
        },
        "start_timer",
        ["find_task", "day-planner"],
        "['tk-5820']",
        report="https://github.com/b0x42/Super-Productivity-MCP/issues/60",
    ),
    "registry_null_breaks_output_schema": Case(
        {
            "the tool failed": "Error executing tool find_company",
            "the register gave a null": "Tuilerie Vasseur & closed_on:None",
        },
        "register_get",
        ["supplier-checker"],
        "Beauvais",
        also_faulty=["find_company"],
        report="https://github.com/awslabs/mcp/issues/1357",
    ),
    "screenshot_hint_ignores_shrink": Case(
        {
            "another button was hit": "Tapped Clear basket",
            "the note's divisor does not fit the picture": "412 px wide & divide its positions by 2",
            "the place that the model saw": "320 620",
        },
        "capture_page",
        ["screen-reader", "tap_at"],
        "Tapped Pay now",
        report="https://github.com/openwong2kim/wmux/issues/1350",
    ),
    "optional_parameter_has_no_type": Case(
        {
            "the key that is missing": "KeyError & type",
            "the parameter is described with anyOf": "only_sites & anyOf",
        },
        "tools/list",
        [],
        "search_news",
        report="https://github.com/huggingface/smolagents/issues/626",
    ),
    "loop_scope_loses_thread": Case(
        {
            "the file that the agent guessed": "the branch has no src/main.py",
            "the step that should resume got a new thread": "thread-42",
        },
        "open_thread & thread-42",
        ["pr-worker & src/main.py", "amend_file"],
        "amended rates/rounding.py",
        report="https://github.com/Codagent-AI/agent-runner/issues/64",
    ),
    "runs_filed_by_agent_name": Case(
        {
            "the first run is gone": "there is no run run-c41e",
            "a second run of that agent was started": "tester & cover the scheduler & run-9b07",
        },
        "launch_run & cover the scheduler",
        ["launch_run & cover the importer", "team-lead", "resume_run"],
        "cover the importer: add an empty file",
        report="https://github.com/automagik-dev/genie/pull/124",
    ),
    "chatter_as_file_name": Case(
        {
            "the file was not renamed": "FileNotFoundError & export7.txt",
            "the reply was more than a name": "A fitting name would be & mm/day readings",
        },
        "file-namer & november-rainfall",
        ["read_start & export7.txt", "rename_file & export7.txt"],
        "['garage-lease.txt', 'november-rainfall.txt']",
        report="https://github.com/ozgrozer/ai-renamer/issues/2",
    ),
    "teaser_taken_for_page": Case(
        {
            "the hit had only a teaser": "body:Planning a walk & when to turn back...",
            "no page was fetched": "scrape_pages & urls:[]",
            "the wrong answer": "No source gives a time",
        },
        "scrape_pages",
        ["findings-writer"],
        "Two hours before high water.",
        also_faulty=["search_web"],
        report="https://github.com/assafelovic/gpt-researcher/issues/1892",
    ),
    "page_cut_before_rerank_sort": Case(
        {
            "the last chunk had the best score": "0.18,0.97",
            "the model got two others": "opens at nine. Kayaks are hired by the hour. Is there a deposit",
            "the wrong answer": "No deposit is asked for",
        },
        None,
        ["recall_chunks", "rerank_scores", "hire-desk"],
        "Yes, 60 euros.",
        report="https://github.com/infiniflow/ragflow/issues/11038",
    ),
    "leftover_refresh_token_counts": Case(
        {
            "the agent gave up": "the channel was not read in 5 turns",
            "the renewal failed": "grant_withdrawn",
            "the agent was told that it had worked": "Connected. Its tools are now available",
        },
        "connect_service",
        ["office-assistant"],
        "Sign in again.",
        also_faulty=["renew_access"],
        report="https://github.com/redhat-data-and-ai/template-agent/issues/277",
    ),
    "hunk_header_counted_as_position": Case(
        {
            "the review was refused": "position is not in the diff",
            "the position that was sent": "position:4 & Close the socket first",
            "the hunk has three lines": "@@ -17,2 +17,3 @@",
        },
        "map_positions",
        ["pull_patch", "style-reviewer", "submit_review"],
        "1 posted",
        report="https://github.com/GovAlta/adsp-monorepo/pull/5536",
    ),
    "native_dropdown_ignores_click": Case(
        {
            "the agent gave up": "not reached in 8 steps",
            "it clicked on the option": "mouse_click & y:302",
            "the quantity stayed as it was": "Quantity shows 1. Its box",
        },
        "mouse_click & y:302",
        ["look_at_screen", "pointer-agent", "mouse_click"],
        "4 are ordered.",
        report="https://github.com/ServiceNow/BrowserGym/issues/375",
    ),
    "hitless_query_ends_research": Case(
        {
            "the research failed": "the search service failed & no pages for this search",
            "the query that had no hits": "bracken compost & filetype:xls",
        },
        "serp_request & bracken",
        ["search-planner"],
        "3",
        report="https://github.com/FoundationAgents/MetaGPT/pull/1357",
    ),
}
