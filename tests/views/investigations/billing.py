"""A support agent whose runs go wrong in different ways. test_whole_output.py pins its line numbers."""

import json
import os

import openai

import agentlog

CASE = os.environ["CASE"]
PRICES = {"gold": 40, "silver": 25}
TOOLS = [{"type": "function", "function": {"name": "lookup", "parameters": {"type": "object"}}}]


@agentlog.tool
def lookup(customer):
    if CASE == "tool_fails":
        raise LookupError("the index is rebuilding")
    return {"customer": customer, "plan": "platinum" if CASE == "new_plan" else "gold", "seats": 3}


def run_tool(arguments):
    try:
        text = json.dumps(lookup(**json.loads(arguments)))
    except LookupError as error:
        return f"That failed: {error}"
    return text[:20] if CASE == "result_cut" else text


@agentlog.trace
def answer(question):
    messages = [{"role": "system", "content": "Reply in JSON."}, {"role": "user", "content": question}]
    while True:
        reply = openai.chat.completions.create(model="support-model", messages=messages, tools=TOOLS)
        said = reply.choices[0].message
        if not said.tool_calls:
            return said.content
        messages.append(said.model_dump(exclude_none=True))
        for asked in said.tool_calls:
            content = run_tool(asked.function.arguments)
            messages.append({"role": "tool", "tool_call_id": asked.id, "content": content})


def invoice(text):
    account = json.loads(text)
    agentlog.log("billing", plan=account["plan"])
    return PRICES[account["plan"]] * account["seats"]


print(invoice(answer("Which plan does C-1002 have?")))
