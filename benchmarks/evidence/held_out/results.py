"""Bugs in which a tool's result, or its unit, type or shape, makes the program fail."""

from benchmarks.evidence.cases import Case

CASES = {
    "login_page": Case(
        {
            "there is no channel": "AttributeError & None & iter",
            "one feed gave a sign-in page": "http_get & staff/advisories & Sign in",
        },
        "http_get & staff/advisories",
    ),
    "overlapping_pages": Case(
        {
            "an id came twice": "IntegrityError & tickets.id",
            "one page ends with it": "list_tickets & offset:20 & T-5061",
            "the next starts with it": "list_tickets & offset:40 & T-5061",
        },
        "list_tickets & offset:40",
        ["list_tickets"],
    ),
    "warning_line": Case(
        {
            "the image that was sought": "shop:warning & not found",
            "the command printed a warning first": "run_shell & rev-parse & is ambiguous",
        },
        "run_shell & rev-parse",
        right="deployed shop:9f2c41d",
    ),
    "single_item": Case(
        {
            "a line is text": "TypeError & string indices",
            "one order's lines are no list": "get_order & PO-3317 & line:{",
        },
        "get_order & PO-3317",
        right="77",
    ),
    "swapped_coordinates": Case(
        {
            "the place was refused": "outside the service area",
            "the latitude that was passed": "lat:10.7387",
            "the order that the tool gave": "locate & 10.7387, 59.9133",
        },
        "locate",
        ["dispatcher"],
        "courier booked for 3 parcels",
    ),
    "rounded_id": Case(
        {
            "the id that was sought": "unknown message & 1790234567890123520",
            "the model wrote another": "host & 1790234567890123457",
        },
        "host",
        ["search_messages"],
        "pinned for 7 days",
    ),
    "byte_offsets": Case(
        {
            "what was cut out": "no such order & -88412 st",
            "the mail is not ASCII": "Köln & ORD-88412",
            "the offset that the tool gave": "tag_entities & start:36",
        },
        "tag_entities & ORD-88412",
        ["read_mail & m-303"],
        "['ORD-88207', 'ORD-88391', 'ORD-88412']",
    ),
    "checkpoint_keys": Case(
        {
            "the key sought": "KeyError & 4107",
            "the checkpoint came back with that key's digits": "load_checkpoint & 4107:13",
        },
        "load_checkpoint",
        ["save_checkpoint", "list_documents", "count_pages"],
        "50",
    ),
    "repeated_hour": Case(
        {
            "the pivot has duplicates": "ValueError & duplicate entries",
            "one day has an hour twice": "hourly_usage & 2031-10-26 02:00+02:00 & 2031-10-26 02:00+01:00",
        },
        "hourly_usage & 2031-10-26",
        ["hourly_usage"],
        "(7, 24)",
    ),
    "column_vector": Case(
        {
            "the mask has two dimensions": "IndexError & too many indices",
            "the forecast is a column": "predict_load & 48, 1 | predict_load & [[301.5]",
        },
        "predict_load",
        ["measured_load"],
        "[9, 31]",
    ),
    "unseen_category": Case(
        {
            "the columns and the weights differ": "ValueError & not aligned",
            "the new method": "method_voucher | recent_payments & voucher",
            "the methods that have weights": "load_risk_model & method_card & method_cash & method_transfer",
        },
        "recent_payments",
        ["load_risk_model"],
        "57",
    ),
}
