"""An orchestrator starts two researchers, and one of its calls lacks the required argument."""

import json

import openai
from chores import chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {"task": {"type": "string"}}, "required": ["task"]}
TOOLS = [{"type": "function", "function": {"name": "start_researcher", "parameters": SCHEMA}}]


@tool
def start_researcher(task):
    return f"Notes on {task}"


def plan(question):
    messages = [{"role": "user", "content": question}]
    reply = openai.OpenAI().chat.completions.create(model="research-lead", messages=messages, tools=TOOLS)
    return [json.loads(call.function.arguments) for call in reply.choices[0].message.tool_calls]


def main():
    chores()
    assignments = plan("Do night trains pay for themselves?")
    chores()
    notes = [start_researcher(assignment["task"]) for assignment in assignments]
    print(len(notes))


main()
