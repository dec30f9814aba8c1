"""Nothing raises: a long system prompt sets off compaction, and a recap of nothing replaces the old one."""

import openai
from chores import amid_chores

from agentlog import tool

COMPACT_AT, KEEP_TOKENS = 40_000, 12_000
RULES = "You are a household's assistant. Follow the installed skills."
client = openai.OpenAI()


@tool
def open_session(name):
    return {"recap": "The boiler service is booked with Harlow Heating.", "messages": []}


@tool
def messages_to_fold(messages, keep_tokens):
    kept = 0
    for place in reversed(range(len(messages))):
        kept += len(messages[place]["content"]) // 4
        if kept >= keep_tokens:
            return messages[:place]
    return []


def compact(session):
    folded = messages_to_fold(session["messages"], KEEP_TOKENS)
    prompt = "Write a recap of this exchange:\n" + "\n".join(each["content"] for each in folded)
    reply = client.chat.completions.create(model="log-folder", messages=[{"role": "user", "content": prompt}])
    session["recap"] = reply.choices[0].message.content
    session["messages"] = session["messages"][len(folded) :]


def say(session, text):
    session["messages"].append({"role": "user", "content": text})
    system = {"role": "system", "content": f"{RULES}\nSo far: {session['recap']}"}
    reply = client.chat.completions.create(model="home-helper", messages=[system, *session["messages"]])
    session["messages"].append({"role": "assistant", "content": reply.choices[0].message.content})
    if reply.usage.total_tokens > COMPACT_AT:
        compact(session)
    return reply.choices[0].message.content


def main():
    with amid_chores():
        session = open_session("kitchen")
        say(session, "Good morning.")
    print(say(session, "Who is coming for the boiler?"))


main()
