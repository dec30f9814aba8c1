"""A browser agent whose model replies with one action at a time."""

import openai
import pydantic
from chores import amid_chores

from agentlog import tool

page = {"text": "[14] button: Show sailings"}


class Action(pydantic.BaseModel):
    click_by_index: dict | None = None
    done: dict | None = None


@tool
def perform(action):
    if "click_by_index" in action:
        page["text"] = "Next sailing: 16:40"
    return page["text"]


def browse(task, max_steps=5):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": f"{task}\nActions: {list(Action.model_fields)}\n{page['text']}"}]
    for _ in range(max_steps):
        reply = client.chat.completions.create(model="page-pilot", messages=messages)
        text = reply.choices[0].message.content
        action = Action.model_validate_json(text)
        if action.done:
            return action.done["text"]
        seen = perform(action.model_dump(exclude_none=True))
        messages += [{"role": "assistant", "content": text}, {"role": "user", "content": seen}]
    raise RuntimeError(f"stopped at the limit of {max_steps} steps")


with amid_chores():
    print(browse("When does the next boat leave?"))
