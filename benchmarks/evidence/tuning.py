"""The bugs that the selection was tuned on. All labels are model-labelled."""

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


def _review(request):
    start = "The change raises the timeout tenfold, which may hide a slow dependency. Callers that"
    is_cut = request.json.get("max_tokens", 999) < 100
    return Say(start, cut=True) if is_cut else f"{start} wait are few.\nVERDICT: yes"


# These programs were written with the first selection, and their facts were listed after it had been seen.
FIRST = {
    "cents": Case(
        {
            "the limit was broken": "over the spending limit & checkout",
            "by this total": "1946.75",
            "one quote is in cents": "quote & SKU-13 & 1575.0",
        },
        "quote & SKU-13",
        right="387.5",
    ),
    "coincidence": Case(
        {"the owner is None": "AttributeError & None & owner.name", "for this account": "account:acct-7781"},
        None,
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
    "customer": Case(
        {
            "greet was given None": "TypeError & None & greet",
            "lookup found nothing for an id with a space": "lookup & C-1002  & None",
            "the model wrote that id": "small-model & C-1002 ",
        },
        "lookup & C-1002 ",
        ["small-model & C-1002 "],
        "Dear Customer 2",
    ),
    "cut_reply": Case(
        {
            "where parsing stopped": "JSONDecodeError & char 700",
            "whose reply it was": "planner & migrate table",
        },
        "planner",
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
    "empty_search": Case(
        {
            "a mean of nothing": "ZeroDivisionError & len(amounts)",
            "the filter that matched nothing": "query_orders & SHIPPED_OK & []",
            "the model wrote it": "analyst & SHIPPED_OK",
        },
        "query_orders",
        ["analyst"],
        "22.92",
    ),
    "handover": Case(
        {
            "the date that was refused": "Invalid isoformat & 03/04/2031 & book_room",
            "the model wrote it": "small-model & free on 03/04/2031",
        },
        "small-model & 03/04/2031",
    ),
    "looping": Case(
        {
            "the search finds nothing": "search_docs & refund policy 2031 & []",
            "it is repeated": "search_docs & 12 times | thrice: search_docs & refund policy 2031",
        },
        "search_docs",
        ["small-model & refund policy 2031"],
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
    "pool": Case(
        {
            "the missing file": "FileNotFoundError & data/exports-2031-13/rows.csv",
            "the tool named the folder": "latest_export & exports-2031-13",
        },
        "latest_export",
    ),
    "relay": Case(
        {
            "the dose that was refused": "over the limit & 882.0",
            "the weight was taken as kilograms": "dose_for & weight_kg:176.4",
            "the model gave it": "small-model & 176.4",
        },
        "small-model & 176.4",
        ["dose_for", "split_daily", "intake", "plan"],
        "400",
    ),
    "retries": Case(
        {
            "it gave up": "gave up after 5 tries",
            "why each try failed": "wrong version number",
            "the address came from a tool": "resolve_endpoint & ledger.internal:80",
        },
        "resolve_endpoint",
    ),
    "schema": Case(
        {
            "what the schema allows": "ValidationError & 'low' or 'high'",
            "what the model said": "triager & priority:urgent & billing",
            "what it was asked": "charged twice",
        },
        "triager",
        right="high",
    ),
    "score": Case(
        {
            "the score is out of range": "score 1.5 is outside & normalize",
            "the model wrote it": "small-model & score:1.5",
            "the check let it through": "validate_score & 1.5 & true",
        },
        "small-model & vivid",
    ),
    "server": Case(
        {
            "there is no first item": "IndexError & cart[items][0]",
            "whose cart was empty": "get_cart & user-07 & items:[]",
        },
        "get_cart & user-07",
    ),
    "setting": Case(
        {
            "the division": "ZeroDivisionError & self.batch_size",
            "the profile that has the zero": "load_settings & nightly & batch_size:0",
        },
        "load_settings",
    ),
    "silent_none": Case({"one region has no rate": "tax_rate & region-23 & None"}, "tax_rate & region-23"),
    "swallowed": Case(
        {"the list is empty": "IndexError & replicas[0]", "the hidden failure": "may not list orders-db"},
        "list_replicas",
    ),
    "task_group": Case(
        {
            "one age is no number": "ValueError & unknown & int(profile",
            "the other is missing": "KeyError & age",
            "whose is no number": "u-ada & age:unknown",
            "whose is missing": "{user:u-bob}",
        },
        "fetch_profile & u-ada",
        ["fetch_profile & u-bob"],
    ),
    "template": Case(
        {
            "the reply is no number": "ValueError & see any review",
            "the prompt was not filled in": "rater & {review}",
        },
        "rater",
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
    "wrong_tool": Case(
        {
            "no such tool": "KeyError & find_flights",
            "the tools there are": "search_flights & cancel_booking",
            "the model named it": "agent & tool:find_flights",
        },
        "agent & find_flights",
        right="OSL",
    ),
}

SECOND = {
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
    ),
    "milliseconds": Case(
        {
            "the time is out of range": "ValueError & fromtimestamp",
            "the tool gave milliseconds": "last_login & 1930000000000",
        },
        "last_login",
        right="2031-02-28",
    ),
    "nan_average": Case(
        {"one reading is NaN": "freezer_celsius & F-09 & nan"}, "freezer_celsius & F-09", right="alarm"
    ),
    "own_constant": Case(
        {
            "the limit": "too many rows & cap:2750",
            "the query that matched so many": "count_matches & status:* & 48113",
        },
        "count_matches",
    ),
    "stuck_cursor": Case(
        {"it gave up": "too many pages", "a page points at itself": "list_page & cursor:cur_4 & next:cur_4"},
        "list_page & cursor:cur_4",
        ["list_page"],
        "10",
    ),
    "token_limit": Case(
        {
            "nothing matched": "AttributeError & found.group",
            "the reply": "reviewer & raises the timeout",
            "a token limit cut it": "reviewer & max_tokens | reviewer & length",
        },
        "reviewer",
        right="yes",
        turns=[_review],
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
    "worker_thread": Case(
        {
            "the worker died": "TypeError & job[bytes]",
            "the tool gave a size as text": "describe_upload & scan-11.pdf & 2.4 MB",
        },
        "describe_upload & scan-11.pdf",
        right="16",
    ),
}

CASES = FIRST | SECOND
