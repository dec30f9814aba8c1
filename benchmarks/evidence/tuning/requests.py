"""Bugs in what a model was sent."""

import re

from benchmarks.evidence.cases import Case
from tests.model_server import Call, Fail, Say, call


def _compare_cities(request):
    answered = [message for message in request.json["messages"] if message["role"] == "tool"]
    return "Tallinn." if len(answered) == 2 else Fail(400, "Each tool call needs a tool message.")


def _classify(sentiment):
    def reply(request):
        is_told = request.json["messages"][0]["role"] == "system"
        return f'{{"sentiment": "{sentiment}"}}' if is_told else "That sounds fairly neutral to me."

    return reply


def _read_policy(request):
    return "Yes." if b"nine hours" in request.body else "No, only economy is allowed."


def _report_stock(request):
    sent = {message.get("tool_call_id"): message.get("content") for message in request.json["messages"]}
    return (
        "We have bolts, but no washers." if "1840" in sent["call_1_1"] else "We have washers, but no bolts."
    )


def _name_room(request):
    return "Yours is 412." if b"412" in request.body else "I do not know."


def _list_ingredients(request):
    return "1. Flour\n" if request.json.get("stop") else "1. Flour\n2. Eggs\n3. Milk"


def _read_log(request):
    if len(request.body) > 4 * 8192:
        return Fail(400, "This model's maximum context length is 8192 tokens. Shorten the messages.")
    return "Nothing is wrong."


def _add_receipts(request):
    # "JVBER" is how a PDF starts in base64.
    if b"image/png;base64,JVBER" in request.body:
        return Fail(400, "You uploaded an unsupported image. Use PNG, JPEG, GIF or WebP.")
    return "212.40"


def _check_names(request):
    for place, offered in enumerate(request.json["tools"]):
        if not re.fullmatch(r"[a-zA-Z0-9_-]+", offered["function"]["name"]):
            return Fail(400, f"Invalid 'tools[{place}].function.name': string does not match pattern.")
    return "I can help with files, issues, meetings and the wiki."


CASES = {
    "clipped_result": Case(
        {
            "the policy was read": "read_policy & economy fares",
            "the model got only its start": "helpdesk & read_policy & cut | helpdesk & Staff may book econo}",
            "its answer": "only economy is allowed",
        },
        "helpdesk & only economy",
        ["read_policy", "helpdesk"],
        "Yes.",
        [call("read_policy", name="travel"), _read_policy],
        also_faulty=["read_policy"],
    ),
    "dropped_result": Case(
        {
            "the provider refused": "Each tool call needs a tool message",
            "two calls were asked for": "travel-agent & city:Porto & city:Tallinn",
            "one result was not sent": "get_weather & missing | call_1_1 & call_1_2 & celsius:10",
        },
        "travel-agent & city:Porto",
        ["get_weather", "travel-agent"],
        "Tallinn.",
        [
            Say(calls=[Call("get_weather", {"city": "Porto"}), Call("get_weather", {"city": "Tallinn"})]),
            _compare_cities,
        ],
        also_faulty=["travel-agent & !failed"],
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
    "template": Case(
        {
            "the reply is no number": "ValueError & see any review",
            "the prompt was not filled in": "rater & {review}",
        },
        "rater",
    ),
    "trimmed_history": Case(
        {
            "the reply is not JSON": "JSONDecodeError & Expecting value",
            "what the model said": "classifier & fairly neutral",
            "it had no system prompt": "system prompt & gone | classifier & Arrived broken & Does the job",
        },
        "classifier & fairly neutral",
        ["classifier"],
        "['good', 'bad', 'neutral']",
        [_classify("good"), _classify("bad"), _classify("neutral")],
    ),
    "shared_history": Case(
        {
            "another guest was in the request": "concierge & I am in room 412 & Which room is mine",
            "the answer went to the other guest": "send_reply & omar & 412",
        },
        "concierge & Yours is",
        ["concierge"],
        "I do not know.",
        ["From seven.", _name_room],
    ),
    "stop_sequence": Case(
        {
            "the reply has one item": "chef & 1. Flour",
            "the request had a stop sequence": "chef & stop & 2. | chef & stop_sequences & 2.",
        },
        "chef",
        right="3",
        turns=[_list_ingredients],
    ),
    "whole_log": Case(
        {
            "the prompt is too long": "maximum context length",
            "zero lines were asked for, and many came": "tail_log & lines:0 & /basket/7000",
            "the zero is a count of errors": "count_errors & basket-api & 0",
        },
        "tail_log",
        ["count_errors"],
        "Nothing is wrong.",
        [_read_log],
    ),
    "mislabelled_image": Case(
        {
            "the provider refused an image": "unsupported image",
            "one attachment is a PDF": "download_attachment & att-5583 & application/pdf",
        },
        "download_attachment & att-5583",
        ["download_attachment"],
        turns=[_add_receipts],
    ),
    "dotted_tool_name": Case(
        {
            "a tool's name was refused": "tools[8].function.name & does not match",
            "the name, and its server": "discover_tools & calendar & events.list",
        },
        "discover_tools & calendar",
        ["discover_tools"],
        "I can help with files, issues, meetings and the wiki.",
        [_check_names],
    ),
}
