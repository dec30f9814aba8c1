"""Bugs in which a tool's result makes the program fail."""

from benchmarks.evidence.cases import Case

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
    "cents": Case(
        {
            "the limit was broken": "over the spending limit & checkout",
            "by this total": "1946.75",
            "one quote is in cents": "quote & SKU-13 & 1575.0",
        },
        "quote & SKU-13",
        right="387.5",
    ),
    "column": Case(
        {
            "the column sought": "Column not found: revenue",
            "the column that is there": "Revenue ",
            "the file that has it": "load_sales & exports/q3.csv",
        },
        "load_sales",
        right="{'north': 2450, 'south': 2500}",
    ),
    "embedding": Case(
        {
            "the shapes differ": "same shape & np.stack(vectors)",
            "which text gave the narrow one": "embed & résumé & 384",
            "the usual width": "768",
        },
        "embed & résumé",
        right="(30, 768)",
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
    "lone_none": Case(
        {
            "there is nobody to page": "TypeError & None & person[phone]",
            "the lookup that found nobody": "on_call & team:payments & None",
        },
        "on_call",
        right="555-0142: disk is full",
    ),
    "merged_keys": Case(
        {
            "there is no last row": "IndexError & iloc[-1]",
            "one table's keys": "load_orders & ams-01",
            "the other's": "load_shops & AMS-01",
        },
        "load_shops",
        ["load_orders"],
        "Kai",
        also_faulty=["load_orders"],
    ),
    "milliseconds": Case(
        {
            "the time is out of range": "ValueError & fromtimestamp",
            "the tool gave milliseconds": "last_login & 1930000000000",
        },
        "last_login",
        right="2031-02-28",
    ),
    "mutated": Case(
        {
            "the key sought": "KeyError & eta",
            "the key that the tool gave": "get_shipment & S-2209 & eta_days",
        },
        "get_shipment",
        right="4",
    ),
    "naive_time": Case(
        {
            "the comparison": "offset-naive & licence.expires",
            "the tool gave that licence": "read_licence & initech & 2031",
        },
        "read_licence & initech",
        right="[True, True, True, True]",
    ),
    "percent_rate": Case(
        {
            "the invoice is negative": "cannot be negative & -1120.0",
            "the rate is a percentage": "discount_for & SPRING & 15",
        },
        "discount_for",
        right="68.0",
    ),
    "pool": Case(
        {
            "the missing file": "FileNotFoundError & data/exports-2031-13/rows.csv",
            "the tool named the folder": "latest_export & exports-2031-13",
        },
        "latest_export",
    ),
    "setting": Case(
        {
            "the division": "ZeroDivisionError & self.batch_size",
            "the profile that has the zero": "load_settings & nightly & batch_size:0",
        },
        "load_settings",
    ),
    "text_amount": Case(
        {
            "text was added to a number": "TypeError & total += row",
            "the row": "INV-271 & 1.204,50",
            "the call that gave it": "fetch_invoices & 2031-03",
        },
        "fetch_invoices",
        right="120733.25",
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
