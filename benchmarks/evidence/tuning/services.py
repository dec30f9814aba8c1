"""Bugs in which a tool's result makes the program fail."""

from benchmarks.evidence.cases import Case

CASES = {
    "accepted_export": Case(
        {
            "the key sought": "KeyError & contacts",
            "one export is a job to poll": "exp-5521 & poll",
            "whose it is, and its status": "export_audience & newsletter & status:202",
        },
        "export_audience & newsletter",
        ["export_audience"],
    ),
    "tombstone_change": Case(
        {
            "the key sought": "KeyError & body",
            "that page is a stub for a deletion": "kb-858 & _deleted:true",
        },
        "changes_since & sequence:840",
        ["changes_since"],
        "74",
    ),
    "lfs_pointer": Case(
        {
            "a line is not JSON": "JSONDecodeError & Expecting value",
            "the file that it is in": "JSONDecodeError & dialogues.jsonl | dialogues.jsonl & git-lfs",
            "a pointer came in its place": "get_raw_file & git-lfs | JSONDecodeError & git-lfs",
        },
        "get_raw_file & dialogues.jsonl",
        ["list_folder", "get_raw_file"],
    ),
    "stale_hit": Case(
        {
            "the article is gone": "410 Gone & art-0918",
            "it is a hit from an old index": "search_help & art-0918 & indexed_at:2031-01-12",
        },
        "search_help",
        ["open_article"],
        "Hold the side button for ten seconds.",
    ),
    "error_flag": Case(
        {
            "the path that was refused": "unable to parse range & Title%20too%20long",
            "those words were a tool's error": "call_mcp & Title too long & isError:true",
            "the title that it refused": "call_mcp & Headcount Research and Development",
        },
        "call_mcp & isError:true",
        ["call_mcp", "append_rows"],
        "3",
    ),
    "short_batch": Case(
        {
            "the key sought": "KeyError & P-629",
            "a batch left it unprocessed": "batch_get & unprocessed:[P-628,P-629]",
        },
        "batch_get & P-629",
        ["batch_get", "picking_list"],
        "825",
    ),
}
