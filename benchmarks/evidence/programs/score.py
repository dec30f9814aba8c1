"""A model gives a score out of range, and a tool wrongly accepts it."""

import json

from chores import ask, chores

from agentlog import tool


@tool
def validate_score(score):
    return score >= 0


def normalize(value):
    if not 0 <= value <= 1:
        raise ValueError(f"score {value} is outside [0, 1]")
    return round(value * 100)


def main():
    chores()
    reply = ask("Rate this essay from 0 to 1.", 'Sure!\n```json\n{"score": 1.5, "reason": "vivid"}\n```')
    score = json.loads(reply.split("```json")[1].strip("`\n"))["score"]
    validate_score(score)
    chores()
    print(normalize(score))


main()
