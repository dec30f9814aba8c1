"""Bugs in what a model was sent."""

import json

from benchmarks.evidence.cases import Case
from tests.model_server import Fail, call


def _fill_form(request):
    shape = request.json["response_format"]["json_schema"]
    left_out = shape["schema"]["properties"].keys() - shape["schema"]["required"]
    if shape.get("strict") and left_out:
        return Fail(
            400, f"Invalid schema: 'required' must include every property. Missing '{min(left_out)}'."
        )
    return json.dumps(dict.fromkeys(shape["schema"]["properties"], "") | {"policy": "MC-118"})


def _recall_notice(request):
    if earlier := request.json.get("previous_response_id"):
        return Fail(400, f"Previous response with id '{earlier}' not found.")
    return "Ninety days."


def _check_roles(request):
    for place, message in enumerate(request.json["messages"]):
        if message["role"] not in ("system", "developer", "user", "assistant", "tool"):
            return Fail(400, f"Invalid value for 'messages[{place}].role'.")
    return "A new kettle is on its way."


def _check_budget(request):
    if (most := request.json.get("max_completion_tokens", 1)) < 1:
        return Fail(400, f"Invalid 'max_completion_tokens': integer below minimum value, got {most}.")
    return "Three speakers made remarks."


CASES = {
    "strict_schema": Case(
        {
            "the schema was refused": "Invalid schema & Missing witness",
            "the form has that field as optional": "form_fields & witness & optional:true"
            " | required:[claimant,policy,incident_date,place,damage]",
        },
        "form_fields",
        ["form-filler"],
        "MC-118",
        [_fill_form],
        also_faulty=["form-filler"],
    ),
    "shadowed_tool": Case(
        {
            "the key sought": "KeyError & url",
            "the search went to the tracker": "invoke & server:tracker & search"
            " | search:(tracker | search:[tracker",
            "the wiki has a tool of that name too": "wiki & search:Find pages by their text",
        },
        "list_tools & tracker",
        ["list_tools", "it-helper", "invoke"],
        "['/wiki/vpn']",
        [call("search", query="VPN")],
    ),
    "unstored_response": Case(
        {
            "the earlier response is unknown": "Previous response & resp_1 & not found",
            "it was not stored": "data_policy & retention_days:0 | store:false | may_store:false",
        },
        "contract-reader & common",
        ["data_policy", "contract-reader"],
        "Ninety days.",
        ["Yes, that is common in supply contracts.", _recall_notice],
    ),
    "foreign_role": Case(
        {
            "a role was refused": "Invalid value & messages[5].role",
            "which role it is": "author:supervisor | role:supervisor | supervisor & Replacement approved",
        },
        "ticket_history",
        ["shop-support"],
        "A new kettle is on its way.",
        [_check_roles],
    ),
    "negative_budget": Case(
        {
            "the limit was below zero": "max_completion_tokens & below minimum value",
            "the window was small": "window:4096",
            "because the model is not in the catalogue": "model_limits & scribe-2031-02 & listed:false",
        },
        "model_limits",
        ["read_transcript", "measure_prompt", "scribe-2031-02"],
        "Three speakers made remarks.",
        [_check_budget],
    ),
    "spent_generator": Case(
        {
            "the ranking is empty": "not enough values to unpack",
            "the model was sent no rows": "buyer-assistant & <table></table>",
            "the tool had given some": "supplier_scores & Calloway",
        },
        "buyer-assistant",
        ["supplier_scores"],
        "review with Calloway",
    ),
}
