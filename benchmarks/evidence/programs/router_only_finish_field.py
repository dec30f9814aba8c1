"""A report writer logs a field that only one router adds to a reply, and another provider is in use."""

import sys

import openai
from chores import amid_chores

from agentlog import tool


@tool
def gather_findings(topic):
    return ["Peat holds more carbon than forest.", "Drained bogs give it off for decades."]


def write_report(topic):
    prompt = f"Write a report on {topic} from: {' '.join(gather_findings(topic))}"
    reply = openai.OpenAI().chat.completions.create(
        model="direct-reporter", messages=[{"role": "user", "content": prompt}]
    )
    choice = reply.choices[0]
    print(f"report ended: {choice.native_finish_reason}", file=sys.stderr)
    return choice.message.content


with amid_chores():
    print(write_report("rewetting bogs"))
