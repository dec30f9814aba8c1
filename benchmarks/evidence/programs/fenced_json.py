"""A streamed reply wraps its JSON in a code fence."""

import json

import openai
from chores import chores


class Extractor:
    def __init__(self):
        self.client = openai.OpenAI()
        self.text = ""

    def read(self, letter):
        messages = [{"role": "user", "content": f"Give the sender and the sum as JSON.\n{letter}"}]
        for chunk in self.client.chat.completions.create(model="extractor", messages=messages, stream=True):
            self.text += "".join(choice.delta.content or "" for choice in chunk.choices)

    def fields(self):
        return json.loads(self.text)


chores()
extractor = Extractor()
extractor.read("Halden Mills asks for 312 euros.")
chores()
print(extractor.fields()["sum"])
