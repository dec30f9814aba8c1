"""Reported bugs in agents that use only a model's SDK, or none."""

import json
from itertools import pairwise

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request, unanswered_calls
from tests.model_server import Call, Fail, Say, Verbatim, call


def _check_result_order(request):
    asked = set()
    for place, message in enumerate(request.json["messages"]):
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_result" and block["tool_use_id"] not in asked:
                return Fail(400, f"messages.{place}: a tool_result has no tool_use before it.")
            asked.add(block.get("id"))
    return "Row F, seat 9 is yours."


def _check_tools_given(request):
    if "tools" not in request.json:
        return Fail(400, "A request with tool_use or tool_result blocks must define tools.")
    return "It is 62 cm deep."


def _check_calls_answered(request):
    if missing := unanswered_calls(request):
        return Fail(400, f"No tool message answers {min(missing)}.")
    return "It is a mono clip of 4 seconds."


def _check_roles(request):
    roles = [message["role"] for message in request.json["messages"]]
    if ("assistant", "assistant") in pairwise(roles):
        return Fail(400, "Two assistant messages cannot follow each other.")
    return "A skip costs 185 a week."


def _stream_of(model, *contents):
    """A stream whose deltas need not be text."""
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
    choices = [{"delta": {"role": "assistant", "content": each}, "finish_reason": None} for each in contents]
    choices.append({"delta": {}, "finish_reason": "stop"})
    events = [json.dumps({**head, "choices": [{"index": 0, **choice}]}) for choice in choices]
    return Verbatim("".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]), "text/event-stream")


def _thought(text):
    return [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]


def _open_case(otherwise):
    """A model that mends its request once it is told what is missing."""
    mended = call("http_post", path="/cases", body={**_CASE, "urgency": "low"})
    return by_request("HD-3308", "I opened HD-3308.", by_request("urgency is required", mended, otherwise))


_CASE = {"subject": "Franking machine jammed"}
_POST_CASE = call("http_post", path="/cases", body=_CASE)
_CHOIR = "/dav/calendars/choir/main/"
_CITATION = {"date": "2029", "journal": "Field Notes", "volume": "18"}
_COUNT_ROWS = by_request(
    "418 rows",
    "It has 418 rows.",
    by_request(
        "pass --delimiter",
        call("shell", command="rowcount --delimiter=tab harvest.csv"),
        call("shell", command="rowcount harvest.csv"),
    ),
)

CASES: dict[str, Case] = {
    "tide_table_error_as_final_answer": Case(
        {
            "the model's code used a name that it never imported": "result = median(heights)",
            "the tool failed": "name median is not defined",
        },
        "run_snippet & !failed",
        ["tide-analyst"],
        "4.2",
        [
            call("run_snippet", code="result = median(heights)"),
            call("run_snippet", code="import statistics\nresult = statistics.median(heights)"),
            "4.2",
        ],
        also_faulty=["tide-analyst"],
        report="https://github.com/crewAIInc/crewAI/issues/5156",
    ),
    "tutor_replies_stored_raw_and_rendered": Case(
        {
            "the window holds one reply in both forms": "Model a delta in sand {cite:44} & (page 44)",
            "the class had been named": "I teach Form Two geography",
            "the answer": "Which class do you teach",
        },
        "recent_messages & Write the heading",
        [
            "store_message & role:user",
            "store_message & rivers",
            "store_message & delta",
            "recent_messages",
            "lesson-tutor",
        ],
        "Form Two: Rivers",
        [
            "Try rivers {cite:41}.",
            "Model a delta in sand {cite:44}.",
            by_request("Form Two", "Form Two: Rivers", "Which class do you teach?"),
        ],
        report="https://github.com/Tanzania-AI-Community/twiga/issues/331",
    ),
    "locally_handled_command_unseen_by_model": Case(
        {
            "the command that the model never saw": "Turn on the attic light",
            "the request that refers to it": "Make it dark there again",
            "the wrong light went off": "The pantry light is off",
        },
        "house-voice & on:false",
        ["house-voice", "set_light & pantry", "match_intent & Make it dark"],
        "The attic light is off.",
        [
            call("set_light", room="pantry", on=True),
            by_request(
                "attic", call("set_light", room="attic", on=False), call("set_light", room="pantry", on=False)
            ),
        ],
        report="https://github.com/home-assistant/core/issues/132392",
    ),
    "thread_rows_share_one_timestamp": Case(
        {
            "the provider refused the order": "a tool_result has no tool_use before it",
            "the call and its result were saved with one time": "14:02:31 & tool_use & tool_result",
        },
        "load_thread & tool_result",
        ["save_batch", "box-office", "load_thread"],
        "Row F, seat 9 is yours.",
        [call("pick_seat", show="matinee"), _check_result_order],
        report="https://github.com/mastra-ai/mastra/issues/3448",
    ),
    "drafter_rereads_same_diff_chunk": Case(
        {
            "the rounds ran out": "no review after 12 rounds",
            "the call that was repeated": "read_chunk & chunk_1.diff",
            "the read succeeded": "if heat >= limit",
        },
        "review-drafter",
        ["read_chunk"],
        None,
        [call("read_chunk", path="chunk_1.diff")] * 12,
        report="https://github.com/docker/docker-agent/pull/2123",
    ),
    "reasoning_deltas_arrive_as_lists": Case(
        {
            "a list was joined as text": "expected str instance, list found",
            "the content came as parts of thinking": "type:thinking & Seven twelves",
        },
        "ponder-small",
        ["resolve_alias"],
        "84 eggs.",
        [_stream_of("ponder-small", _thought("Seven twelves"), _thought(" make 84."), "84", " eggs.")],
        report="https://github.com/simonw/llm-mistral/issues/38",
    ),
    "spam_reason_quotes_the_post": Case(
        {
            "the reply did not parse": "JSONDecodeError & delimiter",
            "the reason holds a quotation": "It pushes a printer hotline on readers",
        },
        "forum-screen & It pushes",
        ["fetch_post & 612"],
        "[612]",
        [
            by_request(
                "bookmarks",
                '{"is_spam": false, "reason": "A real support question."}',
                by_request(
                    "hotline",
                    '{"is_spam": true, "reason": "It pushes a "printer hotline" on readers."}',
                    '{"is_spam": false, "reason": "It asks about a feature."}',
                ),
            )
        ]
        * 4,
        report="https://github.com/mozilla/kitsune/pull/6749",
    ),
    "task_server_misses_edit_on_disk": Case(
        {
            "the task had been marked done": "title:Sand the hull,status:done",
            "the server still gave it as pending": "next_task & title:Sand the hull,status:pending",
        },
        "next_task",
        ["write_plan"],
        "Varnish the deck",
        report="https://github.com/eyaltoledano/claude-task-master/issues/348",
    ),
    "runtime_makes_new_context_per_event": Case(
        {
            "None was iterated": "NoneType object is not iterable",
            "the second event had no readings": "readings:None | readings=None | readings = None",
            "the first event had found them": "Long Ford & 2.37",
        },
        None,
        ["highest_reading"],
        "Long Ford",
        report="https://github.com/mofa-org/mofa/issues/532",
    ),
    "resumed_chat_keeps_cached_agent": Case(
        {
            "another session had been resumed": "Resumed garden",
            "the model was sent the session before": "We settled on the night train",
            "the answer": "On taking the night train",
        },
        "resume_session",
        ["load_session", "chat-gateway"],
        "On planting quince.",
        ["Good morning to you.", by_request("quince", "On planting quince.", "On taking the night train.")],
        also_faulty=["chat-gateway & On taking the night train"],
        report="https://github.com/NousResearch/hermes-agent/pull/10702",
    ),
    "calendar_listed_by_relative_path": Case(
        {
            "the calendar was listed without its host": f"url:{_CHOIR}",
            "that path gave no events": f"list_events & {_CHOIR} & []",
            "the answer": "The choir has nothing on that day",
        },
        "list_calendars",
        ["diary-aide", "list_events"],
        "A dress rehearsal.",
        [
            call("list_calendars"),
            by_request(
                "cloud.example",
                call("list_events", calendar_url=f"https://cloud.example{_CHOIR}", day="2031-06-12"),
                call("list_events", calendar_url=_CHOIR, day="2031-06-12"),
            ),
            by_request("Dress rehearsal", "A dress rehearsal.", "The choir has nothing on that day."),
        ],
        also_faulty=["list_events"],
        report="https://github.com/dominik1001/caldav-mcp/issues/9",
    ),
    "lead_agent_answers_with_correction_only": Case(
        {
            "the answer fell short": "the answer covers 1 of 4 files",
            "the lead gave only what it had checked": "One note after checking & scale.cfg",
            "the workers had answered in full": "oven.cfg 7101 | mixer.cfg 7244 | till.cfg 7452",
        },
        "port-lead & One note after checking",
        ["port-lead", "port-worker", "delegate", "view_file"],
        None,
        [
            Say(
                calls=[
                    Call("delegate", {"paths": ["oven.cfg", "mixer.cfg"]}),
                    Call("delegate", {"paths": ["scale.cfg", "till.cfg"]}),
                ]
            ),
            "oven.cfg 7101, mixer.cfg 7244",
            "scale.cfg 7390, till.cfg 7452",
            call("view_file", path="scale.cfg"),
            "One note after checking: scale.cfg does use 7390.",
        ],
        report="https://github.com/voidfreud/pi-agents/issues/32",
    ),
    "template_marker_as_function_name": Case(
        {
            "the name that the model called": "assistant <|recipient|> all",
            "the function that was on offer": "execute_service",
            "the arguments were sound": "fan.greenhouse & turn_on",
        },
        "home-local-8b",
        ["exposed_devices"],
        "fan.greenhouse: turn_on done",
        [
            call("assistant <|recipient|> all", entity="fan.greenhouse", service="turn_on"),
            call("execute_service", entity="fan.greenhouse", service="turn_on"),
        ],
        report="https://github.com/jekalmin/extended_openai_conversation/issues/268",
    ),
    "device_ids_left_out_of_overview": Case(
        {
            "the id that the model guessed": "unknown entity cover.studio_blind",
            "the overview gave a name and no id": "name:Studio Blind & area:Studio",
        },
        "home_overview",
        ["hall-speaker", "lower_slowly"],
        "Studio Blind is going to 30%.",
        [
            by_request(
                "zb_motor_04",
                call("lower_slowly", entity_id="cover.zb_motor_04", percent=30),
                call("lower_slowly", entity_id="cover.studio_blind", percent=30),
            )
        ],
        also_faulty=["hall-speaker"],
        report="https://github.com/home-assistant/core/issues/174585",
    ),
    "follow_up_sent_without_tool_list": Case(
        {
            "the provider wanted the tools": "blocks must define tools",
            "the history held a call and its result": "snow_depth & 62 cm",
        },
        "piste-voice & !failed",
        ["piste-voice", "snow_depth", "transcribe"],
        "It is 62 cm deep.",
        [call("snow_depth", slope="north run"), _check_tools_given],
        report="https://github.com/livekit/agents/issues/1048",
    ),
    "rejection_body_withheld_from_agent": Case(
        {
            "the service said what was missing": "422 & field urgency is required",
            "the model was told nothing": "The tool failed and gave no message",
            "the answer": "I could not open the case",
        },
        "http_post",
        ["helpdesk-hand"],
        "I opened HD-3308.",
        [
            _POST_CASE,
            _open_case(_POST_CASE),
            _open_case(_POST_CASE),
            _open_case("I could not open the case."),
        ],
        report="https://github.com/Toloka/tolokaforge/issues/444",
    ),
    "audio_result_gets_no_tool_message": Case(
        {
            "a call had no answer": "No tool message answers call_1_2",
            "its result held only audio": "type:audio & audio/wav",
        },
        "read_media",
        ["group-bot", "file_info"],
        "It is a mono clip of 4 seconds.",
        [
            Say(calls=[Call("file_info", {"path": "owl.wav"}), Call("read_media", {"path": "owl.wav"})]),
            _check_calls_answered,
        ],
        also_faulty=["group-bot & !failed"],
        report="https://github.com/AstrBotDevs/AstrBot/pull/9691",
    ),
    "partial_citation_update_headed_success": Case(
        {
            "the field was missing": "KeyError & journal",
            "the update skipped it and claimed success": "Successfully updated K7PQ & Skipped:[journal",
            "the item is of a kind without that field": "kind:webpage",
        },
        "update_item",
        ["shelf-keeper", "get_item"],
        "Lichens of old walls. Field Notes 18 (2029)",
        [
            call("update_item", key="K7PQ", fields=_CITATION),
            by_request(
                "Successfully updated",
                "The record is mended.",
                call("update_item", key="K7PQ", fields={"kind": "article", **_CITATION}),
            ),
            "The record is mended.",
        ],
        report="https://github.com/54yyyu/zotero-mcp/pull/478",
    ),
    "null_fails_to_clear_crm_field": Case(
        {
            "the field was to be cleared": "size_band:None",
            "the success still held the old value": "status:200 & size_band:51-200",
        },
        "update_record",
        ["crm-clerk"],
        "Cleared. Size band: None",
        report="https://github.com/margince/margince/issues/418",
    ),
    "lookup_created_without_seed_rows": Case(
        {
            "there was no first row": "IndexError & list index out of range",
            "the lookup was empty": "count:0 & rows:[]",
            "it had been created with rows to seed it": "create-lookup & Unripe",
        },
        "sync_schema",
        ["read_rows"],
        "Crate.ripeness defaults to Unripe",
        report="https://github.com/Advance-Technologies-Foundation/clio/issues/1303",
    ),
    "stderr_notice_displaces_stdout": Case(
        {
            "the turn had no answer": "the turn ended on a tool call with no answer",
            "stdout gave the reason": "cannot split the header",
            "the model saw only the notice": "Command failed: notice: a newer runtime is available",
        },
        "shell",
        ["sandbox_exec", "code-runner"],
        "It has 418 rows.",
        [_COUNT_ROWS] * 4,
        report="https://github.com/tinyhumansai/openhuman/pull/4128",
    ),
    "untagged_reply_bound_into_book": Case(
        {
            "one reply was source text and stray tokens": "La mer monte & [unused17]",
            "the prompt asked for tags": "between <out> and </out>",
        },
        "book-translator & [unused17]",
        ["book-translator", "split_book", "write_book"],
        "The lighthouse is empty. The sea is rising. Nobody comes.",
        [
            "<out>The lighthouse is empty.</out>",
            "[unused17] La mer monte [multimodal][unused4]",
            *[by_request("La mer monte", "<out>The sea is rising.</out>", "<out>Nobody comes.</out>")] * 2,
        ],
        report="https://github.com/hydropix/TranslateBooksWithLLMs/issues/127",
    ),
    "block_request_with_retired_field": Case(
        {
            "the request was refused": "the manager answered 400",
            "the field that the manager does not take": "unexpected field host_list",
        },
        "block_address",
        ["manager_put", "soc-planner", "open_incident"],
        "blocked 203.0.113.45",
        also_faulty=["manager_put"],
        report="https://github.com/gensecaihq/Wazuh-Autopilot/issues/19",
    ),
    "stake_on_evenly_split_pool": Case(
        {
            "the formula divided by zero": "ZeroDivisionError",
            "the pools were equal and huge": "yes_pool & no_pool & 7e+18 | yes_pool & no_pool & 7e18",
        },
        "fetch_market",
        ["market-forecaster"],
        "Stake 30% of the purse.",
        ['{"p_yes": 0.8}'],
        report="https://github.com/gnosis/prediction-market-agent-tooling/issues/413",
    ),
    "helper_report_follows_assistant_turn": Case(
        {
            "the server refused the roles": "Two assistant messages cannot follow each other",
            "the helper's report was sent as the assistant's": "assistant & The cheapest skip costs 185",
        },
        "errand-bot & !failed",
        ["errand-bot", "collect_helper"],
        "A skip costs 185 a week.",
        ["I have set a helper on it.", _check_roles],
        report="https://github.com/HKUDS/nanobot/pull/2479",
    ),
}
