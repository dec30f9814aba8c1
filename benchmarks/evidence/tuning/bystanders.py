"""Reported bugs in programs that also meet harmless failures, which they provide for."""

from benchmarks.evidence.cases import Case
from benchmarks.evidence.turns import by_request
from tests.model_server import Call, Fail, Say, call

_RULES = (
    "Each player has twenty minutes for the whole game.\n"
    "A piece that is touched must be moved if it can be.\n"
    "Telephones stay switched off in the playing hall.\n"
    "A player who is ten minutes late loses the round.\n"
    "Ties for a prize are settled by one blitz game.\n"
    "The arbiter has the last word in any dispute."
)
_MENDED_LABEL = "Walnut pesto. Contains nuts."

CASES: dict[str, Case] = {
    "judge_decimal_read_as_digits": Case(
        {
            "the judge answered with a fraction": "caption-judge & 0.9",
            "it was read as nine in a hundred": "read_confidence & 0.09",
        },
        "read_confidence",
        ["caption-judge", "load_caption & astrolabe", "file_review"],
        "astrolabe: approved",
        ["0.9"],
        also_faulty=["caption-judge"],
        report="https://github.com/cvs-health/uqlm/issues/468",
    ),
    "clamped_page_given_as_total": Case(
        {
            "a hundred were asked for, and eight called the total": "search_fleet & 100 & total:8",
            "the model passed the total on": "We own 8 kayaks",
        },
        "search_fleet",
        ["boathouse-desk", "boathouse"],
        "We own 23 kayaks.",
        [
            call("river_level", gauge="weir"),
            call("river_level", gauge="bridge"),
            "Yes, the river is safe.",
            call("search_fleet", kind="kayak", limit=100),
            by_request("23", "We own 23 kayaks.", "We own 8 kayaks."),
        ],
        report="https://github.com/lobehub/lobehub/pull/15448",
    ),
    "full_page_taken_for_the_last": Case(
        {
            "the only page read was full": "list_loans & page_size:3 & B-331",
            "only its books were renewed": "renew_loans & renewed 3",
        },
        "loan-desk & renew_loans,{books",
        ["loan-desk", "list_loans", "renew_loans"],
        None,
        [
            call("list_loans", page=0, page_size=3),
            call("renew_loans", books=["B-114", "B-207", "B-331"]),
            "All your loans are renewed.",
        ],
        report="https://github.com/cuga-project/cuga-agent/issues/750",
    ),
    "cache_key_without_system_text": Case(
        {
            "the children's request got the technical text": "child of six & A calcite speleothem",
            "that text was written for geologists": "cave-guide & Write for geologists",
        },
        "cached_reply & child of six",
        ["cave-guide", "cached_reply"],
        "A stone icicle.",
        ["A calcite speleothem formed by dripwater.", "A stone icicle."],
        report="https://github.com/567-labs/instructor/pull/2524",
    ),
    "stored_chat_keeps_old_opening_hours": Case(
        {
            "the hours had changed": "current_notice & close at 18:00",
            "the follow-up went with the old prompt": "And this evening & The baths close at 21:30",
        },
        "baths-desk & Tonight too",
        ["baths-desk"],
        "Tonight we close at 18:00.",
        [
            "At 21:30.",
            call("lanes_free", pool="diving"),
            call("lanes_free", pool="main"),
            "The main pool has three.",
            by_request("18:00", "Tonight we close at 18:00.", "Tonight too we close at 21:30."),
        ],
        report="https://github.com/pydantic/pydantic-ai/issues/1022",
    ),
    "wiki_page_body_in_second_block": Case(
        {
            "the server sent the page's text": "open_page & 1240 degrees",
            "the host kept the details": "page_for_model & revision:6",
            "the model found nothing in them": "The page gives no temperature",
        },
        "page_for_model",
        ["open_page", "studio-aide"],
        "To 1240 degrees.",
        [by_request("1240", "To 1240 degrees.", "The page gives no temperature.")],
        report="https://github.com/anthropics/claude-code/issues/89630",
    ),
    "yes_parsed_as_false": Case(
        {
            "the model called the leak an emergency": "smells strongly of gas & Yes",
            "its yes became false": "as_boolean & Yes & false",
        },
        "as_boolean & Yes",
        ["triage & Yes", "decode_request & gas"],
        "call out: R-71",
        report="https://github.com/llm-exe/llm-exe/issues/147",
    ),
    "own_limit_reported_as_count": Case(
        {
            "the query was limited to ten rows": "run_query & LIMIT 10",
            "ten was given as the count": "We are growing 10 rowans",
        },
        "nursery-analyst & run_query,{sql",
        ["nursery-analyst", "run_query", "table_notes", "model", "tools"],
        None,
        [
            call("table_notes", table="saplings"),
            call("run_query", sql="SELECT tag FROM saplings WHERE species = 'rowan' LIMIT 10"),
            "We are growing 10 rowans.",
        ],
        also_faulty=["run_query", "nursery-analyst & We are growing 10 rowans"],
        report="https://github.com/getnao/nao/pull/863",
    ),
    "space_lost_between_deltas": Case(
        {
            "the model's words were apart": "announcer & The last train leaves from platform two",
            "they were announced as one": "announce & trainleaves",
        },
        "split_sentences",
        ["announcer", "announce"],
        "The last train leaves from platform two.",
        [Say("The last train leaves from platform two.", piece=15)],
        report="https://github.com/huggingface/speech-to-speech/issues/480",
    ),
    "quoted_item_split_in_stream": Case(
        {
            "the model named one dish with a comma in it": "menu-planner & cod,chips and peas",
            "the menu has it as two": "print_menu & cod / chips and peas",
        },
        "RunnableSequence",
        ["menu-planner", "deliveries", "print_menu"],
        "leek soup / cod, chips and peas / plum tart",
        [Say('leek soup,"cod, chips and peas",plum tart', piece=13)],
        report="https://github.com/langchain-ai/langchain/pull/40370",
    ),
    "mask_offsets_read_on_original": Case(
        {
            "the plate was remembered without its last letter": "mask & <PLATE>:KX41 TR",
            "that went into the reply": "unmask & A truck is coming for KX41 TR at",
        },
        "mask",
        ["recovery-desk", "unmask"],
        "A truck is coming for KX41 TRW at ZE2 9QT.",
        [Fail(403, "This model is not in your plan."), "A truck is coming for <PLATE> at <POSTCODE>."],
        report="https://github.com/BerriAI/litellm/pull/5068",
    ),
    "history_window_holds_oldest_rows": Case(
        {
            "the injury was stored": "store_message & sprained my ankle",
            "the window began at the first week": "recent_messages & Week 1 felt easy",
            "the coach planned a run": "Run twelve kilometres",
        },
        "recent_messages",
        ["running-coach"],
        "Rest that ankle.",
        [by_request("sprained", "Rest that ankle.", "Run twelve kilometres.")],
        report="https://github.com/CodeWithCJ/SparkyFitness/issues/1564",
    ),
    "table_cells_run_together": Case(
        {
            "the cells were joined": "plain_text & BerthNightsFeeC4135C5790",
            "the model read two cells as one": "The fee is 135",
        },
        "plain_text",
        ["unpack_document & <tbl>", "harbour-office"],
        "The fee is 35.",
        [by_request("C4135", "The fee is 135.", "The fee is 35.")],
        report="https://github.com/open-webui/open-webui/issues/28830",
    ),
    "sheet_name_sent_without_cells": Case(
        {
            "the cells were loaded": "load_workbook & barley,46",
            "the merged text is the sheet's name": "merge_pages & Sheet:Harvest",
        },
        "merge_pages",
        ["load_workbook", "yield-reader"],
        "65 tonnes, 2 previews",
        [by_request("barley", '{"barley": 46, "oats": 19}', "{}")],
        report="https://github.com/enoch3712/ExtractThinker/issues/286",
    ),
    "cron_weekday_counted_from_monday": Case(
        {
            "Wednesday was asked for": "bins on Wednesdays",
            "cron's day 3 became Thursday": "add_weekly & 30 19 * * 3 & Thursday",
        },
        "add_weekly",
        ["house-planner", "household", "cancel_reminder"],
        "Wednesday 19:30",
        [
            call("cancel_reminder", label="recycling"),
            call("add_weekly", label="bins", cron="30 19 * * 3"),
            "The reminder for the bins is set.",
        ],
        report="https://github.com/agentscope-ai/agentscope/issues/2769",
    ),
    "new_model_priced_as_its_ancestor": Case(
        {
            "the new model got the old one's row": "rate_for & quill-2.5-lite & cents:60",
            "the customer was billed at that rate": "owes 180 cents",
        },
        "rate_for",
        ["quill-2.5-lite", "bill"],
        "press-12 owes 3 cents",
        [
            Say("Forty towers, and those who kept them lit.", tokens_in=2600, tokens_out=400),
            Fail(429, "Daytime capacity for this model is used up."),
        ],
        report="https://github.com/continuedev/continue/issues/13184",
    ),
    "export_summary_hides_cut": Case(
        {
            "the archive cut the rows": "query_archive & cut:true",
            "the summary claimed all twelve": "export_rain & rows:12",
            "nine months were reported as twelve": "601 mm fell over 12 months",
        },
        "export_rain",
        ["query_archive", "sum_file", "weather-clerk"],
        "950 mm fell over 12 months.",
        also_faulty=["query_archive"],
        report="https://github.com/defog-ai/factiq-plugin/issues/10",
    ),
    "empty_list_leaves_old_faults": Case(
        {
            "the graph ran to its limit": "Recursion limit of 8",
            "the check found no fault": "check_label & faults:[] & Contains nuts",
            "the old fault was still sent": "label-writer & allergen warning missing",
        },
        "check_label & Contains nuts",
        ["label-writer", "draft_label", "check_label"],
        f"office: {_MENDED_LABEL}",
        ["Walnut pesto.", *[_MENDED_LABEL] * 4],
        report="https://github.com/langchain-ai/docs/pull/5585",
    ),
    "two_checklist_writes_in_one_step": Case(
        {
            "the key got two values": "InvalidUpdateError & checklist",
            "one reply asked for both writes": "removals-planner & wrap the plates & drain the mower",
        },
        "removals-planner",
        ["write_checklist", "model", "tools"],
        None,
        [
            Say(
                calls=[
                    Call("write_checklist", {"items": ["wrap the plates"]}),
                    Call("write_checklist", {"items": ["drain the mower"]}),
                ]
            ),
            "The move is planned.",
        ],
        also_faulty=["write_checklist"],
        report="https://github.com/langchain-ai/deepagents/issues/338",
    ),
    "reranker_answers_none": Case(
        {
            "the model gave no number": "gpt-4o-mini & Doc:None",
            "the question was not about the leaflets": "Who am I talking to",
        },
        "gpt-4o-mini",
        ["read_leaflet & tyres.txt", "read_leaflet & chain.txt"],
        "No leaflet covers that.",
        ["Doc: None, Relevance: 0"],
        report="https://github.com/run-llama/llama_index/issues/3443",
    ),
    "audit_trail_meets_datetime": Case(
        {
            "a datetime could not be written": "datetime is not JSON serializable",
            "the tool that returned it": "cheapest_hour & starts",
        },
        "cheapest_hour",
        ["charge-planner", "charger_status"],
        "Bay 3, from 02:30.",
        [
            Say(calls=[Call("charger_status", {"bay": 2}), Call("charger_status", {"bay": 3})]),
            call("cheapest_hour", bay=3),
            "Bay 3, from 02:30.",
        ],
        report="https://github.com/microsoft/agent-framework/issues/2219",
    ),
    "rules_text_opened_as_path": Case(
        {
            "the rules were opened as a file": "count_rules & File name too long",
            "the stage before returned their text": "draw_up_rules & Each player has twenty minutes",
        },
        "draw_up_rules",
        ["rule-writer", "count_rules"],
        "3 sections, 6 rules",
        [_RULES],
        also_faulty=["count_rules"],
        report="https://github.com/microsoft/promptpex/issues/1",
    ),
    "hyphen_read_as_search_syntax": Case(
        {
            "half of the word was taken for a column": "no such column:free",
            "the words had a hyphen": "search_notes & gluten-free",
        },
        "search_notes",
        ["banquet-aide"],
        "Table six wants gluten-free bread.",
        [call("search_notes", words="gluten-free")],
        also_faulty=["banquet-aide"],
        report="https://github.com/NousResearch/hermes-agent/pull/43435",
    ),
    "bracketed_path_read_as_markup": Case(
        {
            "the path was taken for a tag": "MarkupError & closing tag",
            "a tool had returned it": "typeset & 3 pages written [/scores/anthem.pdf]",
        },
        "show_output",
        ["typeset", "copyist"],
        "3 pages written [/scores/anthem.pdf]",
        [call("typeset", score="anthem")],
        also_faulty=["typeset"],
        report="https://github.com/evalstate/fast-agent/issues/299",
    ),
    "stop_marker_left_on_query": Case(
        {
            "the query was refused": "fetch_rows & OperationalError",
            "the reply ended with the marker": "sql-writer & species = dunlin Rows:",
        },
        "sql-writer",
        ["fetch_rows"],
        "Untitled: 58",
        [Fail(0), "SELECT birds FROM ringed WHERE species = 'dunlin'\nRows:"],
        report="https://github.com/langchain-ai/langchain/pull/17104",
    ),
}
