"""Reported bugs that end the run, in programs with a bare SDK and a loop or pipeline of their own."""

import json

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call

_MOVE = [
    {"id": "pack", "what": "Box the books", "hours": 14, "after": []},
    {"id": "haul", "what": "Drive the boxes over", "hours": 3, "after": ["pack"]},
]
_DAYS = [{"what": "Box the fiction", "hours": 7}, {"what": "Box the rest", "hours": 7}]


def _embed_if_short(request):
    is_short = all(len(text) <= 512 for text in request.json["input"])
    return Say() if is_short else Fail(400, "An input is longer than the model's window.")


def _answer_unless_blank(request):
    blocks = [block for each in request.json["messages"][1::2] for block in each["content"]]
    is_blank = any(not block["text"].strip() for block in blocks)
    return Fail(400, "A text block holds only white space.") if is_blank else "Cast on 64."


def _answer_unless_orphaned(request):
    sent = request.body.decode()
    is_orphaned = sent.count("toolu_east") == 1
    return Fail(400, "The call toolu_east has no result after it.") if is_orphaned else "Yes, from the west."


CASES: dict[str, Case] = {
    "drafted_helper_lacks_tool_list": Case(
        {
            "the builder wanted the list of tools": "KeyError & equipment",
            "the second draft had only a name and a duty": "greeter & Welcome each crew",
        },
        "helper-drafter & greeter",
        [],
        None,
        [
            '{"name": "moorer", "duty": "Assign berths", "equipment": ["berth_map"]}',
            '{"name": "greeter", "duty": "Welcome each crew"}',
        ],
        report="https://github.com/LeapLabTHU/cooragent/issues/73",
    ),
    "editor_call_without_action": Case(
        {
            "the dispatcher wanted an action": "KeyError & action",
            "the model's last call had none": "menu_editor & 7.00",
        },
        "canteen-clerk & 7.00",
        ["canteen-clerk", "show_menu"],
        "The soup is now 7.00.",
        [
            call("menu_editor", action="show", file="menu.txt"),
            call("menu_editor", action="show", file="lunch.txt"),
            call("menu_editor", file="lunch.txt", old="6.50", new="7.00"),
            "The soup is now 7.00.",
        ],
        report="https://github.com/OpenHands/OpenHands/issues/6255",
    ),
    "caption_tap_reads_usage_chunk": Case(
        {
            "a chunk had no first choice": "IndexError",
            "the request asked for a usage chunk": "include_usage",
            "the text had all arrived": "sails at 14:20",
        },
        "pier-announcer",
        ["next_departure"],
        "17 tokens",
        ["The Seal Island boat sails at 14:20."],
        report="https://github.com/AgentOps-AI/agentops/issues/176",
    ),
    "supporting_leaflet_past_the_end": Case(
        {
            "the model named leaflet 3": "source-picker & [0, 3]",
            "only three were found, numbered from 0": "search_leaflets & sticky board | [2] Count varroa",
        },
        "source-picker",
        ["search_leaflets", "keyword-picker", "apiary-adviser"],
        None,
        ["varroa", "After the harvest, once you have counted them.", "[0, 3]"],
        report="https://github.com/zilliztech/deep-searcher/pull/166",
    ),
    "redaction_reply_lacks_key_section": Case(
        {
            "the reply had no second section": "IndexError",
            "the model gave the note back with no key": "Nothing here is private",
        },
        "note-redactor & Nothing here is private",
        ["unfiled_notes"],
        "archived with 0 tags",
        [
            'Ring [PHONE] about the terrier\'s stitches.\nTAG KEY: {"[PHONE]": "555-0142"}',
            "The kennel heater was serviced. Nothing here is private.",
        ],
        report="https://github.com/run-llama/llama_index/issues/22431",
    ),
    "timed_out_turn_leaves_call_in_history": Case(
        {
            "a call in the history had no result": "toolu_east has no result",
            "its tool had timed out": "silo_weight & gave no reading",
        },
        "silo_weight & !failed",
        ["mill-foreman", "silo_weight"],
        "Yes, from the west.",
        [
            call("silo_weight", silo="west"),
            "It holds 41 tonnes.",
            Say(calls=[Call("silo_weight", {"silo": "east"}, "toolu_east")]),
            _answer_unless_orphaned,
        ],
        report="https://github.com/letta-ai/letta/issues/3308",
    ),
    "stopped_reply_saved_as_blank_block": Case(
        {
            "a blank block was refused": "holds only white space",
            "the first reply had been stopped": "pressed_key & escape",
        },
        "knitting-tutor & !reasoned",
        ["pressed_key"],
        "Cast on 64.",
        [Say("\n\nFor an adult, cast on 96.", reasoning="No size is given.", piece=2), _answer_unless_blank],
        report="https://github.com/anthropics/claude-code/issues/23096",
    ),
    "one_piece_reply_has_no_gaps": Case(
        {
            "the mean was taken of no gaps": "ZeroDivisionError",
            "the reply was a single piece": "quiz-edge & 7",
        },
        "quiz-edge & 7",
        ["load_question & sums"],
        "sums: 7",
        ["The Danube runs through it.", "7"],
        report="https://github.com/kubeedge/ianvs/issues/337",
    ),
    "sidecar_named_without_extension": Case(
        {
            "the sidecar was written without the extension": "marsh.dawn.about.txt",
            "so its recording stayed undescribed": "undescribed & marsh.dawn.flac",
        },
        "sound-archivist & marsh.dawn.about.txt",
        ["write_sidecar & marsh.dawn.about.txt", "undescribed"],
        None,
        [
            call("write_sidecar", path="curlew.wav.about.txt", text="One curlew, close by."),
            *[call("write_sidecar", path="marsh.dawn.about.txt", text="Reed warblers and wind.")] * 3,
        ],
        also_faulty=["write_sidecar & marsh.dawn.about.txt"],
        report="https://github.com/fmagent-project/FM-Agent/issues/167",
    ),
    "json_output_stored_as_object": Case(
        {
            "the viewer was given an object": "dict & splitlines",
            "a command's JSON text was stored as one": "store_output & roof:open",
        },
        "store_output & roof",
        ["run_command & vents --status", "glasshouse-ops"],
        None,
        [
            call("run_command", line="uptime"),
            call("run_command", line="ventctl"),
            call("run_command", line="vents --status"),
            "It is up, and the roof vent is open.",
        ],
        report="https://github.com/CherryHQ/cherry-studio/issues/20265",
    ),
    "folded_view_of_failed_job": Case(
        {
            "the view trimmed an output that was not there": "None & rstrip",
            "the failed job gave a problem in its place": "press_job & holds no A2 paper",
        },
        "press_job & posters",
        ["print-room", "press_job & flyers"],
        "The posters need A2 paper.",
        [call("press_job", job="flyers"), call("press_job", job="posters"), "The posters need A2 paper."],
        report="https://github.com/IgorWarzocha/howaboua-pi-stuff/issues/55",
    ),
    "progress_line_given_a_list": Case(
        {
            "the progress line was given a list": "list & replace",
            "the model sent two queries as one argument": "find_shelf & wood glue & dowel",
        },
        "shop-kiosk & dowel",
        [],
        None,
        [
            call("find_shelf", query="hinge"),
            "In aisle 4.",
            call("find_shelf", query=["wood glue", "dowel"]),
        ],
        report="https://github.com/cline/cline/issues/13036",
    ),
    "same_attachment_logged_twice": Case(
        {
            "the log refused a second row": "UNIQUE constraint failed",
            "the copy had the content of the first file": "attach & lease (1).txt & Rent is due",
            "the first file": "attach & lease.txt & Rent is due",
        },
        "attach & lease (1).txt",
        ["attach", "tenancy-reader", "log_attachment"],
        "On the first.",
        ["On the first."],
        also_faulty=["log_attachment & !failed"],
        report="https://github.com/simonw/llm/pull/1366",
    ),
    "path_check_raises_past_the_loop": Case(
        {
            "the check of the path raised": "must start at the root",
            "the model had tried a relative path": "rota-keeper & ./rota/may.txt",
        },
        "rota-keeper & ./rota/may.txt",
        ["rota-keeper", "read_note"],
        "The Saturday team.",
        [
            call("read_note", path="/may.txt"),
            call("read_note", path="./rota/may.txt"),
            call("read_note", path="/rota/may.txt"),
            "The Saturday team.",
        ],
        also_faulty=["read_note & !failed"],
        report="https://github.com/langchain-ai/deepagents/issues/2463",
    ),
    "outside_prerequisite_sinks_the_batch": Case(
        {
            "a card waits for one outside the batch": "read_card & SET-40",
            "which is not among the finished": "finished_cards & SET-01",
        },
        "read_card & SET-40",
        ["read_card & SET-13", "finished_cards"],
        "Ices are on sale in the foyer.",
        ["A lantern, two stools and a map.", "Ices are on sale in the foyer."],
        report="https://github.com/HenryLach/taskplane/issues/617",
    ),
    "split_step_still_depended_on": Case(
        {
            "a step waits for an id that is gone": "haul waits for unknown pack",
            "the split gave its parts new ids": "replace_step & pack-1",
        },
        "replace_step",
        ["move-planner", "step-splitter", "check_plan"],
        "3 steps scheduled",
        [json.dumps(_MOVE), json.dumps(_DAYS)],
        report="https://github.com/enricai/leerie/pull/60",
    ),
    "table_chunk_too_long_to_embed": Case(
        {
            "an input was too long": "longer than the model's window",
            "the chunker left the table whole": "chunk & words:12 & Tapping sizes",
        },
        "chunk & Tapping sizes",
        ["extract_text & threads", "workshop-embed & !failed"],
        None,
        [_embed_if_short] * 2,
        report="https://github.com/schuecl/nexus-rag/issues/876",
    ),
    "worked_example_holds_a_dict": Case(
        {
            "a dictionary's key was taken for a field": "KeyError & HG",
            "it came with a worked example": "similar_examples & herring gull",
        },
        "similar_examples & herring gull",
        [],
        "sightings.recode({'CT': 'common tern'})",
        ["sightings.where(group='duck').count()", "sightings.recode({'CT': 'common tern'})"],
        report="https://github.com/langchain-ai/langchain/issues/2757",
    ),
    "edited_prompt_file_gains_braces": Case(
        {
            "a sample's key was taken for a field": "KeyError & entry",
            "the edited prompt holds the sample": "save_prompt & kettle | load_prompt & kettle",
        },
        "save_prompt & kettle",
        ["caller_account & CL-9"],
        "CL-9: skylight",
        ["bicycle", "skylight"],
        also_faulty=["load_prompt & kettle"],
        report="https://github.com/fireform-core/FireForm/issues/581",
    ),
    "recall_cutoff_has_a_zone": Case(
        {
            "the model's cutoff had a zone": "recall-planner & 2031-05-01T00:00:00Z",
            "the memories have none": "matching_memories & 2031-04-02T09:00:00",
        },
        "recall-planner & 2031-05-01T00:00:00Z",
        ["matching_memories"],
        "fern moved to the hall",
        ['{"word": "fern", "since": null}', '{"word": "fern", "since": "2031-05-01T00:00:00Z"}'],
        report="https://github.com/crewAIInc/crewAI/pull/7084",
    ),
    "two_writers_stamp_memories_differently": Case(
        {
            "a time without a zone met one with a zone": "offset-naive and offset-aware",
            "recalling wrote the stamp without": "recall & 2031-06-09 22:00:00",
        },
        "recall",
        ["remember"],
        "knee: weight 1.00",
        ["Take the flat towpath."],
        report="https://github.com/TSchonleber/brainctl/issues/168",
    ),
    "unreadable_figure_ends_the_answer": Case(
        {
            "the image was refused": "could not be decoded as an image",
            "the file called a PNG holds a drawing in SVG": "load_figure & valve.png & svg",
        },
        "load_figure",
        ["find_section"],
        None,
        [
            Fail(503, "The small model is being restarted."),
            by_request("image_url", Fail(400, "The data could not be decoded as an image."), "To the left."),
        ],
        also_faulty=["manual-vision"],
        report="https://github.com/Ontos-AI/knowhere/pull/62",
    ),
    "booking_call_short_of_an_argument": Case(
        {
            "the tool lacked the hour": "TypeError & hour",
            "the model gave only court and day": "club-desk & book_court & court:2",
        },
        "club-desk & book_court,{court",
        ["club-desk", "free_courts", "book_court"],
        "Court 2 is yours on Tuesday.",
        [
            call("free_courts", day="Monday"),
            call("free_courts", day="Tuesday"),
            call("book_court", court=2, day="Tuesday"),
            call("book_court", court=2, day="Tuesday", hour="18:00"),
            "Court 2 is yours on Tuesday.",
        ],
        report="https://github.com/montycloud/moya/pull/22",
    ),
    "repeat_guard_hashes_half_a_character": Case(
        {
            "half a character could not be encoded": "surrogates not allowed",
            "it ended a scraped review": "scrape_review & Lovely lake view",
        },
        "scrape_review & Lovely lake view",
        ["camp-scout", "scrape_review"],
        "Campers like it.",
        [call("scrape_review", page=1), call("scrape_review", page=2), "Campers like it."],
        report="https://github.com/cyborg-garden/hermes-agent-mt/pull/76",
    ),
    "lenient_parser_splits_an_emoji": Case(
        {
            "the line held halves of a character": "surrogates not allowed",
            "the model wrote the emoji as two escapes": "sign-writer & Warm from the oven",
            "the parser decoded them": "parse_leniently & Warm from the oven",
        },
        "parse_leniently & Warm from the oven",
        ["sign-writer & Warm from the oven", "send_to_sign & !failed"],
        "23 bytes shown",
        [
            json.dumps({"line": "Caf\u00e9 open at seven"}),
            json.dumps({"line": "Warm from the oven \U0001f950"}),
        ],
        report="https://github.com/agent0ai/agent-zero/issues/1773",
    ),
}
