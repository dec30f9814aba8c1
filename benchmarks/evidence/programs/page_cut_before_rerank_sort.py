"""Nothing raises: reranked chunks are cut to a page before they are sorted, so the best one is left out."""

from chores import amid_chores, ask

from agentlog import tool

CHUNKS = {
    "Kayaks are hired by the hour.": 0.31,
    "Kayak hire opens at nine.": 0.44,
    "A kayak seats one or two.": 0.18,
    "Hirers leave a deposit of 60 euros.": 0.97,
}


@tool
def recall_chunks(question):
    return list(CHUNKS)


@tool
def rerank_scores(question, chunks):
    return [CHUNKS[chunk] for chunk in chunks]


def best(question, size):
    chunks = recall_chunks(question)
    page = list(zip(rerank_scores(question, chunks), chunks, strict=True))[:size]
    return [chunk for _, chunk in sorted(page, reverse=True)]


def answer(question):
    context = "\n".join(best(question, size=2))
    reply = "Yes, 60 euros." if "60 euros" in context else "No deposit is asked for."
    return ask(f"{context}\n{question}", reply, "hire-desk")


with amid_chores():
    print(answer("Is there a deposit for a kayak?"))
