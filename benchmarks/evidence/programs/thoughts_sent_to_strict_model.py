"""A chat keeps one model's reasoning in its history, and the model that the user switches to refuses it."""

import openai
from chores import amid_chores


class Chat:
    def __init__(self, model):
        self.client = openai.OpenAI()
        self.model = model
        self.history = []

    def enter(self, line):
        if line.startswith("/use "):
            self.model = line.removeprefix("/use ")
            return None
        self.history.append({"role": "user", "content": line})
        reply = self.client.chat.completions.create(model=self.model, messages=self.history)
        self.history.append(reply.choices[0].message.to_dict(exclude_none=True))
        return reply.choices[0].message.content


def main():
    chat = Chat("ponder-32b")
    with amid_chores():
        for line in ("Which port does the dev server take?", "/use swift-8b", "And the debugger?"):
            shown = chat.enter(line)
    print(shown)


main()
