"""Replies that come in pieces or side by side, and conversations that the provider holds."""

import asyncio
import json

import openai
import pydantic
from harness import OPENAI, SCHEMA, Chat, ask, complete, run_all

import agentlog

LABEL = '{"label": "billing and payments", "priority": 1}'
CASES = []


class Triage(pydantic.BaseModel):
    label: str
    priority: int


def pieces(text):
    stream = complete({"text": text}, "Give JSON with label and priority.", stream=True)
    return [chunk.choices[0].delta.content for chunk in stream if chunk.choices]


@CASES.append
def appends_none(_):
    raw = "".join(map(str, pieces(LABEL)))
    json.loads(raw)


@CASES.append
def joins_with_commas(_):
    raw = ",".join(filter(None, pieces(LABEL)))
    Triage.model_validate_json(raw)


@CASES.append
def joins_broken_json(_):
    raw = "".join(filter(None, pieces(LABEL[:-1])))
    json.loads(raw)


@CASES.append
def keeps_the_last_piece_of_a_call(_):
    for chunk in complete(ask(), stream=True):
        for call in chunk.choices[0].delta.tool_calls or () if chunk.choices else ():
            arguments = call.function.arguments
    json.loads(arguments)


@CASES.append
def equal_replies_at_once(_):
    async def classify(client, ticket):
        asked, turn = [{"role": "user", "content": ticket}], {"x-turn": json.dumps({"text": "Not sure."})}
        reply = await client.chat.completions.create(model="m", messages=asked, extra_headers=turn)
        raw = reply.choices[0].message.content
        await everyone.wait()
        return json.loads(raw) if ticket == "The app crashes" else None

    async def main():
        async with openai.AsyncOpenAI() as client:
            await asyncio.gather(*(classify(client, one) for one in tickets))

    tickets = ["Charged twice", "The app crashes", "No invoice came"]
    everyone = asyncio.Barrier(len(tickets))
    asyncio.run(main())


@agentlog.tool
def lookup(customer):
    return {"C-1002": {"customer": "C-1002", "owes": 7}}[customer]


def chained(question):
    given, before = question, openai.omit
    for customer in ("C-1002", "C-2001"):
        reply = OPENAI.responses.create(
            model="m",
            input=given,
            previous_response_id=before,
            tools=[{"type": "function", "name": "lookup", "parameters": SCHEMA}],
            extra_headers={"x-turn": json.dumps(ask({"customer": customer}))},
        )
        [call] = [one for one in reply.output if one.type == "function_call"]
        result = json.dumps(lookup(**json.loads(call.arguments)))
        given, before = (
            [{"type": "function_call_output", "call_id": call.call_id, "output": result}],
            reply.id,
        )


@CASES.append
def id_from_the_first_turn(_):
    chained("What do C-1002 and C-2001 owe?")


@CASES.append
def id_from_no_turn(_):
    chained("What do C-1002 and her sister owe?")


run_all(CASES, [Chat])
