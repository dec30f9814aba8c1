"""A model lists facts as plain strings, where each was to be an object with a text."""

import json

from chores import ask, chores

SAID = {
    "I run on Sundays.": [{"text": "Runs on Sundays"}],
    "No nuts for me, and I like rooibos.": ["Avoids nuts", "Likes rooibos"],
    "My son is six.": [{"text": "Has a son of six"}],
}


def texts_of(reply):
    return [memory.get("text", "") for memory in json.loads(reply)["memory"]]


def main():
    chores()
    replies = [
        ask(f"Extract memories: {said}", json.dumps({"memory": facts}), "fact-extractor")
        for said, facts in SAID.items()
    ]
    chores()
    print([texts_of(reply) for reply in replies])


main()
