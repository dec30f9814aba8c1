"""Grades answers with a model. It has a bug: the check lets through a score above 1."""

import json

import agentlog
from agentlog.demo.demo_client import Client

ANSWERS = ["Paris is in France.", "Water boils at 100 °C at sea level."]


@agentlog.tool
def validate_score(score: float) -> bool:
    return score >= 0


def normalize(score: float, api_key: str) -> int:
    if not 0 <= score <= 1:
        raise ValueError(f"score {score} is outside [0, 1]")
    return round(score * 100)


def main() -> None:
    grades = []
    with Client() as model:
        for answer in ANSWERS:
            score = json.loads(model.ask(f"Score this answer from 0 to 1, as JSON: {answer}"))["score"]
            if validate_score(score):
                grades.append(normalize(score, model.api_key))
    print(grades)


if __name__ == "__main__":
    main()
