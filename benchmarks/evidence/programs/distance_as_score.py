"""Nothing raises: an index scores by distance, and the highest score is taken for the best match."""

from chores import ask, chores

from agentlog import tool

HITS = [
    {"id": "leave-2", "score": 0.11, "text": "Parental leave lasts 26 weeks."},
    {"id": "leave-5", "score": 0.38, "text": "Leave is booked in the staff portal."},
    {"id": "pay-9", "score": 0.52, "text": "Salaries are paid on the 25th."},
    {"id": "trial-1", "score": 0.74, "text": "Probation lasts 12 weeks."},
]


@tool
def vector_search(query, top_k):
    return {"metric": "cosine_distance", "hits": HITS[:top_k]}


def answer(question, passage):
    weeks = passage.removesuffix(".").rpartition("lasts ")[2]
    return ask(f"Source: {passage}\nQuestion: {question}", f"It lasts {weeks}.", "hr-assistant")


chores()
question = "How long is parental leave?"
best = max(vector_search(question, 4)["hits"], key=lambda hit: hit["score"])
chores()
print(answer(question, best["text"]))
