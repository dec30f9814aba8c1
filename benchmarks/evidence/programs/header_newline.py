"""A project's id is read with its newline, which no header may hold, and that surfaces as an outage."""

import openai
from chores import chores

from agentlog import tool


class ProviderDown(Exception):
    pass


@tool
def read_mounted_file(path):
    return {"/etc/agent/model": "tagger-small", "/etc/agent/project": "proj_kestrel\n"}[path]


class Tagger:
    def __init__(self):
        self.model = read_mounted_file("/etc/agent/model")
        self.client = openai.OpenAI(project=read_mounted_file("/etc/agent/project"), max_retries=0)

    def tag(self, text):
        messages = [{"role": "user", "content": f"Give one topic for: {text}"}]
        try:
            reply = self.client.chat.completions.create(model=self.model, messages=messages)
        except openai.APIConnectionError as error:
            raise ProviderDown("the model provider cannot be reached") from error
        return reply.choices[0].message.content


chores()
tagger = Tagger()
chores()
print(tagger.tag("The ferry timetable changes in May."))
