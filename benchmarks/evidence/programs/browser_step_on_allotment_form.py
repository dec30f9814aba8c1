"""A browser agent asks for its next step in a fixed structure and performs it."""

import openai
from chores import amid_chores
from pydantic import BaseModel

from agentlog import tool


class NextStep(BaseModel):
    thinking: str
    goal: str
    actions: list[dict[str, int]]


TOOLS = [{"type": "function", "function": {"name": "next_step", "parameters": NextStep.model_json_schema()}}]


@tool
def page_state(url):
    return "[4] link Plot map\n[9] button Join the waiting list"


@tool
def click(element):
    return f"clicked {element}"


def step(task, url):
    messages = [{"role": "user", "content": f"{task}\n{page_state(url)}"}]
    reply = openai.OpenAI().chat.completions.create(
        model="page-driver", messages=messages, tools=TOOLS, tool_choice="required"
    )
    decided = NextStep.model_validate_json(reply.choices[0].message.tool_calls[0].function.arguments)
    return [click(action["click"]) for action in decided.actions]


with amid_chores():
    print(step("Put me down for an allotment.", "https://plots.example/apply"))
