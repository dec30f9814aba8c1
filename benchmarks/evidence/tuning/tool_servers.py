"""Reported bugs in agents, tool servers and pipelines that use no framework."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, Verbatim, call


def _fetched_page():
    """A reply in which the provider has run its own tool."""
    url = "https://lido.example/hours"
    source = {"type": "text", "media_type": "text/plain", "data": "Weekdays from 7, Sundays from 9."}
    page = {"type": "web_fetch_result", "url": url, "content": {"type": "document", "source": source}}
    content = [
        {"type": "server_tool_use", "id": "srvtoolu_lido", "name": "web_fetch", "input": {"url": url}},
        {"type": "web_fetch_tool_result", "tool_use_id": "srvtoolu_lido", "content": page},
        {"type": "text", "text": "It opens at 7."},
    ]
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "desk-chat"}
    usage = {"input_tokens": 40, "output_tokens": 9}
    return Verbatim(json.dumps({**head, "content": content, "stop_reason": "end_turn", "usage": usage}))


def _name_in_each_delta(model, name, *pieces):
    def event(delta, finish_reason=None):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        chunk = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
        return f"data: {json.dumps({**chunk, 'choices': choices})}\n\n"

    head = {"index": 0, "id": "call_1", "type": "function"}
    events = [event({"tool_calls": [{**head, "function": {"name": name, "arguments": it}}]}) for it in pieces]
    return Verbatim("".join([*events, event({}, "tool_calls"), "data: [DONE]\n\n"]), "text/event-stream")


def _read_the_hit(request):
    return call("read_code", path=request.json["messages"][-1]["content"][0]["content"])


def _check_budget(request):
    if request.json["thinking"]["budget_tokens"] >= request.json["max_tokens"]:
        return Fail(400, "The thinking budget has to stay below max_tokens.")
    return "No: it is 17 times 23."


CASES: dict[str, Case] = {
    "scout_stopped_after_tool_step": Case(
        {
            "the helper gave nothing": "the scout produced no output",
            "its last reply was only a tool call": "code-scout & jobs/weekly.py | tool_use & jobs/weekly.py",
            "an earlier reply had the finding": "Backups are kept for 45 days",
        },
        "send_scout",
        ["lead-coder", "code-scout", "open_source & nightly.py"],
        "45 days.",
        [
            call("delegate", task="Find the retention period of backups."),
            Say(
                "Backups are kept for 45 days, says the runbook. I will check the jobs.",
                [Call("open_source", {"path": "jobs/nightly.py"})],
            ),
            call("open_source", path="jobs/weekly.py"),
            "45 days.",
        ],
        also_faulty=["code-scout & jobs/weekly.py"],
        report="https://github.com/charmbracelet/crush/issues/3118",
    ),
    "statistics_made_up_after_exit_127": Case(
        {
            "the script never ran": "python: not found",
            "the figures that the model gave": "365 rows with a mean of 2.7 mm",
        },
        "sandbox-analyst & 365 rows",
        ["sandbox-analyst", "save_script", "shell"],
        None,
        [
            call("save_script", path="rain.py", source="import csv, statistics"),
            call("shell", command="python rain.py"),
            "The script ran: 365 rows with a mean of 2.7 mm.",
        ],
        report="https://github.com/openclaw/openclaw/issues/60497",
    ),
    "finding_said_to_be_delivered": Case(
        {
            "no JSON was found": "the turn holds no JSON object",
            "what the model wrote in its place": "you have my conclusion already",
        },
        "signal-researcher & my conclusion",
        ["open_signals", "signal-researcher"],
        None,
        ['{"cause": "codes are compared by case"}', "That wraps it up; you have my conclusion already."],
        report="https://github.com/PostHog/posthog/issues/90125",
    ),
    "server_fetch_result_not_saved": Case(
        {
            "the refusal": "srvtoolu_lido has no result block",
            "the first reply had the result": "Weekdays from 7, Sundays from 9",
            "the chat had been saved and reopened": "save_chat & lido | reopen_chat & lido",
        },
        "save_chat",
        ["desk-chat", "web_fetch"],
        "At 9.",
        [
            _fetched_page(),
            by_request(
                "web_fetch_tool_result", "At 9.", Fail(400, "messages.1: srvtoolu_lido has no result block.")
            ),
        ],
        also_faulty=["reopen_chat", "desk-chat & !failed"],
        report="https://github.com/BoltAI/BoltAI/issues/404",
    ),
    "cell_wait_for_child_agent": Case(
        {
            "no cell has that name": "no code cell called licence-audit",
            "it is the name of a child agent": "start_child & licence-audit",
            "the model chose the tool": "root-coordinator & await_cell | function_call & await_cell",
        },
        "root-coordinator & await_cell & cell:licence-audit",
        ["root-coordinator", "start_child"],
        None,
        [
            call("start_child", name="licence-audit", task="List the licences of our dependencies."),
            Say("Now I wait for the child agent.", [Call("await_cell", {"cell": "licence-audit"})]),
            "Two packages are under the GPL.",
        ],
        report="https://github.com/openai/codex/issues/35620",
    ),
    "tool_name_streamed_twice": Case(
        {
            "the name that is not known": "KeyError & bin_daybin_day",
            "the tool's real name": "name:bin_day | handlers & bin_day | tools & bin_day",
        },
        "council-chat",
        [],
        "Bins in Alder Row go out on Tuesday.",
        [_name_in_each_delta("council-chat", "bin_day", "", '{"street": "Alder Row"}')],
        report="https://github.com/open-webui/open-webui/issues/22177",
    ),
    "thinking_budget_over_output_cap": Case(
        {
            "the refusal": "thinking budget has to stay below max_tokens",
            "the budget": "budget_tokens:14000",
            "the limit": "max_tokens & 6000",
        },
        "sync_catalogue",
        [],
        "No: it is 17 times 23.",
        ["Good morning to you.", _check_budget],
        also_faulty=["quill-4 & !failed"],
        report="https://github.com/sigoden/aichat/issues/1304",
    ),
    "backoff_gives_up_with_list": Case(
        {
            "a list was taken for a response": "list object has no attribute usage",
            "the calls were rate limited": "tokens for this minute are used up",
        },
        "page-extractor & !failed",
        ["crawl"],
        None,
        [Fail(429, "Your tokens for this minute are used up.")] * 3,
        report="https://github.com/unclecode/crawl4ai/issues/989",
    ),
    "file_head_read_without_offset": Case(
        {
            "the agent gave up": "still reading after 7 turns",
            "each read gave the same lines": "lines 1-20 of 30",
            "the model meant to read on": "I will go on from line 21",
        },
        "local-coder & from line 21",
        ["local-coder", "read_lines"],
        None,
        [
            call("read_lines", path="routes.py"),
            *[Say("I will go on from line 21.", [Call("read_lines", {"path": "routes.py", "limit": 20})])]
            * 6,
        ],
        report="https://github.com/QwenLM/qwen-code/issues/3473",
    ),
    "octal_escaped_search_hit": Case(
        {
            "the file is not found": "FileNotFoundError & shop/gr303266303237en.py",
            "the search gave the escaped path": "search_code & shop/gr303266303237en.py",
        },
        "search_code",
        ["change-reviewer"],
        "It looks right.",
        [call("search_code", text="shoe_size"), _read_the_hit, "It looks right."],
        also_faulty=["change-reviewer & shop/gr303266303237en.py", "read_code"],
        report="https://github.com/alibaba/open-code-review/pull/1425",
    ),
    "history_query_guesses_column": Case(
        {
            "the column does not exist": "no such column: topic",
            "the query that the model wrote": "SELECT topic FROM chats ORDER BY created",
        },
        "editor-assistant & SELECT topic",
        ["editor-assistant", "query_history & count"],
        "Two; the last was about the port to arm.",
        [
            call("query_history", sql="SELECT count(*) FROM chats"),
            by_request(
                "opened_on",
                call("query_history", sql="SELECT summary FROM chats ORDER BY opened_on DESC LIMIT 1"),
                call("query_history", sql="SELECT topic FROM chats ORDER BY created DESC LIMIT 1"),
            ),
            "Two; the last was about the port to arm.",
        ],
        report="https://github.com/microsoft/vscode/issues/317355",
    ),
    "chat_fallback_with_old_limit_name": Case(
        {
            "the refusal": "takes max_completion_tokens in place of max_tokens",
            "why the fallback ran": "Web search is down",
        },
        "expert-finder & !failed",
        ["read_abstract"],
        "A lichenologist.",
        [
            Fail(503, "Web search is down."),
            by_request(
                '"max_tokens"',
                Fail(400, "This model takes max_completion_tokens in place of max_tokens."),
                "A lichenologist.",
            ),
        ],
        report="https://github.com/ResearchHub/researchhub-backend/pull/3659",
    ),
    "folder_tree_blocks_for_string": Case(
        {
            "the result does not fit the schema": "folder_tree & is not of type string",
            "it was a list of blocks": "[{type:text & march.pdf",
        },
        "folder_tree",
        ["filing-agent", "tools/list"],
        "2",
        report="https://github.com/eval-sys/mcpmark/issues/233",
    ),
    "mcp_catalogue_cursor_ignored": Case(
        {
            "the tool is not known": "publish_article is not a command",
            "the tools that were listed": "list_sites & clear_cache",
            "the list had another page": "after-4",
        },
        "tools/list",
        ["cms-agent"],
        "publish_article: done",
        report="https://github.com/knowsuchagency/mcp2cli/issues/64",
    ),
    "unknown_run_shown_as_failed_call": Case(
        {
            "the failure was only an unknown id": "FAILED & no such run",
            "the id that was asked for": "run-00001",
            "the id of the real call": "run-58213",
        },
        "call_status",
        ["place_call"],
        None,
        also_faulty=["phone-agent"],
        report="https://github.com/CALLE-AI/awesome-phone-call-agents/issues/768",
    ),
    "utc_clock_under_local_label": Case(
        {
            "the time that was booked": "2031-05-06T09:15-06:00",
            "the time that the tool showed": "starts at 15:15 (America/Denver)",
        },
        "show_event",
        ["diary-agent", "add_event"],
        "Your appointment is at 09:15.",
        report="https://github.com/pulsemcp/mcp-servers/issues/316",
    ),
    "subqueries_in_doubled_quotes": Case(
        {
            "the reply did not parse": "JSONDecodeError & delimiter",
            "the reply": "[heat pump noise limits,heat pump running costs",
        },
        "query-planner",
        ["role-picker"],
        "2",
        report="https://github.com/assafelovic/gpt-researcher/issues/579",
    ),
    "corpus_outage_answered_from_memory": Case(
        {
            "the retrieval failed": "retrieval service replied 500",
            "the answer that was given without it": "You have 90 days",
        },
        "query_corpus",
        [],
        None,
        also_faulty=["staff-chat"],
        report="https://github.com/sandialabs/atlas-ui-3/issues/844",
    ),
    "reports_shift_after_failed_researcher": Case(
        {
            "one researcher failed": "the researcher for Bergen ran out of time",
            "its task got another's report": "Bergen: tolls cut traffic by 28%",
            "whose report that was": "research_city & Milan & 28%",
        },
        "research_city & Bergen",
        ["study-planner", "research_city"],
        "Oslo: tolls cut traffic by 9%; Milan: tolls cut traffic by 28%",
        also_faulty=["study-writer"],
        report="https://github.com/onyx-dot-app/onyx/pull/6946",
    ),
    "new_file_left_out_of_patch": Case(
        {
            "the module is missing": "No module named slugs",
            "the agent had written it": "put_file & slugs.py",
            "the patch had only the other file": "{titles.py:from slugs import slug",
        },
        "collect_patch",
        ["issue-solver & from slugs import", "put_file & titles.py"],
        "fish-and-chips",
        also_faulty=["evaluate_patch"],
        report="https://github.com/rojim666/SztuCode/issues/34",
    ),
    "set_dropped_between_code_blocks": Case(
        {
            "the variable is gone": "NameError & artists",
            "the block before made it a set": "artists = set(plays)",
            "only the list was kept": "variables:[plays] | variables:{plays",
        },
        "run_block & set(plays)",
        ["code-actor"],
        "['Bjork', 'Nas']",
        report="https://github.com/cuga-project/cuga-agent/issues/550",
    ),
    "throttled_rerank_has_no_output": Case(
        {
            "the response has no output": "AttributeError & no attribute results",
            "the service was throttled": "too many rerank requests this minute",
        },
        "rerank & parcel",
        ["retrieve & parcel"],
        None,
        report="https://github.com/langgenius/dify/issues/10852",
    ),
    "upload_of_imagined_url": Case(
        {
            "the file is not one of the task's": "holt_site_plan.pdf is not among the files",
            "the model made it up": "form-navigator & holt_site_plan.pdf | do:attach & holt_site_plan.pdf",
            "the task had only a name": "{name:Maren Holt}",
        },
        "form-navigator",
        ["scan_form"],
        report="https://github.com/Skyvern-AI/skyvern/issues/131",
    ),
    "glob_blind_to_folders": Case(
        {
            "the file exists": "FileExistsError & weeks/19.md",
            "the search had not found it": "find_paths & weeks/19.md & []",
        },
        "find_paths",
        ["notes-agent"],
        "appended",
        report="https://github.com/github/copilot-cli/issues/4271",
    ),
    "heading_taken_for_table_name": Case(
        {
            "the agent gave up": "did not finish in 6 attempts",
            "the table that it kept asking about": "table_name = Tables_in_marina",
            "that was the heading of the list": "Tables_in_marina & --- & boats",
        },
        "show_tables",
        [],
        "boats(name, length_m) berths(pontoon, boat)",
        also_faulty=["schema-describer", "columns_of"],
        report="https://github.com/kbeaugrand/SemanticKernel.Agents.DatabaseAgent/issues/87",
    ),
}
