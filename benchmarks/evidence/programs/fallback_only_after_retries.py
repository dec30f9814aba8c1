"""The spare model is used only once retries are spent, so an error that is not retried never reaches it."""

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI(max_retries=0)


@tool
def model_settings(profile):
    return {"primary": "free-explorer", "fallback": "paid-explorer", "tries": 3}


def complete(model, prompt):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content


def step(settings, prompt):
    for _ in range(settings["tries"]):
        try:
            return complete(settings["primary"], prompt)
        except (openai.RateLimitError, openai.InternalServerError):
            continue
    return complete(settings["fallback"], prompt)


def explore():
    settings = model_settings("explore")
    module = step(settings, "Which module joins paths?")
    return step(settings, f"What does {module} do with a trailing slash?")


with amid_chores():
    print(explore())
