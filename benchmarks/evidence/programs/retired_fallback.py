"""The first model is out of quota, and the fallback that a routing table names no longer exists."""

import openai
from chores import chores

from agentlog import tool


class DraftError(Exception):
    pass


@tool
def routing_table(task):
    return {"primary": "drafter-large", "fallback": "drafter-0613", "updated": "2029-06-20"}


def complete(model, prompt):
    messages = [{"role": "user", "content": prompt}]
    reply = openai.OpenAI(max_retries=0).chat.completions.create(model=model, messages=messages)
    return reply.choices[0].message.content


def draft(route, prompt):
    try:
        try:
            return complete(route["primary"], prompt)
        except openai.RateLimitError:
            return complete(route["fallback"], prompt)
    except openai.OpenAIError as error:
        raise DraftError("the newsletter could not be drafted") from error


chores()
route = routing_table("newsletter")
chores()
print(draft(route, "Announce the longer opening hours in two sentences."))
