"""When the call that sums up a long chat fails, the older turns are dropped all the same."""

import logging

import openai
from chores import chores

client = openai.OpenAI(max_retries=0)
history = []


def complete(model, messages):
    return client.chat.completions.create(model=model, messages=messages).choices[0].message.content


def compact(messages):
    older, recent = messages[:-3], messages[-3:]
    try:
        digest = complete("chat-digester", [*older, {"role": "user", "content": "Sum this up."}])
    except openai.APIError as error:
        logging.error("no digest: %s", error)
        return recent
    return [{"role": "system", "content": digest}, *recent]


def say(text):
    history.append({"role": "user", "content": text})
    if len(history) > 4:
        history[:] = compact(history)
    history.append({"role": "assistant", "content": complete("party-planner", history)})
    return history[-1]["content"]


say("I am planning a lunch. One guest cannot eat nuts.")
say("There will be eight of us.")
chores()
answer = say("Which dessert should I make?")
chores()
print(answer)
