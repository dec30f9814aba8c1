"""A check of a prompt's size uses up the generator of its rows, so the model is sent a table with none."""

import json

from chores import ask, chores

from agentlog import tool


@tool
def supplier_scores(quarter):
    return [
        {"supplier": "Norrvik", "late_percent": 4},
        {"supplier": "Calloway", "late_percent": 19},
        {"supplier": "Tessuti", "late_percent": 7},
    ]


@tool
def schedule_review(supplier):
    return f"review with {supplier}"


def worst_suppliers(quarter):
    rows = (f"{row['supplier']},{row['late_percent']}" for row in supplier_scores(quarter))
    if sum(map(len, rows)) > 12_000:
        raise ValueError("the table is too large for one prompt")
    table = "\n".join(rows)
    prompt = f"Rank these, worst first, as JSON.\n<table>{table}</table>"
    ranking = ["Calloway", "Tessuti", "Norrvik"] if table else []
    return json.loads(ask(prompt, json.dumps({"ranking": ranking}), "buyer-assistant"))["ranking"]


def main():
    chores()
    ranking = worst_suppliers("2031-Q1")
    chores()
    worst, *_ = ranking
    print(schedule_review(worst))


main()
