"""Every extraction is refused for its key and counted as empty, and an average then divides by zero."""

import json

import openai
from chores import chores

PASSAGES = ["Lake Ohrid lies on a border.", "Its trout live nowhere else.", "The Drin flows out of it."]


def phrases_in(client, passage):
    messages = [{"role": "user", "content": f"Give the named things as a JSON list: {passage}"}]
    try:
        reply = client.chat.completions.create(model="phrase-tagger", messages=messages)
        return json.loads(reply.choices[0].message.content)
    except Exception:
        return []


def statistics(found):
    phrases = [phrase for each in found for phrase in each]
    return {"passages": len(found), "mean_length": sum(map(len, phrases)) / len(phrases)}


def main():
    client = openai.OpenAI()
    chores()
    found = [phrases_in(client, passage) for passage in PASSAGES]
    chores()
    print(statistics(found))


main()
