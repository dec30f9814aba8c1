"""A cut reply is made valid by a lenient parser, and its last item lacks the fields that were lost."""

import openai
from chores import chores
from pydantic_core import from_json

from agentlog import tool


@tool
def read_minutes(meeting):
    return (
        "Priya books the venue by 10 March. Olaf sends the invitations by the 14th. "
        "Mei orders the badges by the 21st."
    )


@tool
def create_task(title, owner, due):
    return f"{owner}: {title}"


def action_items(meeting):
    reply = openai.OpenAI().chat.completions.create(
        model="minute-taker",
        messages=[{"role": "user", "content": f"List the action items as JSON. {read_minutes(meeting)}"}],
        max_completion_tokens=64,
    )
    return from_json(reply.choices[0].message.content, allow_partial=True)["items"]


def file_tasks(items):
    return [create_task(item["title"], item["owner"], item["due"]) for item in items]


chores()
agreed = action_items("summit-planning")
chores()
print(len(file_tasks(agreed)))
