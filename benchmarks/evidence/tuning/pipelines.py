"""Reported bugs in pipelines, tool servers and agents that use a model's SDK, or none."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Fail, Say, call


def _check_tool_names(request):
    names = [each["name"] for each in request.json["tools"]]
    return "With tabs." if len(set(names)) == len(names) else Fail(400, "tools: two tools share a name.")


def _check_message_fields(request):
    if any(set(message) - {"role", "content"} for message in request.json["messages"]):
        return Fail(400, "messages.1: spoken_by and heard_by are not allowed here.")
    return "A bed, and ribbons for sale."


def _by_size(text):
    """A turn that reports the tokens of the request that it was sent."""
    return lambda request: Say(text, tokens_in=len(request.body) // 4)


def _dense_tokens(text):
    """A model with a window of 2000 tokens, of 1.7 characters each."""

    def turn(request):
        tokens = int(sum(len(message["content"]) for message in request.json["messages"]) / 1.7)
        if tokens > 2000:
            return Fail(400, f"The prompt has {tokens} tokens, and the window holds 2000.")
        return Say(text, tokens_in=tokens)

    return turn


def _metric(dialect):
    return json.dumps({"name": "books_out", "expression": "count(*)", "dialect": dialect})


_REVIEW = [
    {"path": "rota.sh", "line": 42, "body": "Quote the filter."},
    {"path": "rota.sh", "line": 7, "body": "The header should list jq."},
]
_NEW_POSTAGE = ["# Postage rules", "def postage(grams):", "    return 240 if grams > 100 else 95"]

CASES: dict[str, Case] = {
    "fitness_status_with_null_section": Case(
        {
            "None was read as a mapping": "NoneType object has no attribute get",
            "the section that was null": "heatAdaptation:None",
        },
        "watch_metrics",
        ["ride-coach", "training_status"],
        "You were building, with a VO2 max of 47.3.",
        [call("training_status", day="2031-05-09"), "You were building, with a VO2 max of 47.3."],
        also_faulty=["training_status"],
        report="https://github.com/Taxuspt/garmin_mcp/issues/172",
    ),
    "archive_search_without_contact": Case(
        {
            "the archive refused": "the archive requires a contact address",
            "the model was given an empty success": "no identifiers to summarise",
            "the answer": "Nobody has deposited such a study",
        },
        "query_archive",
        ["lab-aide", "find_studies"],
        "Yes: EX-5120.",
        [
            call("find_studies", term="barley drought"),
            by_request("EX-5120", "Yes: EX-5120.", "Nobody has deposited such a study."),
        ],
        also_faulty=["find_studies"],
        report="https://github.com/MCPmed/GEOmcp/issues/4",
    ),
    "bakery_source_edited_then_built": Case(
        {
            "the name that was not found": "KeyError & Crï¿½me",
            "the edit wrote replacement characters": "now reads & Cr\ufffdme",
            "it was only meant to change the limit": "max_order=12 & max_order=20",
        },
        "swap_text",
        ["shop-coder", "load_shop"],
        "120",
        [call("swap_text", path="shop.ini", old="max_order=12", new="max_order=20")],
        report="https://github.com/anthropics/claude-code/issues/85842",
    ),
    "scenario_judge_and_code_agent": Case(
        {
            "the judge saw silence": "The agent gave no reply at all",
            "the agent had crashed": "KeyError & SAILINGS_URL",
        },
        "execute_agent",
        ["scenario-judge"],
        None,
        [
            by_request(
                "08:40",
                '{"met": true, "reason": "It gives the time."}',
                '{"met": false, "reason": "The agent gave no reply at all."}',
            )
        ],
        report="https://github.com/langwatch/tasks/issues/477",
    ),
    "handbook_uploaded_a_second_time": Case(
        {
            "the old passage was retrieved": "retrieve & 28 pounds | Answer from this passage & 28 pounds",
            "the second upload had the new price": "marina.pdf & 34 pounds",
            "the index kept both uploads": "passages_in_index:4",
        },
        "ingest & 34 pounds",
        ["ingest", "retrieve", "handbook-reader"],
        "34 pounds a night.",
        [by_request("28 pounds", "28 pounds a night.", "34 pounds a night.")],
        also_faulty=["retrieve"],
        report="https://github.com/param20h/PDF-Assistant-RAG/issues/376",
    ),
    "two_chats_await_approval": Case(
        {
            "the booking is missing": "the approved booking was not made",
            "one chat's approval fetched the other's plan": "chat-ines & chat-omar & release Rowan",
            "that plan was carried out": "Rowan is free",
        },
        "waiting_plan",
        ["room-planner", "hold_plan", "change_room"],
        "Birch is booked",
        report="https://github.com/mateaix/mateclaw/pull/457",
    ),
    "desktop_agent_reads_long_form": Case(
        {
            "the agent ran out of turns": "the desktop task used all 6 turns",
            "scrolling sent a key": "send_input & arrow-down",
            "the view stayed at the top": "scroll & Claim form / Region",
        },
        "scroll",
        ["desk-pilot", "send_input"],
        "KQ-8841",
        [by_request("KQ-8841", "KQ-8841", call("scroll", notches=3))] * 6,
        also_faulty=["send_input"],
        report="https://github.com/pensarai/apex/pull/523",
    ),
    "backup_server_tool_inventory": Case(
        {
            "the answer": "its restore tools have been removed",
            "the server has them": "strongbox.start_restore",
            "the lookup gave only the first three": "look_up_tools & strongbox.show_quota",
        },
        "look_up_tools",
        ["connect_server", "ops-helper"],
        "Yes, with start_restore.",
        [
            call("look_up_tools", query="strongbox"),
            by_request(
                "start_restore", "Yes, with start_restore.", "No: its restore tools have been removed."
            ),
        ],
        also_faulty=["ops-helper & have been removed"],
        report="https://github.com/anthropics/claude-code/issues/83592",
    ),
    "browser_step_on_allotment_form": Case(
        {
            "a field is missing": "actions & Field required",
            "the model gave only its thoughts and goal": "Element 9 joins the list & Press the join button",
        },
        "page-driver",
        ["page_state"],
        None,
        [
            call(
                "next_step",
                thinking="The page has loaded and shows a map link and a button. Element 9 joins the list.",
                goal="Press the join button.",
            )
        ],
        report="https://github.com/browser-use/browser-use/issues/3544",
    ),
    "browsing_agent_asked_for_notes": Case(
        {
            "the interpreter refused": "line 2 is not a browser action",
            "the model wrote general Python": "notes = Gas kilns fire faster",
        },
        "web-walker",
        ["visible_text", "run_browser_actions"],
        report="https://github.com/OpenHands/OpenHands/issues/4355",
    ),
    "anchored_edit_of_postage_rule": Case(
        {
            "the old rule still applies": "charged 95, not 240",
            "a whole file was put at one line": "first:1 & return 240 if grams > 100",
            "the file grew": "which has 5 lines",
        },
        "line-editor",
        ["show_file", "put_lines", "test_postage"],
        "passed",
        [call("put_lines", path="postage.py", first=1, lines=_NEW_POSTAGE)],
        also_faulty=["put_lines"],
        report="https://github.com/code-yeongyu/oh-my-openagent/issues/7495",
    ),
    "form_fields_given_editor_kinds": Case(
        {
            "the constraint failed": "CHECK constraint failed & known_editor",
            "the value that the model chose": "release_notes:Markdown",
        },
        "layout-designer",
        ["form_fields", "store_editors"],
        "3",
        report="https://github.com/MemberJunction/MJ/pull/2429",
    ),
    "review_of_rota_script": Case(
        {
            "the review was refused": "a comment could not be placed",
            "one comment is on line 7": "line:7 & The header should list jq",
            "the diff covers other lines": "@@ -41,3 +41,3 @@",
        },
        "pull-reviewer",
        ["pull_diff", "file_header", "post_review"],
        None,
        [json.dumps(_REVIEW)],
        report="https://github.com/max-sixty/tend/pull/252",
    ),
    "diary_lookup_for_one_day": Case(
        {
            "the service refused": "the calendar service answered 400",
            "the bounds were bare dates": "start:2031-06-17 & end:2031-06-18",
        },
        "diary-keeper",
        ["list_events"],
        "The piano tuner, at ten.",
        [call("list_events", start="2031-06-17", end="2031-06-18"), "The piano tuner, at ten."],
        also_faulty=["list_events"],
        report="https://github.com/amd/gaia/pull/2579",
    ),
    "event_drafted_from_mail": Case(
        {
            "a piece of the time was no number": "invalid literal for int() & 9-",
            "the form that the model wrote": "2031-09-23T15:45:00",
            "the form that was asked for": "YYYYMMDDTHHMMSS",
        },
        "mail-reader",
        ["selected_mail", "open_event"],
        "Boiler service, 23 September at 15:45",
        report="https://github.com/micz/ThunderAI/issues/746",
    ),
    "insight_checked_in_warehouse": Case(
        {
            "the query did not parse": "the statement does not parse near",
            "the model quoted with backticks": "FROM `dbo.hires`",
            "the warehouse's engine": "engine:SQL Server",
        },
        "insight-checker",
        ["describe_warehouse", "query_warehouse"],
        "61",
        [
            by_request(
                "SQL Server",
                "SELECT COUNT(*) FROM dbo.hires WHERE days_late > 0",
                "SELECT COUNT(*) FROM `dbo.hires` WHERE days_late > 0",
            )
        ],
        report="https://github.com/decisionbox-io/decisionbox-platform/issues/185",
    ),
    "own_key_chat_with_memory": Case(
        {
            "the refusal": "two tools share a name",
            "the request had the provider's memory tool beside the editor's": "memory_20250818 & open_buffer",
        },
        "own-key-chat",
        ["workspace_tools"],
        "With tabs.",
        ["Noted.", _check_tool_names],
        report="https://github.com/microsoft/vscode/issues/276110",
    ),
    "role_play_on_local_server": Case(
        {
            "the refusal": "spoken_by and heard_by are not allowed here",
            "the hub's fields were in the message": "spoken_by:innkeeper",
        },
        "stage-7b & !failed",
        ["stage-7b", "publish", "unread & pedlar"],
        "A bed, and ribbons for sale.",
        ["Come in out of the rain. What will it be?", _check_message_fields],
        also_faulty=["unread & pedlar"],
        report="https://github.com/modelscope/ms-agent/issues/574",
    ),
    "metric_authored_for_data_source": Case(
        {
            "the engine refused": "the engine has no dialect SQLITE",
            "the prompt asked for that dialect": "Set dialect to SQLITE",
        },
        "metric-author",
        ["data_source", "load_metric"],
        "loaded books_out",
        [by_request("SQLITE", _metric("SQLITE"), _metric("ANSI_SQL"))],
        report="https://github.com/Datus-ai/Datus-agent/pull/1292",
    ),
    "paper_written_then_refereed": Case(
        {
            "the timeout was really a refused key": "This key belongs to another provider",
            "the referee used the default model": "stock-mini",
            "the draft used the chosen one": "heron-chat",
        },
        "stock-mini",
        ["heron-chat"],
        "Seven.",
        [
            "Moss favours north walls, which stay damp for longer.",
            *[by_request("heron-chat", "Seven.", Fail(401, "This key belongs to another provider."))] * 2,
        ],
        report="https://github.com/SamuelSchmidgall/AgentLaboratory/issues/65",
    ),
    "regenerate_in_second_chat": Case(
        {
            "the open chat was about lentils": "open_chat & soup & red lentils",
            "the new answer is to the other chat's question": "touring bike & Try 60 psi",
        },
        "parlour-chat & Try 60 psi",
        ["parlour-chat & Around 65 psi", "open_chat"],
        "Twenty minutes will do.",
        [
            "About a quarter of an hour.",
            "Around 65 psi.",
            by_request("lentils", "Twenty minutes will do.", "Try 60 psi."),
        ],
        report="https://github.com/rijnb/chatty-server/issues/140",
    ),
    "thread_worker_with_compaction": Case(
        {
            "the worker gave up": "still too long after 5 compactions",
            "what it compacted again was already short": "Condense the thread & The build lacks a linker",
        },
        None,
        ["thread-agent", "thread-condenser"],
        "Install binutils.",
        [
            _by_size("No linker was found."),
            *[by_request("thread-condenser", _by_size("The build lacks a linker."), "Install binutils.")] * 5,
        ],
        report="https://github.com/hydro-project/infinity/pull/74",
    ),
    "workflow_builder_seeks_channel": Case(
        {
            "the agent gave up": "no workflow after 8 requests",
            "the call that it repeated found nothing": "list_resources & teamchat & []",
        },
        "list_resources & teamchat",
        ["canvas-builder", "list_resources"],
        None,
        [
            call("list_resources", integration="pager", kind="service"),
            *[call("list_resources", integration="teamchat", kind="channel")] * 7,
        ],
        also_faulty=["canvas-builder & teamchat"],
        report="https://github.com/superplanehq/superplane/issues/4123",
    ),
    "game_agent_scans_markets": Case(
        {
            "the window overflowed": "tokens, and the window holds 2000",
            "no scan had been dropped": "Vesta & Pallas & Hygiea",
        },
        "ore-hauler & !failed",
        ["scan_market", "ore-hauler"],
        "Sell here.",
        [_dense_tokens("Fly on."), _dense_tokens("Not yet."), _dense_tokens("Sell here.")],
        report="https://github.com/SpaceMolt/admiral/pull/10",
    ),
    "report_section_with_fallback": Case(
        {
            "the fallback's logging failed": "takes 2 positional arguments but 3 were given",
            "what led to the fallback": "the reply is not a JSON object",
            "the model wrote a list": "[{body:Bogs are our largest store of carbon",
        },
        "section-writer",
        ["gather_notes"],
        None,
        ['[{"body": "Bogs are our largest store of carbon."}]'],
        report="https://github.com/HKUDS/DeepTutor/issues/400",
    ),
}
