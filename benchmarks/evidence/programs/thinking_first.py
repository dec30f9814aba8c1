"""A judge's reply starts with a block of thinking, and the first block is taken for its text."""

import anthropic
from chores import chores


def judge(answer):
    messages = [{"role": "user", "content": f"Mark from 1 to 5: {answer}"}]
    return anthropic.Anthropic().messages.create(model="judge-large", max_tokens=2048, messages=messages)


def main():
    chores()
    replies = [judge(answer) for answer in ("Oslo is in Norway.", "Every prime is odd.", "Ice floats.")]
    chores()
    print([int(reply.content[0].text) for reply in replies])


main()
