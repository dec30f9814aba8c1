"""A history is shortened again and again to fit a budget that the pinned documents alone are over."""

from chores import ask, chores

from agentlog import tool

BUDGET = 1000
SUMMARIES = [
    "The user wants webhooks retried with backoff, and asked twice about the limits.",
    "The user wants webhooks retried, and asked about limits.",
    "Webhook retries and limits.",
    "Webhook retries.",
]


@tool
def pinned_documents(project):
    texts = {"tone.md": "Be brief and kind. " * 10, "api-reference.md": "GET /hooks lists the hooks. " * 280}
    return [{"name": name, "words": len(text.split()), "text": text} for name, text in texts.items()]


@tool
def load_history(thread):
    return " ".join(f"Question {number}: are failed webhooks sent again?" for number in range(20))


def fitted(pinned, history):
    for summary in SUMMARIES:
        prompt = "\n".join([*(document["text"] for document in pinned), history])
        if len(prompt.split()) <= BUDGET:
            return prompt
        history = ask(f"Shorten this: {history}", summary, "compactor")
    raise RuntimeError(f"the history does not fit after {len(SUMMARIES)} rounds")


chores()
documents = pinned_documents("hooks-helpdesk")
chores()
print(len(fitted(documents, load_history("th-58")).split()))
