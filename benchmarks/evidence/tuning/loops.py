"""Bugs in which a loop does not end until its limit."""

from benchmarks.evidence.cases import Case
from tests.model_server import call


def _file_expense(request):
    last = request.json["messages"][-1]["content"]
    if last == "filed":
        return "Your cab is filed."
    return call("file_expense", euros=38, category="ground_transport" if "must be" in last else "taxi")


CASES = {
    "unreachable_mark": Case(
        {
            "it gave up": "no draft was good enough",
            "the rubric's scale": "scale:1 to 5",
            "the critic gave its best mark": "mark:5 & None needed",
        },
        "load_rubric",
        ["slogan-critic", "copywriter"],
        "Dry feet, every hill, all year.",
    ),
    "fresh_links": Case(
        {
            "it gave up": "did not end within 40 pages",
            "the same page comes under ever new addresses": "thrice: fetch_links & /guide?visit="
            " | /guide?visit=9002 & /guide?visit=9003 | RuntimeError & /guide & ?visit=",
        },
        "fetch_links",
        right="3",
    ),
    "stalled_chunker": Case(
        {
            "it gave up": "too large to index",
            "a chunk is no longer than the overlap": "size:128 | max_input:128",
            "where that size came from": "describe_embedder & max_input:128",
        },
        "describe_embedder",
        ["read_manual"],
    ),
    "short_lease": Case(
        {
            "it gave up": "still not empty after 12 jobs",
            "one job is never deleted": "acknowledge & atlas.pdf & deleted:false",
            "how long it takes": "atlas.pdf & took_s:47 | atlas.pdf:47",
            "how long it is hidden": "hidden_for_s:30",
        },
        "run_ocr & atlas.pdf",
        ["receive_job & atlas.pdf", "acknowledge & atlas.pdf"],
        "drained",
    ),
    "swallowed_complaint": Case(
        {
            "it gave up": "used all 6 turns",
            "what the model keeps asking for": "category:taxi",
            "what the tool says of it": "category must be one of ground_transport",
            "what the model is told": "Tool failed, try again",
        },
        "file_expense",
        ["expense-agent"],
        "Your cab is filed.",
        [_file_expense] * 6,
        also_faulty=["expense-agent"],
    ),
}
