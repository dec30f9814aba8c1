"""A form has one optional field, which a schema in strict mode may not leave out of those required."""

import json

import openai
from chores import chores

from agentlog import tool


@tool
def form_fields(form):
    names = ["claimant", "policy", "incident_date", "place", "witness", "damage"]
    return [{"name": name, "type": "string", "optional": name == "witness"} for name in names]


def response_format(form):
    fields = form_fields(form)
    schema = {
        "type": "object",
        "properties": {field["name"]: {"type": field["type"]} for field in fields},
        "required": [field["name"] for field in fields if not field["optional"]],
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": form, "strict": True, "schema": schema}}


def fill(letter, shape):
    reply = openai.OpenAI().chat.completions.create(
        model="form-filler", messages=[{"role": "user", "content": letter}], response_format=shape
    )
    return json.loads(reply.choices[0].message.content)


chores()
claim = response_format("motor_claim")
chores()
print(fill("On 2 March a van dented my door in Cork. Policy MC-118. Yours, Aoife Byrne", claim)["policy"])
