"""A synced model catalogue gives one variant more tokens to think with than it may write."""

import anthropic
from chores import chores

from agentlog import tool


@tool
def sync_catalogue():
    return {
        "quill": {"model": "quill-4", "max_tokens": 6000},
        "quill:deep": {
            "model": "quill-4",
            "max_tokens": 6000,
            "thinking": {"type": "enabled", "budget_tokens": 14000},
        },
    }


def chat(settings, text):
    reply = anthropic.Anthropic().messages.create(messages=[{"role": "user", "content": text}], **settings)
    return reply.content[-1].text


def main():
    chores()
    catalogue = sync_catalogue()
    chat(catalogue["quill"], "Good morning")
    chores()
    print(chat(catalogue["quill:deep"], "Is 391 a prime?"))


main()
