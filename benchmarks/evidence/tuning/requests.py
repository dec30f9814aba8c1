"""Bugs in what a model was sent."""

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
}
