"""Grades an answer with a model. It knows nothing of agentlog, and its check has a bug.

Run it with OPENAI_API_KEY set, or with OPENAI_BASE_URL pointing at any compatible server:

    AGENTLOG_TOOLS='app:validate_*' opentelemetry-instrument python app.py
"""

import json
import os

from openai import OpenAI


def ask_for_score(client, answer):
    reply = client.chat.completions.create(
        model="gpt-4o-mini",
        messages=[
            {"role": "system", "content": 'Grade the answer from 0 to 1. Reply as {"score": number}.'},
            {"role": "user", "content": answer},
        ],
    )
    return json.loads(reply.choices[0].message.content)["score"]


def validate_score(score):
    return score >= 0


def normalize(score, api_key):
    if not 0 <= score <= 1:
        raise ValueError(f"score {score} is outside [0, 1]")
    return round(score * 100)


def main():
    score = ask_for_score(OpenAI(), "Water boils at 100 °C at sea level.")
    if validate_score(score):
        print(normalize(score, os.environ["OPENAI_API_KEY"]))


if __name__ == "__main__":
    main()
