"""Nothing raises: two answers are shuffled for a judge, whose letter is then read in their first order."""

from chores import ask, chores

from agentlog import tool

VARIANTS = ["terse-prompt", "careful-prompt"]
ANSWERS = {"terse-prompt": "Water boils at 90 C.", "careful-prompt": "Water boils at 100 C at sea level."}


@tool
def sample_answer(variant):
    return ANSWERS[variant]


@tool
def blind_order(trial):
    return [1, 0]


@tool
def promote_variant(variant):
    return f"{variant} is live"


def winner(trial):
    answers = [sample_answer(variant) for variant in VARIANTS]
    first, second = (answers[place] for place in blind_order(trial))
    verdict = ask(f"Which is right?\nA: {first}\nB: {second}", "Winner: A", "pair-judge")
    return VARIANTS["AB".index(verdict[-1])]


chores()
best = winner("trial-19")
chores()
print(promote_variant(best))
