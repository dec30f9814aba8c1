"""A research orchestrator writes its delegation as text, not as a call, so no researcher is ever started."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "send_researcher", "parameters": {"type": "object"}}}]
client = openai.OpenAI()


@tool
def send_researcher(brief):
    return f"Notes on {brief}"


def complete(model, prompt, **options):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model=model, messages=messages, **options).choices[0].message


def research(question):
    plan = complete("study-planner", f"Plan a study of this: {question}").content
    message = complete("study-orchestrator", f"Carry out the plan.\n{plan}", tools=TOOLS)
    briefs = [json.loads(call.function.arguments)["brief"] for call in message.tool_calls or []]
    if not briefs:
        raise RuntimeError("the study has no work for any researcher")
    return [send_researcher(brief) for brief in briefs]


with amid_chores():
    print(research("Do oyster reefs protect a shore?"))
