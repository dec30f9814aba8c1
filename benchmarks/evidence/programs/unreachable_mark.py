"""A rubric marks out of five and the loop waits for an eight, so even a perfect draft is sent back."""

import json

from chores import ask, chores

from agentlog import tool

PASS_MARK = 8
DRAFTS = ["Boots for hills.", "Dry feet on every hill.", "Dry feet, every hill, all year."]


@tool
def load_rubric(kind):
    return {"criteria": ["clear", "short", "true"], "scale": "1 to 5", "revision": 12}


def polish(brief, rubric):
    advice = ""
    for attempt in range(6):
        draft = ask(f"Write a slogan for {brief}. {advice}", DRAFTS[min(attempt, 2)], "copywriter")
        verdict = {"mark": min(3 + attempt, 5), "advice": "Be concrete." if attempt < 2 else "None needed."}
        review = json.loads(ask(f"Mark '{draft}' by {rubric}", json.dumps(verdict), "slogan-critic"))
        if review["mark"] >= PASS_MARK:
            return draft
        advice = review["advice"]
        chores(40)
    raise RuntimeError("no draft was good enough after 6 rounds")


chores()
print(polish("walking boots", load_rubric("slogan")))
