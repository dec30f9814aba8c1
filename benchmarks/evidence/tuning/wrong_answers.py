"""Bugs in which nothing raises, and the answer is wrong."""

from benchmarks.evidence.cases import Case
from tests.model_server import Say


def _last_address(request):
    given = [each["content"] for each in request.json["messages"] if each["content"].startswith("Send it")]
    return given[-1].removeprefix("Send it to ").removesuffix(".")


CASES = {
    "newest_first": Case(
        {
            "the thread came newest first": "list_messages & order:desc"
            " | list_messages & 10:42 & 3 Mill Lane & 10:15",
            "the older address was used": "ship_order & 80 Castle Street | order-clerk & 80 Castle Street",
        },
        "list_messages",
        ["order-clerk", "ship_order"],
        "WEB-515 goes to 3 Mill Lane",
        [_last_address],
    ),
    "twice_billed_cache": Case(
        {
            "most of one prompt was cached": "tax-adviser & 92000 & 90000",
            "what was billed": "bill_tenant & 1.95",
        },
        "tax-adviser & fuel",
        ["tax-adviser", "price_list", "bill_tenant"],
        "bakery owes 1.05",
        [
            Say("Yes, the van is.", tokens_in=90_000, tokens_out=600),
            Say("So is its fuel.", tokens_in=92_000, tokens_out=400, cache_read=90_000),
        ],
    ),
    "shrinking_pages": Case(
        {
            "there were thirty at first": "stale_issues & offset:0 & total:30",
            "the second page skipped ten": "stale_issues & offset:10 & BUG-421"
            " | stale_issues & offset:20 & total:10",
            "what was reported": "Closed all 20 stale issues",
        },
        "stale_issues & offset:10",
        ["stale_issues", "close_issues", "post_summary"],
        "Closed all 30 stale issues.",
    ),
    "superseded_policy": Case(
        {
            "the first passage has been replaced": "nearest_passages & 45 euros & superseded",
            "its figure was used": "policy-reader & 45 | pay_allowance & 315",
        },
        "nearest_passages",
        ["policy-reader", "trip_days", "pay_allowance"],
        "paid 434",
    ),
    "dropped_group": Case(
        {
            "a costly machine has no owner": "cloud_costs & gpu-trainer-1 & owner:None"
            " | cloud_costs & gpu-trainer-2 & owner:None",
            "the total that was reported": "report_spend & 2160",
        },
        "cloud_costs",
        ["report_spend"],
        "2031-02: 8210",
    ),
    "zero_as_missing": Case(
        {
            "the model asked for none": "capacity-planner & load-tester & replicas:0",
            "the service was given two": "scale_service & load-tester & replicas:2",
        },
        "capacity-planner",
        ["weekend_traffic", "scale_service"],
        "[4, 2, 0, 1]",
    ),
    "shuffled_verdict": Case(
        {
            "the answers were swapped": "blind_order & [1,0] | pair-judge & A: Water boils at 100",
            "the judge chose the first": "pair-judge & Winner: A",
            "the other was promoted": "promote_variant & terse-prompt",
        },
        "pair-judge",
        ["sample_answer", "blind_order", "promote_variant"],
        "careful-prompt is live",
    ),
}
