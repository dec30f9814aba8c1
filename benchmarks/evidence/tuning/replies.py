"""Bugs that start in what a model wrote."""

from benchmarks.evidence.cases import Case
from tests.model_server import Say, call


def _review(request):
    start = "The change raises the timeout tenfold, which may hide a slow dependency. Callers that"
    is_cut = request.json.get("max_tokens", 999) < 100
    return Say(start, cut=True) if is_cut else f"{start} wait are few.\nVERDICT: yes"


_HALF_A_QUERY = "SELECT city FROM trips GROUP BY city HAVING SUM(km) >"

CASES = {
    "customer": Case(
        {
            "greet was given None": "TypeError & None & greet",
            "lookup found nothing for an id with a space": "lookup & C-1002  & None",
            "the model wrote that id": "small-model & C-1002 ",
        },
        "lookup & C-1002 ",
        ["small-model & C-1002 "],
        "Dear Customer 2",
        also_faulty=["small-model & C-1002 "],
    ),
    "cut_reply": Case(
        {
            "where parsing stopped": "JSONDecodeError & char 700",
            "whose reply it was": "planner & migrate table",
        },
        "planner",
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
        also_faulty=["analyst"],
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
    "handover": Case(
        {
            "the date that was refused": "Invalid isoformat & 03/04/2031 & book_room",
            "the model wrote it": "small-model & free on 03/04/2031",
        },
        "small-model & 03/04/2031",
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
    "wrong_tool": Case(
        {
            "no such tool": "KeyError & find_flights",
            "the tools there are": "search_flights & cancel_booking",
            "the model named it": "agent & tool:find_flights",
        },
        "agent & find_flights",
        right="OSL",
    ),
    "last_fragment": Case(
        {
            "the text is not JSON": "JSONDecodeError & json.loads(written)",
            "the model's arguments were whole": "booker & restaurant:Golden Heron & guests:6",
        },
        "booker",
        right="6 at Golden Heron",
        turns=[call("book_table", restaurant="Golden Heron", guests=6)],
    ),
    "refused_summary": Case(
        {
            "a message has no content": "AttributeError & None & strip",
            "the model refused": "case-writer & cannot help with opening",
            "what it was asked": "lockbox without the code",
        },
        "case-writer",
        ["read_case"],
        turns=[Say(refusal="I cannot help with opening what belongs to someone else.")],
    ),
    "broken_stream": Case(
        {
            "the query is not whole": "OperationalError & incomplete input",
            "where the model's reply stopped": "sql-writer & HAVING SUM(km) >",
        },
        "sql-writer",
        ["describe_table"],
        "[('Bern',)]",
        [Say(_HALF_A_QUERY, then="end"), f"{_HALF_A_QUERY} 500"],
    ),
    "joined_subtitles": Case(
        {
            "there are too few lines": "ValueError & argument 2 is shorter",
            "the model made one line": "subtitler & Had I known, I would have walked",
            "of these two cues": "Si j'avais su & je serais venu",
        },
        "subtitler",
        ["load_cues"],
    ),
    "nested_arguments": Case(
        {
            "the filters are text": "AttributeError & str & items",
            "the model wrote them": "letting-agent & filters & city:Graz",
        },
        "letting-agent",
        right="['FL-19']",
        turns=[call("search_flats", filters='{"city": "Graz", "rooms": 3}', limit=5)],
    ),
}
