"""Nothing raises: the model swaps two digits of an invoice's total, and that amount is refunded."""

import json

import openai
from chores import chores

from agentlog import tool

refunds = []


@tool
def get_invoice(invoice):
    return {"invoice": invoice, "total": 1284.5, "status": "paid"}


@tool
def issue_refund(invoice, amount):
    refunds.append(amount)
    return {"refund": "RF-9016", "status": "sent"}


def run(request):
    tools = {"get_invoice": get_invoice, "issue_refund": issue_refund}
    create = openai.OpenAI().chat.completions.create
    messages = [{"role": "user", "content": request}]
    while (message := create(model="billing-agent", messages=messages).choices[0].message).tool_calls:
        messages.append(message)
        for call in message.tool_calls:
            result = tools[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


chores()
run("Refund invoice IN-6620 in full.")
chores()
print(sum(refunds))
