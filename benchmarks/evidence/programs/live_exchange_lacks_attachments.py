"""A terminal chat continues a logged conversation, and builds each request from the exchanges so far."""

import openai
from chores import amid_chores

from agentlog import tool


class Exchange:
    def __init__(self, prompt, answer):
        self.prompt, self.answer = prompt, answer

    @classmethod
    def from_row(cls, row):
        exchange = cls(row["prompt"], row["answer"])
        exchange.attachments = row["files"]
        return exchange


@tool
def logged_rows(conversation):
    return [{"prompt": "I keep bees.", "answer": "How can I help with them?", "files": []}]


def say(exchanges, prompt):
    messages = []
    for earlier in exchanges:
        parts = [{"type": "text", "text": text} for text in [earlier.prompt, *earlier.attachments]]
        messages += [{"role": "user", "content": parts}, {"role": "assistant", "content": earlier.answer}]
    messages.append({"role": "user", "content": prompt})
    reply = openai.OpenAI().chat.completions.create(model="hive-talk", messages=messages)
    exchanges.append(Exchange(prompt, reply.choices[0].message.content))
    return exchanges[-1].answer


with amid_chores():
    conversation = [Exchange.from_row(row) for row in logged_rows("bees")]
    say(conversation, "When do I add a super?")
    print(say(conversation, "And when do I take it off?"))
