"""Bugs in agents that use no framework."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Fail, Say, Verbatim, call


def _check_inputs_are_objects(request):
    for place, message in enumerate(request.json["messages"]):
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_use" and not isinstance(block["input"], dict):
                return Fail(400, f"messages.{place}.content.0.tool_use.input: Input should be an object")
    return "37 packets are left."


def _chunk(model, text, is_last, **more):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": "stop" if is_last else None}
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
    return json.dumps({**head, "choices": [choice], **more})


def _stream(events, prefix="data: "):
    return Verbatim("".join(f"{prefix}{event}\n\n" for event in [*events, "[DONE]"]), "text/event-stream")


def _with_running_usage(model, tokens_in, *pieces):
    def usage(count):
        return {"prompt_tokens": tokens_in, "completion_tokens": count, "total_tokens": tokens_in + count}

    return _stream(
        _chunk(model, piece, count == len(pieces), usage=usage(count))
        for count, piece in enumerate(pieces, 1)
    )


def _unescaped_message(model, text):
    """A streamed message whose text is sent as UTF-8, where `Say` would escape it."""
    message = {"id": "m1", "type": "message", "role": "assistant", "model": model, "content": []}
    events = [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": 14, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 22}},
        {"type": "message_stop"},
    ]
    frames = [f"event: {each['type']}\ndata: {json.dumps(each, ensure_ascii=False)}\n\n" for each in events]
    return Verbatim("".join(frames), "text/event-stream")


def _batch(status, failed=0, error_file_id=None):
    batch = {"id": "batch_q7", "object": "batch", "status": status, "input_file_id": "file-in4"}
    counts = {"total": 14, "completed": 0, "failed": failed}
    return Verbatim(
        json.dumps(
            {**batch, "output_file_id": None, "error_file_id": error_file_id, "request_counts": counts}
        )
    )


_THANKS = "Say 本当にありがとうございました to them."
_REFUSED_GENERATION = {
    "message": "The arguments of book_expense do not fit its schema: total and tax are strings, not numbers.",
    "code": "tool_use_failed",
    "failed_generation": '{"name": "book_expense", "arguments": {"total": "12,480.00", "tax": "2,080.00"}}',
}
_BATCH_ERROR = {"custom_id": "q-1", "response": {"body": {"error": {"message": "top_p is not supported"}}}}
_LABEL_MAIL = by_request(
    "water bill", Fail(503, "The model is overloaded."), by_request("tents", "Offers", "Personal")
)
_FOLDS = " ".join(f"Fold {n}: roll the dough out, fold it in three and chill it." for n in range(1, 13))

CASES: dict[str, Case] = {
    "pet_shop_chat": Case(
        {
            "the newcomer had no session": "load_session & member-377 & None",
            "the newcomer's request went on from the other's reply": "previous_response_id & resp_1",
            "the answer": "You told me about your tortoise",
        },
        "shop-chat & You told me about",
        ["shop-chat", "load_session & member-377"],
        "None so far.",
        [
            "Offer it dandelion leaves.",
            by_request("resp_1", "You told me about your tortoise.", "None so far."),
        ],
        report="https://github.com/OrangeMiracle/chatGPTwebQQbot/pull/8",
    ),
    "boat_naming_chat": Case(
        {
            "the bot had given names": "Puffin, Skylark or Minnow",
            "the history has the two user turns side by side": (
                "three names for my dinghy.},{role:user,content:I like the second"
            ),
            "the answer": "I have not suggested any names yet",
        },
        "extend_chat & I like the second",
        ["extend_chat", "text_of & kind:text", "pocket-pal"],
        "It was Skylark.",
        [
            "Puffin, Skylark or Minnow.",
            by_request("Skylark", "It was Skylark.", "Hello! I have not suggested any names yet."),
        ],
        also_faulty=["pocket-pal & I have not suggested"],
        report="https://github.com/askrella/whatsapp-chatgpt/issues/150",
    ),
    "boiler_manual_import": Case(
        {
            "a chunk was gone": "has no chunk ck-0",
            "the first batch had stored it": "post_chunks & ck-0 & ck-15",
            "a second batch went to the same file": "post_chunks & manuals/boiler.md & ck-16",
        },
        "post_chunks & start:16",
        ["split_manual", "post_chunks", "manual-embed", "post_vector"],
        "19 chunks imported",
        report="https://github.com/veryfront/veryfront-code/pull/4491",
    ),
    "lido_help_desk": Case(
        {
            "the new version was said to be ready": "The sauna opens at 07:30 & version:2,status:ready",
            "the search found nothing": "search_notices & sauna & []",
            "the answer": "No notice mentions the sauna",
        },
        "add_notice & 07:30",
        ["add_notice & 09:00", "search_notices", "lido-desk"],
        "At 07:30.",
        [by_request("07:30", "At 07:30.", "No notice mentions the sauna.")],
        also_faulty=["search_notices"],
        report="https://github.com/get-convex/rag/issues/4",
    ),
    "seed_bank_agent": Case(
        {
            "the provider refused the call's input": "tool_use.input: Input should be an object",
            "the input that was sent back": "variety:borlotti",
        },
        "seed-clerk & !failed",
        ["seed-clerk", "count_packets"],
        "37 packets are left.",
        [call("count_packets", variety="borlotti"), _check_inputs_are_objects],
        report="https://github.com/manthanguptaa/water/issues/79",
    ),
    "lecture_recap": Case(
        {
            "the summary was a generator": "generator object has no attribute startswith",
            "the fallback was filed": "file_recap & No summary available",
        },
        None,
        ["transcribe", "file_recap"],
        "Trapped gas makes bread rise.",
        ["Trapped gas makes bread rise."],
        report="https://github.com/rmusser01/tldw_server/issues/522",
    ),
    "inbox_sorter": Case(
        {
            "the model call failed": "The model is overloaded",
            "the mail was a bill": "Your water bill of 64.20",
            "it was labelled all the same": "apply_label & e-72 & Other",
        },
        "mail-sorter & !failed",
        ["read_mail & e-72", "apply_label & e-72"],
        "{'e-71': 'Offers', 'e-73': 'Personal'}",
        [_LABEL_MAIL] * 12,
        report="https://github.com/ColeMurray/gmail-llm-labeler/pull/4",
    ),
    "tenant_metering": Case(
        {
            "the call's true input count": "harbour-7b & 430",
            "six times as much was charged": "charge & florist & 2580",
        },
        "harbour-7b",
        ["route_for", "charge"],
        "436 tokens used",
        [_with_running_usage("harbour-7b", 430, "Fresh", " stems", " for", " every", " day", ".")],
        also_faulty=["charge"],
        report="https://github.com/langfuse/langfuse/issues/8808",
    ),
    "photo_folder_agent": Case(
        {
            "a parameter was missing": "KeyError & command",
            "the model's call had only a purpose": "run_shell & purpose:count the files in /photos/coast",
        },
        "home-helper & run_shell,{purpose",
        ["home-helper", "read_note & Holiday pictures"],
        "You have 212.",
        [
            call("read_note", name="photos.txt"),
            call("read_note", name="albums.txt"),
            call("run_shell", purpose="count the files in /photos/coast"),
            call("run_shell", command="ls /photos/coast | wc -l"),
            "You have 212.",
        ],
        report="https://github.com/mattmezza/humux/issues/78",
    ),
    "office_channel_bot": Case(
        {
            "the post was refused": "invalid_blocks & needs at least 1 character",
            "the reply began in bold": "**Reception** hands them out",
            "the model took it as read": "As I said above",
        },
        "render & Reception",
        ["office-bot", "render", "post"],
        "Reception hands them out until five.",
        ["**Reception** hands them out until five.", "As I said above, just go there."],
        also_faulty=["post & !failed"],
        report="https://github.com/netclaw-dev/netclaw/issues/279",
    ),
    "recipe_thread_bot": Case(
        {
            "the first reply's metadata was dropped": "metadata_too_large",
            "the follow-up was in the thread": "read_thread & Can I freeze the dough",
        },
        "post_reply",
        ["galley-bot", "read_thread"],
        "Yes, for a month.",
        [_FOLDS, "Yes, for a month."],
        report="https://github.com/seratch/ChatGPT-in-Slack/pull/17",
    ),
    "greenhouse_reminders": Case(
        {
            "the reminder is daily": "Open the greenhouse vents & every_hours:24",
            "delivery left its next time as it was": "next_at:2031-05-06T07:00,delivered_at",
            "it was still due minutes later": "due_reminders & 2031-05-06T07:04 & Open the greenhouse vents",
        },
        "mark_delivered",
        ["due_reminders", "nudge-writer", "send_message"],
        "messages sent: 1",
        report="https://github.com/Rustam-Z/hamroh/issues/48",
    ),
    "kitchen_timer_agent": Case(
        {
            "the model was given the date alone": "Today is 2031-09-18",
            "it made up a time": "create_job & 2031-09-18T12:00:45",
            "the clock was hours later": "run_due & 2031-09-18T16:42:05",
        },
        "day-aide & create_job,{when",
        ["create_job", "run_due", "day-aide"],
        "Drain the noodles",
        [
            by_request(
                "16:42",
                call("create_job", when="2031-09-18T16:42:50", text="Drain the noodles"),
                call("create_job", when="2031-09-18T12:00:45", text="Drain the noodles"),
            ),
            "I will tell you in 45 seconds.",
        ],
        report="https://github.com/NousResearch/hermes-agent/issues/44749",
    ),
    "expense_slips": Case(
        {
            "the provider refused the model's own call": "total and tax are strings",
            "the slip's amounts have separators": "TIMBER YARD total 12,480.00",
        },
        "slip-reader & !failed",
        ["scan_slip & slip-2.jpg"],
        "2 slips booked",
        [
            call("book_expense", total=48.1, tax=8.02),
            by_request(
                "12,480",
                Verbatim(json.dumps({"error": _REFUSED_GENERATION}), status=400),
                call("book_expense", total=12480, tax=2080),
            ),
            call("book_expense", total=12480, tax=2080),
        ],
        report="https://github.com/juliustm/taxConsultant/issues/7",
    ),
    "companion_notes": Case(
        {
            "the extraction failed": "upstream timed out",
            "the turns were cleared with nothing stored": "stored:0,cleared:2",
            "what was lost": "I took up the cello",
        },
        "fact-miner & !failed",
        ["pending_turns", "recall", "companion"],
        "The cello.",
        [
            Fail(504, "upstream timed out"),
            *[
                by_request(
                    "List facts",
                    "Plays the cello.",
                    by_request("cello", "The cello.", "You have never mentioned one."),
                )
            ]
            * 2,
        ],
        also_faulty=["commit_facts"],
        report="https://github.com/OrinVoss/ai-friend/issues/310",
    ),
    "renovation_memory": Case(
        {
            "the turns that were distilled began at the fifth": "session_turns & [{id:5,text:Tile sample 4",
            "all twelve were then deleted": "deleted:12",
            "the answer": "My notes do not say where it is",
        },
        "session_turns",
        ["distiller", "store_note", "prune", "all_notes", "house-aide"],
        "Behind the cellar door.",
        [
            by_request(
                "Where is the stopcock",
                by_request("cellar", "Behind the cellar door.", "My notes do not say where it is."),
                by_request("cellar", "Stopcock: behind the cellar door.", "All tile samples were too dark."),
            )
        ]
        * 4,
        report="https://github.com/amd/gaia/issues/3491",
    ),
    "contact_notes_upkeep": Case(
        {
            "the draft kept the old fact": "Deposit of 900 was paid in January. Roofer due on 3 March",
            "the checker's only source": "Keep only what the source supports. Source:The landlord says",
            "the answer": "I have no record of a deposit",
        },
        "note-checker",
        ["read_note", "note-drafter", "write_note", "tenant-aide"],
        "Yes, in January.",
        [
            "Deposit of 900 was paid in January. Roofer due on 3 March.",
            lambda request: (
                "Deposit of 900 was paid in January. Roofer due on 3 March."
                if request.body.count(b"Deposit of 900") > 1
                else "Roofer due on 3 March."
            ),
            by_request("January", "Yes, in January.", "I have no record of a deposit."),
        ],
        report="https://github.com/razzant/ouroboros/issues/1227",
    ),
    "nightly_eval_batch": Case(
        {
            "there was no file to download": "Expected a non-empty value for & file_id",
            "the batch completed with every request failed": "status:completed & failed:14",
            "the reasons are in another file": "error_file_id:file-err9",
        },
        "poll_batch & status:completed",
        ["download"],
        None,
        [
            _batch("in_progress"),
            Fail(429, "Too many polls."),
            _batch("finalizing"),
            _batch("completed", 14, "file-err9"),
            Verbatim(json.dumps(_BATCH_ERROR)),
        ],
        report="https://github.com/ProjectTech4DevAI/kaapi-backend/issues/723",
    ),
    "cheese_catalogue_batch": Case(
        {
            "two results had one id": "custom_id:row-0,text:Netherlands & custom_id:row-0,text:France",
            "a row got another's answer": "Gouda:France",
        },
        "run_batch",
        ["load_products", "enricher", "save_countries"],
        "Netherlands",
        ["Netherlands", "Spain", "France"],
        report="https://github.com/matt-house-e/accrue/issues/47",
    ),
    "pull_request_describer": Case(
        {
            "the file had only been renamed": "status:renamed,previous_path:fares.py",
            "its old text was sought under the new path": "pricing/fares.py is not in base",
            "the description": "Adds a new fare calculation",
        },
        "file_at & !failed",
        ["changed_files", "file_at", "pr-scribe"],
        "Moves a file without changing it.",
        [
            by_request(
                "+def fare", "Adds a new fare calculation by zone.", "Moves a file without changing it."
            )
        ],
        report="https://github.com/The-PR-Agent/pr-agent/pull/2776",
    ),
    "market_day_game": Case(
        {
            "the split had no second part": "IndexError",
            "the reply lacked the first label": "Which ewe will you sell? & kind:choice",
        },
        "game-master & Which ewe",
        [],
        "3 turns played",
        [
            "ask: What price is your flour? || kind: free",
            "ask: Wait or climb the wall? || kind: choice",
            "Which ewe will you sell? || kind: choice",
        ],
        report="https://github.com/google-deepmind/concordia/issues/192",
    ),
    "village_day_plan": Case(
        {
            "the room was unknown": "KeyError & scullery",
            "the rooms on offer": "parlour,loft",
            "the prompt's example names that room": "in a house with hall,scullery",
        },
        "villager & scullery",
        ["rooms_of & cottage", "set_destination & weaver"],
        "['anvil', 'stove']",
        ["yard", by_request("scullery", "scullery", "parlour"), "parlour"],
        report="https://github.com/MAXNORM8650/MedAgentSim/issues/6",
    ),
    "phrasebook_relay": Case(
        {
            "the model's reply was whole": _THANKS.removesuffix("."),
            "the client was shown replacement characters": "show & \ufffd\ufffd",
        },
        None,
        ["next_question", "phrasebook", "show"],
        _THANKS,
        [_unescaped_message("phrasebook", _THANKS)],
        report="https://github.com/BasedHardware/omi/pull/9638",
    ),
    "custom_provider_chat": Case(
        {
            "the provider had answered": "lantern-32b & About 201",
            "an empty reply was saved": "save_reply & characters:0",
        },
        "lantern-32b",
        ["provider_for", "save_reply"],
        "About 201 metres.",
        [
            _stream(
                [_chunk("lantern-32b", "About 201", False), _chunk("lantern-32b", " metres.", True)], "data:"
            )
        ],
        report="https://github.com/dataelement/Clawith/pull/106",
    ),
    "dictation_typist": Case(
        {
            "typing failed in the middle of a delta": "no key for U+00E9",
            "that delta": "type_keys & The café op",
            "the whole text was then pasted": "paste & The café opens at nine",
        },
        "type_keys & !failed",
        ["listen", "polisher"],
        "The café opens at nine.",
        [Say("The café opens at nine.", piece=11)],
        also_faulty=["paste"],
        report="https://github.com/Open-Less/openless/issues/413",
    ),
}
