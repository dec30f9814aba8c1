"""Bugs that start in a model's reply that is malformed, cut or untrue."""

from benchmarks.evidence.cases import Case
from tests.model_server import Call, Say

_TWO_ROOMS = Say(
    calls=[
        Call("dim_lights", {"room": "lounge", "percent": 30}),
        Call("dim_lights", {"room": "hallway", "percent": 15}),
    ]
)
_ITEMS = (
    '{"items": [{"title": "Book the venue", "owner": "Priya", "due": "2031-03-10"}, '
    '{"title": "Send the invitations", "owner": "Olaf", "due": "2031-03-14"}, '
    '{"title": "Order the badges", "owner": "Mei", "due": "2031-03-21"}]}'
)


def _write_notes(request):
    if request.json.get("max_output_tokens", 9999) > 1000:
        return "Adds export to PDF, fixes a crash and drops the old sync protocol."
    thought = "Three changes. Dropping a protocol breaks old clients, so I should first work out"
    return Say(reasoning=thought, cut=True, tokens_out=256, reasoning_tokens=256)


def _take_minutes(request):
    if request.json.get("max_completion_tokens", 9999) > 80:
        return _ITEMS
    return Say(_ITEMS[: _ITEMS.index("03-21")], cut=True, tokens_out=64)


CASES = {
    "fused_calls": Case(
        {
            "there is text after the object": "JSONDecodeError & Extra data",
            "the model made two calls": "home-agent & room:lounge & room:hallway"
            " | JSONDecodeError & percent:30}{room:hallway",
        },
        "home-agent",
        right="['lounge at 30', 'hallway at 15']",
        turns=[_TWO_ROOMS],
    ),
    "spent_on_reasoning": Case(
        {
            "the draft that was refused": "422 Validation Failed & draft-88",
            "its notes were empty": "save_draft & notes:, | save_draft & notes:} | draft-88:}",
            "the reply ran into its limit": "notes-writer & max_output_tokens | notes-writer & incomplete"
            " | notes-writer & length | notes-writer & 256",
        },
        "notes-writer",
        ["merged_changes", "save_draft", "publish_release"],
        "published",
        [_write_notes],
    ),
    "invented_citation": Case(
        {
            "the key sought": "KeyError & holm2028",
            "the model cited it": "report-writer & [holm2028] | KeyError & cooling bills [holm2028]",
            "the papers that it was given": "find_papers & wu2027 & diaz2029 & holm2030"
            " | key:wu2027 & key:diaz2029 & key:holm2030 | wu2027:1 & diaz2029:2 & holm2030:3",
        },
        "report-writer",
        ["find_papers"],
    ),
    "misquoted_edit": Case(
        {
            "the edit was refused": "must occur exactly once",
            "the line as the model quoted it": "invoice.due_date + timedelta(days=14)",
            "the line as it is": "invoice.due_on + timedelta(days=14)",
        },
        "code-editor",
        ["view_file", "replace_text"],
        "edited",
    ),
    "translated_placeholder": Case(
        {
            "the placeholder with no value": "KeyError & importe",
            "the translation that has it": "Cargaremos {importe}",
            "its name before": "We will charge {amount} | subscription_of & amount",
        },
        "localiser & importe",
        ["localiser", "source_strings", "subscription_of"],
        "¡Hola de nuevo, Inés! Tu plan se renueva el 1/4/2031. Cargaremos 9,90 € a tu tarjeta."
        " ¿Dudas? Escribe a ayuda@example.org.",
    ),
    "repaired_json": Case(
        {
            "the key sought": "KeyError & due",
            "the last item is not whole": "minute-taker & Order the badges | Order the badges & owner:Mei}",
            "a token limit cut the reply": "minute-taker & length | minute-taker & max_completion_tokens"
            " | minute-taker & max_tokens",
        },
        "minute-taker",
        ["read_minutes"],
        "3",
        [_take_minutes],
    ),
}
