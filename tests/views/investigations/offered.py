"""Runs whose cause is in what the model was offered, or in how its reply ended."""

import contextlib
import json

from harness import OPENAI, ask, complete
from pydantic import BaseModel

import agentlog


class Booking(BaseModel):
    """Book a table."""

    title: str
    guests: int


def offer(name, description, schema=None):
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TOOLS = [
    offer("book_table", "Book a table.", Booking.model_json_schema()),
    offer("search_the_handbook", "Runs a query.", {"type": "object"}),
    offer("final_result", "Ends the task.", {"type": "object", "required": ["wind_knots"]}),
]


@agentlog.tool
def search_the_handbook(**_):
    return "No entry."


def refused_schema():
    complete({"status": 400, "message": "Invalid schema for function book_table"}, tools=TOOLS)


def outage():
    complete({"status": 503, "message": "book_table is down"}, tools=TOOLS)


def passed_over():
    complete({"text": "I cannot open files."}, tools=TOOLS)


def stop_beside_a_call(**request):
    call = {"id": "c1", "type": "function", "function": {"name": "search_the_handbook", "arguments": "{}"}}
    choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "stop"}
    complete({"body": {"choices": [choice]}}, tools=TOOLS, **request)


def forced_call():
    stop_beside_a_call(tool_choice="required")


def long_talk():
    history = [{"role": "user", "content": "Is it windy?"}]
    for page in range(5):
        turn = {"x-turn": json.dumps(ask({"page": page}, "search_the_handbook"))}
        reply = OPENAI.chat.completions.create(model="m", messages=history, tools=TOOLS, extra_headers=turn)
        (call,) = reply.choices[0].message.tool_calls
        result = {"role": "tool", "tool_call_id": call.id, "content": search_the_handbook(page=page)}
        history += [reply.choices[0].message.model_dump(exclude_none=True), result]


def two_missing_fields():
    Booking.model_validate({"name": "a table for the harbour master"})


def wrapped_complaint():
    try:
        two_missing_fields()
    except ValueError as error:
        raise RuntimeError(f"the reply is no booking: {error}") from error


CASES = (refused_schema, outage, passed_over, stop_beside_a_call, forced_call, long_talk)
for case in (*CASES, two_missing_fields, wrapped_complaint):
    with contextlib.suppress(Exception), agentlog.session(case.__name__):
        case()
