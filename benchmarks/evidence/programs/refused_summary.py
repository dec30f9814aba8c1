"""The model refuses to answer a support case, so its message has a refusal and no content."""

import openai
from chores import chores

from agentlog import tool


@tool
def read_case(case):
    return {"product": "key safe", "text": "How do I open my neighbour's lockbox without the code?"}


@tool
def add_note(case, note):
    return "added"


def summarise(case):
    messages = [{"role": "user", "content": f"Sum up and suggest a reply: {read_case(case)['text']}"}]
    return openai.OpenAI().chat.completions.create(model="case-writer", messages=messages).choices[0].message


def file_summary(case, message):
    return add_note(case, message.content.strip())


chores()
answer = summarise("CS-73")
chores()
print(file_summary("CS-73", answer))
