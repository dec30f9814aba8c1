"""A tagger counts in bytes and the program in characters, so an order number is cut from the wrong place."""

import re

from chores import chores

from agentlog import tool

INBOX = {
    "m-301": "Please cancel order ORD-88207, it was a mistake.",
    "m-302": "ORD-88391 is no longer needed.",
    "m-303": "Grüße aus Köln! Bitte Bestellung ORD-88412 stornieren.",
}


@tool
def read_mail(mail):
    return INBOX[mail]


@tool
def tag_entities(text):
    matches = re.finditer(rb"ORD-\d+", text.encode())
    return [{"label": "order", "start": found.start(), "end": found.end()} for found in matches]


@tool
def cancel_order(order):
    if not re.fullmatch(r"ORD-\d{5}", order):
        raise LookupError(f"no such order: {order}")
    return order


def orders_named_in(mail):
    text = read_mail(mail)
    return [text[span["start"] : span["end"]] for span in tag_entities(text)]


chores()
wanted = [order for mail in INBOX for order in orders_named_in(mail)]
chores()
print([cancel_order(order) for order in wanted])
