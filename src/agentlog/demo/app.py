"""Grades answers with a model. It has a bug: the check lets through a score above 1."""

import json
import os
from http.client import HTTPConnection

import agentlog

ANSWERS = ["Paris is in France.", "Water boils at 100 °C at sea level."]


def ask_model(prompt: str) -> str:
    with agentlog.llm_call("demo-model", prompt) as call:
        server = HTTPConnection(os.environ["DEMO_MODEL_ADDRESS"])
        request = {"model": "demo-model", "messages": [{"role": "user", "content": prompt}]}
        server.request("POST", "/v1/chat/completions", json.dumps(request))
        reply = json.load(server.getresponse())
        call["tokens_in"] = reply["usage"]["prompt_tokens"]
        call["tokens_out"] = reply["usage"]["completion_tokens"]
        call["response"] = reply["choices"][0]["message"]["content"]
        return str(call["response"])


@agentlog.tool
def validate_score(score: float) -> bool:
    return score >= 0


def normalize(score: float, api_key: str) -> int:
    if not 0 <= score <= 1:
        raise ValueError(f"score {score} is outside [0, 1]")
    return round(score * 100)


def main() -> None:
    grades = []
    for answer in ANSWERS:
        score = json.loads(ask_model(f"Score this answer from 0 to 1, as JSON: {answer}"))["score"]
        if validate_score(score):
            grades.append(normalize(score, os.environ["DEMO_API_KEY"]))
    print(grades)


if __name__ == "__main__":
    main()
