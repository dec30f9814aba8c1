"""Reported bugs in chat apps, agents and pipelines that use no framework."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, raw_reply
from tests.model_server import Call, Fail, Say, Verbatim, call


def _filtered(model):
    """A reply whose content the provider's filter has withheld."""
    return raw_reply(model, {"content": None}, "content_filter")


def _broken_off(model, text, error):
    """A stream that has an error event after its first text."""
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
    first = head | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": text}}]}
    events = [first, {"error": {"message": error, "code": 502}}]
    return Verbatim("".join(f"data: {json.dumps(event)}\n\n" for event in events), "text/event-stream")


_QUIZ_RULES = " ".join(
    f"Rule {number}: a team that shouts in round {number} loses a point." for number in range(1, 46)
)

CASES: dict[str, Case] = {
    "overescaped_source_quotes": Case(
        {
            "the agent stopped": "stopped before the build passed",
            "what the build said": "unexpected character after line continuation character",
            "the source that was written": "banner.py & Welcome aboard",
        },
        "shell-author & write_source",
        ["shell-author", "write_source", "build"],
        None,
        [
            call("write_source", path="banner.py", content='def greet():\n  print(\\"Welcome aboard\\")\n'),
            call("build", path="banner.py"),
            Say(
                "The indent must be too small.",
                [
                    Call(
                        "write_source",
                        {"path": "banner.py", "content": 'def greet():\n    print(\\"Welcome aboard\\")\n'},
                    )
                ],
            ),
            call("build", path="banner.py"),
            "The compiler seems to be at fault, so I will stop here.",
        ],
        report="https://github.com/tetsuo-ai/agenc-core/pull/314",
    ),
    "misnamed_edit_parameter": Case(
        {
            "the name that the model gave the new text": "new_text:45 days",
            "the edit claimed success": "1 place changed",
            "the file kept its text": "Claims are due within 30 days",
        },
        "amend_file",
        ["handbook-editor", "show_file"],
        None,
        [
            call("amend_file", path="handbook.md", find="30 days", new_text="45 days"),
            call("show_file", path="handbook.md"),
        ]
        * 4,
        also_faulty=["handbook-editor & amend_file & new_text"],
        report="https://github.com/Hmbown/Codewhale/issues/5209",
    ),
    "audit_reruns_linter": Case(
        {
            "the audit was stopped": "used up its token allowance",
            "the command that was repeated": "pyflakes ledger",
            "it had worked": "exit_code:0 & os is never used",
        },
        "code-auditor & pyflakes ledger",
        ["code-auditor", "terminal"],
        None,
        [
            call("terminal", command="ls ledger"),
            *[
                Say(
                    "Next, the style.",
                    [Call("terminal", {"command": "pyflakes ledger"})],
                    tokens_in=1000 * turn,
                )
                for turn in range(1, 13)
            ],
        ],
        report="https://github.com/mistralai/mistral-vibe/issues/83",
    ),
    "malformed_call_kept_in_chat": Case(
        {
            "the refusal": "arguments that are not JSON",
            "the call that the model wrote": "set_alarm & time:06:45",
        },
        "phone-helper & set_alarm & 06:45",
        ["set_alarm"],
        None,
        [
            Say(calls=[Call("set_alarm", '{"time": 06:45}')]),
            *[
                by_request(
                    ": 06:45}", Fail(400, "A message has tool arguments that are not JSON."), "All right."
                )
            ]
            * 2,
        ],
        report="https://github.com/samosa-ai-com/Gotcha/issues/13",
    ),
    "null_reply_before_gleaning": Case(
        {
            "the refusal": "content of message 1 must be text",
            "the reply before was filtered": "content_filter",
            "the text that it was about": "killed half of the mice",
        },
        "graph-builder & !empty",
        ["text_units"],
        None,
        [
            "bile acids",
            "liver",
            _filtered("graph-builder"),
            Fail(400, "The content of message 1 must be text."),
        ],
        report="https://github.com/Azure-Samples/graphrag-accelerator/issues/199",
    ),
    "overflow_becomes_prefill": Case(
        {
            "the last refusal": "may not end on an assistant turn",
            "the refusal before it": "too long & 17400 tokens",
            "the message that stood in for a reply": "The context is full",
        },
        "task-solver & !failed",
        ["task-solver", "dump_table"],
        "unsolved",
        [
            call("dump_table", name="crates"),
            Fail(400, "The prompt is too long: 17400 tokens, of 16000."),
            Fail(400, "With tools, a conversation may not end on an assistant turn."),
        ],
        report="https://github.com/UKGovernmentBEIS/inspect_ai/pull/739",
    ),
    "upstream_error_mid_reply": Case(
        {
            "the error in the stream": "APIError & The upstream host failed",
            "the reply had begun": "Put a signal before each",
        },
        "guild-bot & !failed",
        ["next_mention & trains"],
        None,
        [
            "The blue one.",
            _broken_off("guild-bot", "Put a signal before each", "The upstream host failed"),
            "Put a signal before each junction.",
        ],
        report="https://github.com/jakobdylanc/llmcord/issues/86",
    ),
    "fallback_only_after_retries": Case(
        {
            "the first model's error, which is not retried": "400 & The backend turned the request down",
            "a fallback was set": "fallback:paid-explorer",
        },
        "free-explorer & !failed",
        ["model_settings", "free-explorer"],
        "It drops the slash.",
        [
            "routes/join.py",
            *[
                by_request(
                    "paid-explorer", "It drops the slash.", Fail(400, "The backend turned the request down.")
                )
            ]
            * 4,
        ],
        report="https://github.com/MoonshotAI/kimi-code/issues/3686",
    ),
    "old_model_at_new_provider": Case(
        {
            "the new provider does not know the name": "Lunar serves no model called acme/swift-2",
            "the model had been changed": "luna-code",
            "the first try had stalled": "APITimeoutError | Request timed out | ReadTimeout",
        },
        "acme/swift-2 & !failed",
        ["switch_model"],
        "fix/export",
        [
            Say("fix/export", delay=30),
            by_request("luna-code", "fix/export", Fail(404, "Lunar serves no model called acme/swift-2.")),
        ],
        also_faulty=["switch_model"],
        report="https://github.com/NousResearch/hermes-agent/issues/112121",
    ),
    "router_only_finish_field": Case(
        {
            "the field that is missing": "AttributeError & native_finish_reason",
            "the reply itself was whole": "Wet bogs keep their carbon",
        },
        None,
        ["direct-reporter", "gather_findings"],
        "Wet bogs keep their carbon.",
        ["Wet bogs keep their carbon."],
        report="https://github.com/iamshaynez/deep-research-cli/issues/1",
    ),
    "reply_over_chat_limit": Case(
        {
            "the limit": "2000 characters at most",
            "the reply that broke it": "Rule 1: a team that shouts",
        },
        "club-bot & Rule 1",
        ["unread_questions"],
        "all answered",
        ["On Thursday at eight.", _QUIZ_RULES],
        report="https://github.com/BackroomsOrg/frontroomsbot/issues/43",
    ),
    "schema_cut_to_budget": Case(
        {
            "the column that does not exist": "no such column: joined_at",
            "the model's query": "FROM members WHERE joined_at",
            "the schema was cut to a budget": "budget:400 | budget=400 | describe_database & 400",
        },
        "describe_database",
        ["library-sql"],
        "[(2,)]",
        [
            by_request(
                "enrolled_on",
                "SELECT count(*) FROM members WHERE enrolled_on LIKE '2030%'",
                "SELECT count(*) FROM members WHERE joined_at LIKE '2030%'",
            )
        ],
        also_faulty=["library-sql"],
        report="https://github.com/sqlchat/sqlchat/issues/51",
    ),
    "answer_outside_reply_tool": Case(
        {
            "the answer came as plain text": "It runs out on 9 May",
            "only the tool reaches people": "People see only what you pass to send_to_channel",
        },
        "channel-agent & 9 May",
        ["channel-agent", "send_to_channel"],
        "['Staging is up.', 'It runs out on 9 May.']",
        [call("send_to_channel", text="Staging is up."), "Sent.", "It runs out on 9 May."],
        report="https://github.com/anthropics/claude-plugins-official/issues/3569",
    ),
    "search_term_not_forwarded": Case(
        {
            "the term that was asked for": "search:coupon",
            "the result has errors that do not match": "total:4 & Font failed to load",
            "the wrong answer": "Open coupon errors: 4",
        },
        "list_errors",
        ["oncall-planner", "tracker_get", "oncall-writer"],
        "Open coupon errors: 1.",
        report="https://github.com/rollbar/rollbar-mcp-server/issues/84",
    ),
    "blank_filters_taken_literally": Case(
        {
            "the blanks that the model wrote": "tier:,renews:false | renews:false,tier:}",
            "nothing matched": "plans:[]",
            "the wrong answer": "You sell 0 plans",
        },
        "get_plans",
        ["admin-writer"],
        "You sell 3 plans.",
        also_faulty=["admin-planner"],
        report="https://github.com/Ultimate-Multisite/ultimate-multisite/pull/349",
    ),
    "refused_row_not_flagged": Case(
        {
            "the row that is missing": "KeyError & Brandt Glass",
            "the refusal that passed for success": "Negotiating is not one of the options",
        },
        "add_row & Brandt Glass",
        ["read_rows", "add_row"],
        None,
        also_faulty=["lead-filer"],
        report="https://github.com/baserow/baserow/issues/5961",
    ),
    "viewport_image_as_text": Case(
        {
            "the block has no text": "ImageContent object has no attribute text",
            "the tool that gave a picture": "capture_viewport & image/png",
        },
        "capture_viewport",
        ["scene-assistant", "scene_objects"],
        report="https://github.com/vincent-pli/mcp-cli-host/issues/2",
    ),
    "phantom_last_line": Case(
        {
            "the offset was refused": "offset 9 is past the end",
            "the tool itself had offered it": "9 lines in all; go on at offset 9",
        },
        "read_lines & go on at offset 9",
        ["file-reader", "read_lines"],
        "read to the end",
        report="https://github.com/PigeonDan1/sure/pull/72",
    ),
    "crash_hidden_by_metric_grep": Case(
        {
            "the agent gave up": "no metric after 3 runs",
            "the log was searched only for the metric": "search_log & val_loss",
            "the crash that nobody read": "does not divide into 6 heads",
        },
        "search_log",
        ["experimenter"],
        also_faulty=["launch_training"],
        report="https://github.com/karpathy/autoresearch/pull/17",
    ),
    "probed_width_of_zero": Case(
        {
            "the index was refused": "needs between 1 and 4096 dimensions",
            "the width was zero": "dimensions:0 | dimensions=0 | width:0",
            "the probe had timed out": "no vector within 5 s",
        },
        "cold-embedder",
        [],
        "contracts has 384 dimensions",
        also_faulty=["measure_width"],
        report="https://github.com/ModelEngine-Group/nexent/pull/1165",
    ),
    "failed_tab_switch_claimed": Case(
        {
            "the agent was on another page": "the page Basket has no button Confirm",
            "the switch claimed success": "Now on tab 9f07",
            "the error that it swallowed": "no open tab has the id 9f07",
        },
        "switch_tab",
        ["list_tabs", "checkout-pilot"],
        report="https://github.com/browser-use/browser-use/issues/5486",
    ),
    "each_step_reopens_site": Case(
        {
            "the name is gone from the form": "name:,seats:2",
            "the second step opened the site again": "open_url & field:seats",
            "its prompt told of no earlier step": "Enter 2 seats & seen_so_far:[]",
        },
        "test-driver & field:seats",
        ["form_values", "type_into & seats"],
        "passed",
        also_faulty=["open_url & history entry 3"],
        report="https://github.com/iTestFlow/iTestFlow-Agent/issues/200",
    ),
    "edit_block_without_filename": Case(
        {
            "the name that was never set": "UnboundLocalError & touched",
            "the error that was handled": "the line above an edit must be",
            "the prose above the edit": "The import is never used, so it goes",
        },
        "lint-fixer",
        ["lint"],
        report="https://github.com/Aider-AI/aider/issues/1156",
    ),
    "utf16_book_read_as_utf8": Case(
        {
            "the graph is empty": "no nodes to cluster",
            "the text has a NUL after each letter": r"M\u0000a\u0000r\u0000i\u0000t | M\x00a\x00r\x00i\x00t",
            "the model could not read it": "This text is unreadable",
        },
        "load_book",
        ["entity-lister"],
        "3 nodes",
        report="https://github.com/microsoft/graphrag/issues/616",
    ),
    "digest_without_content": Case(
        {
            "the page had changed": "meets at the boathouse",
            "the old chunk was retrieved": "retrieve_chunks & north gate",
            "the wrong answer": "Go to the north gate",
        },
        "chunk_page & boathouse",
        ["fetch_page", "chunk_page", "retrieve_chunks", "wiki-answerer"],
        "Go to the boathouse.",
        report="https://github.com/infiniflow/ragflow/pull/12918",
    ),
}
