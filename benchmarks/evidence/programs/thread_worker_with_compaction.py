"""A daemon's thread worker answers a user and compacts the thread when it nears the window."""

import anthropic
from chores import amid_chores

WINDOW = 8000
client = anthropic.Anthropic()


class Worker:
    def __init__(self):
        self.messages, self.tokens = [], 0

    def compact(self):
        messages = [*self.messages, {"role": "user", "content": "Condense the thread."}]
        summary = client.messages.create(model="thread-condenser", max_tokens=300, messages=messages)
        self.messages = [{"role": "user", "content": summary.content[0].text}]

    def turn(self, text):
        compactions = 0
        while self.tokens > WINDOW * 0.75:
            if compactions == 5:
                raise RuntimeError("the thread is still too long after 5 compactions")
            self.compact()
            compactions += 1
        self.messages.append({"role": "user", "content": text})
        reply = client.messages.create(model="thread-agent", max_tokens=300, messages=self.messages)
        self.messages.append({"role": "assistant", "content": reply.content[0].text})
        self.tokens = reply.usage.input_tokens + reply.usage.output_tokens
        return reply.content[0].text


with amid_chores():
    worker = Worker()
    worker.turn("Why does the build stop?\n" + "compiling a module of the tide tables\n" * 700)
    print(worker.turn("What should I install?"))
