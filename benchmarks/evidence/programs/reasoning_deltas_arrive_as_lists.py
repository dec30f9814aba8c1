"""A reasoning model streams its content as lists of parts, which the client joins as if they were text."""

import openai
from chores import amid_chores

from agentlog import tool

log = []


@tool
def resolve_alias(alias):
    return {"quick": "plain-small", "careful": "ponder-small"}[alias]


@tool
def log_exchange(prompt, answer):
    log.append((prompt, answer))


def prompt_model(alias, prompt):
    stream = openai.OpenAI().chat.completions.create(
        model=resolve_alias(alias), messages=[{"role": "user", "content": prompt}], stream=True
    )
    pieces = [chunk.choices[0].delta.content for chunk in stream if chunk.choices[0].delta.content]
    answer = "".join(pieces)
    log_exchange(prompt, answer)
    return answer


with amid_chores():
    print(prompt_model("careful", "How many eggs are in seven dozen?"))
