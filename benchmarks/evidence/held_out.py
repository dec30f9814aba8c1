"""Bugs written after tuning had stopped. Do not tune on them. All labels are model-labelled."""

from benchmarks.evidence.cases import Case
from tests.model_server import Call, Say, call


def _report_stock(request):
    sent = {message.get("tool_call_id"): message.get("content") for message in request.json["messages"]}
    return (
        "We have bolts, but no washers." if "1840" in sent["call_1_1"] else "We have washers, but no bolts."
    )


CASES = {
    "bytes_token": Case(
        {
            "an item is bytes": "TypeError & bytes found & join(lines)",
            "the call that gave it": "read_field & field:town & Whitby",
        },
        "read_field & field:town",
        ["read_field"],
        "12 Quay Road, Whitby, YO21 3PU",
    ),
    "empty_context": Case(
        {
            "there is no citation": "IndexError & citations[0]",
            "what the model said": "librarian & do not say",
            "retrieval found nothing": "retrieve & handbok & []",
        },
        "retrieve",
        ["librarian"],
        "7",
    ),
    "error_as_data": Case(
        {"one call was refused": "repository & lib-6 & rate limit exceeded"}, "repository & lib-6"
    ),
    "extra_field": Case(
        {
            "there are too many fields": "too many values to unpack & line.split",
            "the row": "Vance, Jr.",
            "the call that gave it": "export_staff & leeds",
        },
        "export_staff",
        right="4671000",
    ),
    "fahrenheit": Case(
        {"one station uses another unit": "observe & Reno & unit:F"}, "observe & Reno", right="Pisa"
    ),
    "fenced_json": Case(
        {
            "the reply is not JSON": "JSONDecodeError & json.loads(self.text)",
            "the model fenced it": "extractor & ```json & Halden Mills",
        },
        "extractor",
        right="312",
        turns=['```json\n{"sender": "Halden Mills", "sum": 312}\n```'],
    ),
    "gathered_error": Case(
        {
            "an exception was added": "TypeError & LookupError & sum(seats)",
            "which call failed, and why": "count_seats & annex has no seating plan",
        },
        "count_seats & annex",
        ["count_seats"],
    ),
    "never_ready": Case(
        {"it gave up": "render-77 never finished", "the state that it was given": "job_state & SUCCEEDED"},
        "job_state & SUCCEEDED",
        right="done",
    ),
    "one_based": Case(
        {
            "the index is past the end": "IndexError & slots[choice]",
            "the list": "Mon 09:00 & Fri 11:15",
            "the model chose from a list that starts at one": "scheduler & 1. Mon & 3. Fri",
        },
        "scheduler",
        ["find_slots"],
        "Fri 11:15",
    ),
    "percent_rate": Case(
        {
            "the invoice is negative": "cannot be negative & -1120.0",
            "the rate is a percentage": "discount_for & SPRING & 15",
        },
        "discount_for",
        right="68.0",
    ),
    "ping_pong": Case(
        {
            "it gave up": "no answer after 10 turns",
            "one team passes it on": "router & transfer to technical",
            "the other passes it back": "router & transfer to billing",
        },
        "router",
        ["transfer"],
    ),
    "pool_timeout": Case(
        {
            "the timeout was refused": "at most 300 s",
            "what was passed": "timeout_s:4500",
            "where it was read": "read_config & thumbnails & timeout:4500",
        },
        "read_config",
        right="['a-small.png', 'b-small.png']",
    ),
    "stale_lock": Case(
        {
            "the lock is held": "already running & run_job",
            "the name that is taken": "acquire & job:payroll",
            "the release failed, under another name": "release & jobs:payroll & KeyError",
        },
        "release",
        ["acquire"],
        "ran twice",
    ),
    "swapped_results": Case(
        {
            "what the tool said of bolts": "stock_of & bolts & 1840 in stock",
            "the model was told otherwise": "storekeeper & stock_of & in the request"
            " | storekeeper & call_1_1 & sold out until June",
            "its answer": "washers, but no bolts",
        },
        "storekeeper & no bolts",
        ["stock_of", "storekeeper"],
        "We have bolts, but no washers.",
        [
            Say(calls=[Call("stock_of", {"part": "bolts"}), Call("stock_of", {"part": "washers"})]),
            _report_stock,
        ],
    ),
    "text_column": Case(
        {
            "a mean of text": "TypeError & frame[rain_mm].mean()",
            "the cell, and the call that gave it": "download & rainfall-may & Lille,trace",
        },
        "download",
    ),
    "three_causes": Case(
        {
            "what surfaced": "checkout failed",
            "the first cause": "KeyError & EEA & ZONES[place[zone]]",
            "the call that gave the zone": "geocode & Storgata 5 & zone:EEA",
        },
        "geocode",
    ),
    "transposed": Case(
        {
            "the product fails": "ValueError & features @ weights",
            "the shape of the weights, and their file": "load_weights & epoch-12.npz & 10, 64",
            "the shape of the batch": "32, 64",
        },
        "load_weights",
        ["load_batch"],
        "(32,)",
    ),
    "wrong_argument": Case(
        {
            "the parameter is unknown": "TypeError & track_order & tracking_number",
            "the model wrote it": "support & tracking_number:W-5531",
            "the one that the tool has": "order_id",
        },
        "support",
        right="W-5531 is in Ghent",
        turns=[call("track_order", tracking_number="W-5531")],
    ),
}
