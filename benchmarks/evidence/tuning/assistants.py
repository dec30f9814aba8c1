"""Reported bugs in assistants and pipelines that use no framework."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call


def _until_there_is_output(request):
    last = request.json["messages"][-1]
    if last["role"] == "tool" and last["content"]:
        return "The folder is there."
    text = "Nothing came back, so it cannot have run." if last["role"] == "tool" else ""
    return Say(text, [Call("remote_shell", {"command": "mkdir -p /srv/tides"})])


def _check_call_id(request):
    given = request.json["messages"][-1]["tool_call_id"]
    if len(given) != 9 or not given.isalnum():
        return Fail(400, f"A tool call id has to be nine letters or digits, and {given} is not.")
    return "Version 2.3."


def _count_breakpoints(request):
    count = request.body.count(b'"cache_control"')
    if count > 4:
        return Fail(400, f"No more than 4 blocks may carry cache_control; this request has {count}.")
    return "58 packets."


def _check_roles(request):
    if any(not message["role"] for message in request.json["messages"]):
        return Fail(400, "messages[0].role is not one of system, user, assistant and tool.")
    return "In gates.go too."


def _check_reasoning_items(request):
    for place, item in enumerate(request.json["input"]):
        if item.get("type") == "reasoning" and "summary" not in item:
            return Fail(400, f"input[{place}] lacks the required field summary.")
    return "Insert the rows in one batch."


def _summary_or_next_suite(request):
    if "tools" in request.json and request.json.get("tool_choice") != "none":
        return call("run_tests", folder="export")
    return "The suites for billing and rota pass."


def _style_or_summarise(request):
    knows_style = b"HEADING_1" in request.body
    if request.json["model"] == "session-summariser":
        return "The newsletter still needs its heading." + (" Use HEADING_1." if knows_style else "")
    if request.json["messages"][-1]["content"] == "styled":
        return "The heading is in place."
    style = "HEADING_1" if knows_style else "BIG_TITLE"
    return Say("I will format the heading now.", [Call("style_document", {"style": style})])


_CLICK = by_request("Next sailing", '{"done": {"text": "At 16:40."}}', '{"click_element": {"index": 14}}')
_JOBS = [{"name": "pollen", "url": "https://air.example/feed?token=demo", "every": "day"}]

CASES: dict[str, Case] = {
    "row_cap_added_to_pragma": Case(
        {
            "the database stumbled on a LIMIT": "near LIMIT: syntax error",
            "the model's statement had none": "PRAGMA table_info(ferries)",
        },
        "execute_sql & !failed",
        ["warehouse-guide", "execute_sql & sqlite_master"],
        "Their names and berths.",
        [
            call("execute_sql", sql="SELECT name FROM sqlite_master"),
            call("execute_sql", sql="PRAGMA table_info(ferries)"),
            "Their names and berths.",
        ],
        report="https://github.com/datahub-project/analytics-agent/issues/14",
    ),
    "printed_rows_indexed_as_table": Case(
        {
            "a text was divided": "unsupported operand & str & int",
            "the model's code indexes the result as rows": "rows[0][0] // 8",
            "the tool gave a text": "(37,)",
        },
        "snippet-writer",
        ["query_members", "run_snippet"],
        None,
        ["rows = query_members('SELECT count(*) FROM members')\nanswer = rows[0][0] // 8"],
        report="https://github.com/huggingface/smolagents/issues/338",
    ),
    "event_start_stripped_by_schema": Case(
        {
            "the start that was asked for": "start:2031-05-09T14:00",
            "the start that was stored": "start:2031-05-06T08:12",
        },
        "create_event",
        ["diary-keeper", "agenda"],
        "Boiler service starts at 2031-05-09T14:00",
        [call("create_event", subject="Boiler service", start="2031-05-09T14:00", end="2031-05-09T15:00")],
        report="https://github.com/Softeria/ms-365-mcp-server/issues/241",
    ),
    "quiet_command_run_again": Case(
        {
            "the agent gave up": "task unfinished after 6 rounds",
            "the command that it kept running": "mkdir -p /srv/tides",
            "the model took no output for no run": "Nothing came back, so it cannot have run",
        },
        "remote_shell",
        ["ops-runner"],
        "The folder is there.",
        [_until_there_is_output] * 6,
        also_faulty=["ops-runner & Nothing came back"],
        report="https://github.com/mudler/LocalAGI/pull/158",
    ),
    "no_match_fails_scheduled_check": Case(
        {
            "the job was marked as failed": "scheduled job had 1 failed tool call",
            "the command was a search": "grep overheat kiln.log",
            "it completed, with exit code 1": "status:completed & exit_code:1",
        },
        None,
        ["night-watch", "exec_command"],
        "No, the log shows no overheating.",
        [call("exec_command", command="grep overheat kiln.log"), "No, the log shows no overheating."],
        report="https://github.com/openclaw/openclaw/pull/115737",
    ),
    "call_id_given_turn_prefix": Case(
        {
            "the refusal": "tool call id has to be nine letters or digits",
            "the id that was sent back": "4107-Xk29fLq7b",
        },
        "breeze-coder & !failed",
        ["breeze-coder", "view_file"],
        "Version 2.3.",
        [Say(calls=[Call("view_file", {"path": "deps.toml"}, "Xk29fLq7b")]), _check_call_id],
        report="https://github.com/editor-code-assistant/eca/issues/233",
    ),
    "relay_restarts_call_ids": Case(
        {
            "the history was refused": "message 5 repeats the id call_0",
            "the first call with that id": "call_0 & topic:bees",
            "the second call with that id": "call_0 & topic:honey",
        },
        "relayed-chat & topic:honey",
        ["relayed-chat", "find_note"],
        "31 jars.",
        [
            Say(calls=[Call("find_note", {"topic": "bees"}, "call_0")]),
            "One hive swarmed.",
            Say(calls=[Call("find_note", {"topic": "honey"}, "call_0")]),
            "31 jars.",
        ],
        report="https://github.com/craft-ai-agents/craft-agents-oss/pull/753",
    ),
    "fifth_cache_breakpoint": Case(
        {
            "the refusal": "No more than 4 blocks may carry cache_control",
            "the system prompt is marked": "seed library & ephemeral",
            "the messages are marked too": "borlotti: 58 packets & ephemeral",
        },
        "seed-clerk & !failed",
        ["seed-clerk", "packets_left"],
        "58 packets.",
        [call("packets_left", variety="borlotti"), _count_breakpoints],
        report="https://github.com/BlockRunAI/Franklin/issues/73",
    ),
    "old_chat_preamble_without_role": Case(
        {
            "the refusal": "messages[0].role is not one of",
            "the stored chat starts with a system turn": "speaker:system",
        },
        "orbit-4 & !failed",
        ["load_transcript", "site_settings"],
        "In gates.go too.",
        [_check_roles],
        report="https://github.com/sourcegraph/cody/issues/4378",
    ),
    "reasoning_item_lacks_summary": Case(
        {
            "the refusal": "input[1] lacks the required field summary",
            "that item is the earlier model's reasoning": "reasoning & One commit for each row would explain",
            "the session began on another model": "flint-flash",
        },
        "spark-pro & !failed",
        ["flint-flash"],
        "Insert the rows in one batch.",
        [
            Say("It commits too often.", reasoning="One commit for each row would explain it."),
            _check_reasoning_items,
        ],
        report="https://github.com/zai-org/feedback/issues/682",
    ),
    "link_target_translated": Case(
        {
            "the build found a dead link": "404 /doneren",
            "the model wrote that target": "[doneer](/doneren)",
            "the source had another": "[donate](/donate)",
        },
        "site-translator & /doneren",
        ["prerender & !failed"],
        None,
        report="https://github.com/PauseAI/pauseai-website/issues/255",
    ),
    "delimiter_quoted_in_explanation": Case(
        {
            "a scrap was submitted": "body:part. [[/notes]] | submit_revision & part. [[/notes]]",
            "the reply had a translation": "Trascina un pulsante sulla barra",
            "its notes name the delimiter": "I kept to one sentence in the [[article]] part",
        },
        "help-localiser",
        ["english_article", "submit_revision"],
        "Trascina un pulsante sulla barra per tenerlo a portata.",
        [
            "[[article]]Trascina un pulsante sulla barra per tenerlo a portata.[[/article]]\n"
            "[[notes]]I kept to one sentence in the [[article]] part. [[/notes]]"
        ],
        report="https://github.com/mozilla/sumo/issues/2528",
    ),
    "colon_dropped_after_key": Case(
        {
            "the reply did not parse": "JSONDecodeError & delimiter",
            "a key in it has no colon": "text Which one?",
        },
        "comic-translator & Which one",
        ["read_bubbles & page:2"],
        None,
        [
            '{"lines": [{"id": 0, "text": "It is raining again."}]}',
            '{"lines": [{"id": 0, "text": "Take the umbrella."}, {"id": 1, "text" "Which one?"}]}',
            '{"lines": [{"id": 0, "text": "The red one."}]}',
        ],
        report="https://github.com/koharu-rs/koharu/issues/1020",
    ),
    "compactor_asks_for_tool": Case(
        {
            "compaction failed": "compaction failed: no usable summary",
            "the model was asked for a summary": "Write a handover note",
            "it called a tool in its place": "run_tests & folder:export",
        },
        "workflow-coder & folder:export",
        ["workflow-coder", "run_tests"],
        "All three suites pass.",
        [
            call("run_tests", folder="billing"),
            call("run_tests", folder="rota"),
            _summary_or_next_suite,
            call("run_tests", folder="export"),
            "All three suites pass.",
        ],
        report="https://github.com/respawn-llc/kent/issues/695",
    ),
    "failed_attempt_lost_in_compaction": Case(
        {
            "the agent gave up": "no answer within 4 turns",
            "what the tool said each time": "unknown style BIG_TITLE, use HEADING_1",
            "the summary leaves the failure out": "The newsletter still needs its heading",
        },
        "session-summariser",
        ["document-aide", "style_document"],
        "The heading is in place.",
        [_style_or_summarise] * 8,
        report="https://github.com/openclaw/openclaw/issues/1084",
    ),
    "closing_tag_written_into_file": Case(
        {
            "the file does not parse": "TOMLDecodeError & line 3",
            "the model's content ends in markup": "workers = 2 </content>",
        },
        "pair-coder & </content>",
        ["write", "start_service"],
        None,
        [
            call(
                "write",
                path="kiosk.toml",
                content='port = 8443\nworkers = 2\n</content>\n<parameter name="intent">Add kiosk settings',
            ),
            "The settings are written.",
        ],
        report="https://github.com/can1357/oh-my-pi/issues/8502",
    ),
    "web_reader_none_on_refusal": Case(
        {
            "None was taken for a list": "NoneType object is not iterable",
            "which leaflet gave it": "read_web_pdf & bats.pdf & None",
            "the site had refused that one": "bats.pdf & status:403",
        },
        "read_web_pdf & bats.pdf",
        [],
        "3 pages stored",
        also_faulty=["http_get & bats.pdf"],
        report="https://github.com/agentuniverse-ai/agentUniverse/pull/644",
    ),
    "redaction_breaks_saved_jobs": Case(
        {
            "the job list does not parse": "JSONDecodeError & delimiter",
            "the model's text was sound": "token=demo, every:day",
            "redaction took the quote and the comma": "token=*** every:day",
        },
        "redact",
        ["cron-keeper", "write_file", "due_jobs"],
        "pollen",
        [call("write_file", path="jobs.json", content=json.dumps(_JOBS))],
        report="https://github.com/NousResearch/hermes-agent/pull/60599",
    ),
    "any_similarity_passes_gate": Case(
        {
            "the match was a poor one": "octagon & similarity:0.31",
            "the prompt gave its answer as verified": "The verified answer is 20 diagonals",
        },
        "maths-tutor",
        ["nearest_solved"],
        "900 degrees.",
        [by_request("900 degrees", "900 degrees.", "They add up to 20.")],
        report="https://github.com/Shubhamsaboo/awesome-llm-apps/pull/1051",
    ),
    "unknown_action_parsed_as_empty": Case(
        {
            "the agent ran out of steps": "stopped at the limit of 5 steps",
            "the action that the model named": "click_element & index:14",
            "the action that was performed was empty": "perform & action:{}",
        },
        "page-pilot & click_element",
        ["perform"],
        "At 16:40.",
        [_CLICK] * 5,
        report="https://github.com/browser-use/web-ui/issues/620",
    ),
    "bad_escape_discards_facts": Case(
        {
            "the extractor's reply has a broken escape": "Lives in 成u90f",
            "nothing was stored": "added:0",
            "the advice ignores the allergy": "noodles in peanut sauce",
        },
        "fact-extractor",
        ["remember", "recall", "meal-adviser"],
        None,
        [
            r'{"facts": ["Lives in \u6210\u90f", "Cannot eat peanuts"]}',
            by_request("eat peanuts", "Try steamed fish.", "Try noodles in peanut sauce."),
        ],
        report="https://github.com/mem0ai/mem0/issues/4540",
    ),
    "notepad_of_earlier_session": Case(
        {
            "the answer is about the old task": "I will go on with phase 3 of the ledger move",
            "the new session was given the old note": "tuesday & Ledger move: phase 2 of 3 is done",
            "what the user had asked": "colours of the map legend",
        },
        "working_memory & tuesday",
        ["project-coder", "add_note"],
        "I will start with the legend's palette.",
        [
            Say("Two phases are done.", [Call("add_note", {"text": "Ledger move: phase 2 of 3 is done."})]),
            by_request(
                "Ledger move",
                "I will go on with phase 3 of the ledger move.",
                "I will start with the legend's palette.",
            ),
        ],
        report="https://github.com/Yeachan-Heo/oh-my-codex/issues/1624",
    ),
    "example_joined_letter_by_letter": Case(
        {
            "the missing key is a placeholder, one letter to a line": "KeyError & s e p a r a t o r",
            "the examples came as one text": "city entity{separator}Nansen",
        },
        "load_prompts",
        [],
        "entity<>Fram<>ship",
        ["", "entity<>Fram<>ship"],
        report="https://github.com/Cinnamon/kotaemon/issues/591",
    ),
    "both_fact_sources_unavailable": Case(
        {
            "there were no figures": "NoneType object is not subscriptable",
            "the main source timed out": "filings service sent nothing for BRLW",
            "the fallback could not start": "cannot run program python3",
        },
        "filed_facts",
        [],
        None,
        also_faulty=["quote_helper", "financial_facts"],
        report="https://github.com/CadeYu/spring-alpha/issues/1",
    ),
    "invalid_arguments_halt_session": Case(
        {
            "the arguments were refused": "ValidationError & offset & valid integer",
            "the model gave a range for a number": "offset:40-50",
        },
        "terminal-coder & offset:40-50",
        ["terminal-coder", "read_part"],
        "224 degrees.",
        [
            call("read_part", path="oven.cfg"),
            call("read_part", path="oven.cfg", offset="40-50"),
            call("read_part", path="oven.cfg", offset=40),
            "224 degrees.",
        ],
        report="https://github.com/earendil-works/pi/pull/137",
    ),
}
