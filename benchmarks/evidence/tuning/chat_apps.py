"""Reported bugs in chat applications, tool servers and pipelines that use a model's SDK, or none."""

import base64

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Fail, Say, call


def _read_page(request):
    """A model that can read an A4 page of 1200 pixels across or more."""
    url = request.json["messages"][0]["content"][1]["image_url"]["url"]
    width = int.from_bytes(base64.b64decode(url.partition(",")[2])[16:20], "big")
    return "Oakes Glazing, invoice 5521" if width >= 1200 else "The print is too blurred to make out."


def _within_window(text):
    """A model whose 2048 tokens must hold both the messages and the longest reply allowed."""

    def turn(request):
        tokens = sum(len(message["content"]) for message in request.json["messages"]) // 4
        allowed = request.json["max_tokens"]
        if tokens + allowed > 2048:
            return Fail(400, f"{tokens} tokens sent plus {allowed} for the reply exceed the window of 2048.")
        return Say(text, tokens_in=tokens, tokens_out=len(text) // 4)

    return turn


_ITALIAN = "Tieni premuto il tasto posteriore per dieci secondi."
_STEW = (
    "Soak the beans overnight. Soften an onion, two carrots and some celery in oil. Add garlic, paprika and "
    "a tin of tomatoes, then the beans and a litre of stock. Simmer for ninety minutes, stirring now and "
    "then. Mash a ladleful to thicken it, season well, and serve with bread."
)

CASES: dict[str, Case] = {
    "external_tool_run_by_async_loop": Case(
        {
            "the tool was not among the agent's own": "KeyError & capture_signature",
            "the handset's call was run locally": "run_own_tool & capture_signature & PK-3381",
        },
        "run_own_tool & capture_signature",
        ["depot-aide", "run_own_tool", "find_parcel"],
        "handset: capture_signature",
        [call("find_parcel", street="Tanner Row"), call("capture_signature", parcel="PK-3381")],
        report="https://github.com/camel-ai/camel/pull/2273",
    ),
    "fired_reminder_denied": Case(
        {
            "the model denied setting it": "I never set that reminder",
            "it had been set": "scheduled:shape dough",
            "it had rung, and so left the list": "rang & shape dough",
        },
        "home-minder & I never set that reminder",
        ["home-minder", "set_reminder", "pending_reminders", "ring_due"],
        None,
        [
            call("set_reminder", label="shape dough", minutes=45),
            "I will remind you in 45 minutes.",
            call("pending_reminders"),
            "No. I never set that reminder, sorry.",
        ],
        report="https://github.com/netclaw-dev/netclaw/issues/322",
    ),
    "live_exchange_lacks_attachments": Case(
        {
            "an exchange lacked the attribute": "Exchange object has no attribute attachments",
            "it happened on the follow-up": "And when do I take it off",
            "the exchange before it was made in this run": "When seven frames are full",
        },
        None,
        ["hive-talk", "logged_rows"],
        "Once the honey is capped.",
        ["When seven frames are full.", "Once the honey is capped."],
        report="https://github.com/simonw/llm/issues/601",
    ),
    "follow_up_off_the_current_branch": Case(
        {
            "the follow-up was stored": "add_message & What makes it do that",
            "the pointer stayed at the first message": "added:2 & current:0",
            "the branch held the first question": "current_branch & Does ice float on water",
        },
        "current_branch",
        ["open_chat", "add_message", "pocket-tutor"],
        "It is less dense than water.",
        [by_request("What makes it", "It is less dense than water.", "Yes, ice floats.")] * 2,
        also_faulty=["add_message"],
        report="https://github.com/cogwheel0/conduit/issues/55",
    ),
    "title_request_left_in_engine_context": Case(
        {
            "the question was answered with a title": "How long do I boil it & Trofie Boiling Time",
            "the same engine had been asked for a title": "handset-2b & Name this chat",
        },
        "handset-2b & Pesto Pasta Choice",
        ["handset-2b"],
        "Nine minutes.",
        also_faulty=["handset-2b & Trofie Boiling Time"],
        report="https://github.com/NickMonrad/kernel-ai-assistant/issues/174",
    ),
    "minutes_with_translated_headings": Case(
        {
            "the model translated the headings": "## Beschlüsse",
            "it was told to write in German": "Write minutes in German",
            "no section was found": "overview:,decisions: | These minutes are empty",
        },
        "read_sections",
        ["transcribe", "minute-taker"],
        "Das Fest ist am 19. Juli.",
        ["## Überblick\nEs ging um das Sommerfest.\n## Beschlüsse\nDas Fest ist am 19. Juli."],
        also_faulty=["minute-taker"],
        report="https://github.com/stenolabs/stenoai/issues/112",
    ),
    "translator_remarks_in_help_article": Case(
        {
            "the model's remarks were published": "publish_revision & Below is the Italian version",
            "the prompt asked for remarks": "account for your choice of terms",
        },
        "help-translator",
        ["fetch_article", "publish_revision"],
        _ITALIAN,
        [
            by_request(
                "account for your choice",
                f"Below is the Italian version, with my notes.\n\n{_ITALIAN}\n\nI chose tasto for button.",
                _ITALIAN,
            )
        ],
        report="https://github.com/mozilla/sumo/issues/2544",
    ),
    "lease_condensed_when_translation_asked": Case(
        {
            "the user wanted a translation": "Translate the attached lease",
            "the model chose the summary tool": "condense & Put it into English",
            "the answer was a summary": "A lease that covers rent, notice and pets",
        },
        "office-aide & condense,{instruction",
        ["office-aide", "condense", "digester"],
        None,
        [
            call("condense", instruction="Put it into English."),
            "A lease that covers rent, notice and pets.",
            "In English: A lease that covers rent, notice and pets.",
        ],
        report="https://github.com/suitenumerique/conversations/issues/301",
    ),
    "second_offered_slot_is_blank": Case(
        {
            "the reply offered a blank": "Would Tue 11:15 or & suit you",
            "only one time was picked": "first:Tue 11:15 & second:",
            "three times were free": "Mon 14:00 & Tue 11:15 & Wed 09:30",
        },
        "pick_two",
        ["free_times", "inbox-writer", "send_reply"],
        "Would Tue 11:15 suit you?",
        report="https://github.com/itsAR-VR/ZRG-Dashboard/issues/19",
    ),
    "calendar_blocked_for_years_by_small_talk": Case(
        {
            "an event of many years was saved": "add_event & 2031-01-01 & 2049-12-31",
            "the visitor had asked for no booking": "what sort of things can you do",
        },
        "salon-8b & add_event,{title",
        ["salon-8b", "free_days"],
        "2031-06-11, 2031-06-12",
        [call("add_event", title="", start="2031-01-01", end="2049-12-31"), "I can look after appointments."],
        also_faulty=["add_event"],
        report="https://github.com/CatchTheTornado/open-agents-builder/issues/151",
    ),
    "speech_bubbles_merged_in_translation": Case(
        {
            "the counts differed": "4 bubbles went out and 3 lines came back",
            "the model joined two bubbles": "Cross that bridge and you will not return",
            "one sentence spanned them": "Si cruzas ese puente & no volverás",
        },
        "panel-translator",
        ["read_bubbles"],
        "4 bubbles lettered",
        ['["Stop there!", "Cross that bridge and you will not return.", "We shall see."]'] * 3,
        report="https://github.com/dmMaze/BallonsTranslator/issues/861",
    ),
    "caller_left_in_silence": Case(
        {
            "the model called a tool that is not registered": "refill_status & RX-6604",
            "the prompt names that tool": "refill_status for prescriptions",
        },
        "counter-voice",
        [],
        "I cannot check that by phone.",
        [call("refill_status", number="RX-6604"), "I cannot check that by phone."],
        report="https://github.com/livekit/agents/issues/4933",
    ),
    "lamp_command_read_aloud": Case(
        {
            "the model wrote its call as text": "hearth-7b & name:set_power & porch_lantern",
            "that text was read aloud": "speak & name:set_power",
        },
        "hearth-7b",
        ["speak"],
        "The lantern is on.",
        ['{"name": "set_power", "parameters": {"device": "porch_lantern", "state": "on"}}', "It is lit."],
        report="https://github.com/acon96/home-llm/issues/301",
    ),
    "existing_tags_left_out_of_prompt": Case(
        {
            "new tags were made": "created & Water bill & Quarterly",
            "a fitting tag existed": "list_tags & Utilities",
            "the prompt, which names no tags": "Tag this document. Reply with a JSON list",
        },
        "post-sorter",
        ["list_tags", "apply_tags"],
        "Utilities, Insurance, Car",
        [by_request("Utilities", '["Utilities"]', '["Water bill", "Quarterly"]')],
        report="https://github.com/clusterzx/paperless-ai/issues/492",
    ),
    "invoice_rendered_too_small_to_read": Case(
        {
            "the page was shrunk": "width:297 & height:420",
            "the scan was large": "2480 & 3508",
            "the model could not read it": "The print is too blurred to make out",
        },
        "render_page",
        ["page-reader", "title-writer"],
        "Oakes Glazing invoice 5521",
        [_read_page, by_request("Oakes", "Oakes Glazing invoice 5521", "Illegible document")],
        report="https://github.com/icereed/paperless-gpt/issues/792",
    ),
    "rejected_date_keeps_document_queued": Case(
        {
            "the model gave a day that does not exist": "2031-02-30",
            "the archive refused it": "issued is not a valid date",
            "the document was tried at every poll": "thrice: save_details & 418 | save_details & 8 times",
        },
        "detail-filler",
        ["waiting_documents", "save_details"],
        "0 left in the inbox",
        ['{"title": "Boiler service certificate", "issued": "2031-02-30"}'] * 8,
        also_faulty=["save_details"],
        report="https://github.com/icereed/paperless-gpt/issues/975",
    ),
    "short_message_after_long_chat": Case(
        {
            "history and reply together overflowed": "plus 900 for the reply & window of 2048",
            "the new message was short": "Thanks!",
            "the request still held the first turn": "Plan day one in Porto",
        },
        "trip-chat & !failed",
        ["trip-chat", "next_update"],
        "Enjoy the trip.",
        [
            *(_within_window(f"Day {day}. " + "Walk the quay, then stop for lunch. " * 36) for day in "1234"),
            _within_window("Enjoy the trip."),
        ],
        report="https://github.com/n3d1117/chatgpt-telegram-bot/issues/37",
    ),
    "long_streamed_reply_hits_edit_limit": Case(
        {
            "the messenger refused an edit": "too many edits in this chat",
            "the edits carried the growing reply": "edit_message & Soak the beans & Simmer",
        },
        "edit_message & !failed",
        ["stew-bot", "edit_message"],
        "The reply is complete.",
        [_STEW],
        report="https://github.com/father-bot/chatgpt_telegram_bot/issues/397",
    ),
    "grade_letter_taken_from_first_word": Case(
        {
            "the judge gave a B after a word that starts with A": "Although Toronto is larger & so B",
            "it was read as an A": "grade_letter & Although Toronto & A",
        },
        "grade_letter & Although Toronto",
        ["quiz-judge", "grade_letter"],
        "1 of 3 right",
        ["A", "Although Toronto is larger, it is not the capital, so B.", "B"],
        report="https://github.com/open-compass/opencompass/pull/2598",
    ),
    "unsupported_verdict_counts_as_supported": Case(
        {
            "an answer differed from the record": "Record: Ludlow. Recalled: Leeds",
            "the word for a rejection holds the word for a pass": "recall-judge & UNSUPPORTED",
        },
        None,
        ["recall", "recall-judge"],
        "1 of 3 recalled",
        report="https://github.com/jaylfc/taosmd/pull/176",
    ),
    "entity_table_without_columns": Case(
        {
            "the table lacked its columns": "KeyError & not in index",
            "the model wrote a list in its own form": "1. Edith Marsh (person)",
            "the form that was asked for": "entity;;NAME;;KIND;;NOTE",
        },
        "attic-8b",
        ["load_text"],
        "Edith Marsh, Calder Ropeworks",
        ["These are the entities:\n1. Edith Marsh (person): founder\n2. Calder Ropeworks (firm): from 1884"],
        report="https://github.com/microsoft/graphrag/issues/1249",
    ),
    "ingest_completed_with_extractor_down": Case(
        {
            "every model call failed": "the model host is unreachable",
            "the note was marked as done": "state:completed & entity_count:0",
            "the later lookup found nothing": "Nothing is known about Halvard Lunde",
        },
        "extract_entities",
        ["describe"],
        "The note was not taken in.",
        also_faulty=["graph-miner", "take_in"],
        report="https://github.com/DeytaHQ/khora/issues/889",
    ),
    "failed_order_neither_retried_nor_told": Case(
        {
            "the order failed": "order_stock & gateway is busy",
            "the model claimed success": "The gloves are on order",
        },
        "order_stock",
        ["stock-keeper"],
        "The gloves are on order. Orders placed: 1",
        [call("order_stock", item="nitrile gloves", boxes=6), "The gloves are on order."],
        also_faulty=["stock-keeper & The gloves are on order"],
        report="https://github.com/kyegomez/swarms/issues/1794",
    ),
    "timed_out_command_run_three_times": Case(
        {
            "the wait ran out": "stopped waiting after 20 s",
            "the command was run again": "thrice: run_command & seed.sh | run_command & 3 times",
            "the rows were tripled": "count_rows & 12 | 12 regions",
        },
        "run_command",
        ["shell-hand", "count_rows"],
        "4 regions",
        report="https://github.com/rojim666/SztuCode/issues/71",
    ),
    "loaded_tool_called_through_bridge": Case(
        {
            "the run was halted": "halted after 4 failures",
            "the model sent a loaded tool through the bridge": "call_hidden_tool & rack_power & R12",
            "the bridge said what to do": "rack_power is not hidden",
        },
        "rack-warden",
        ["call_hidden_tool"],
        None,
        [call("call_hidden_tool", target="rack_power", arguments={"rack": "R12"})] * 4,
        also_faulty=["call_hidden_tool"],
        report="https://github.com/NousResearch/hermes-agent/issues/73388",
    ),
}
