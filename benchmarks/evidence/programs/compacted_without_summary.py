"""The summariser is overloaded, the old turns are dropped all the same, and the agent loses its branch."""

import anthropic
from chores import chores

from agentlog import tool

client = anthropic.Anthropic(max_retries=0)


@tool
def push_branch(name):
    if name != "fix/leap-day":
        raise LookupError(f"no local branch is called {name}")
    return f"pushed {name}"


def say(history, text):
    history.append({"role": "user", "content": text})
    reply = client.messages.create(model="pair-coder", max_tokens=300, messages=history).content[0].text
    history.append({"role": "assistant", "content": reply})
    return reply


def compacted(history):
    old, recent = history[:-2], history[-2:]
    try:
        request = [*old, {"role": "user", "content": "Sum up the work so far."}]
        note = (
            client.messages.create(model="history-digest", max_tokens=300, messages=request).content[0].text
        )
    except anthropic.APIError:
        note = f"({len(old)} earlier messages left out)"
    return [{"role": "user", "content": note}, {"role": "assistant", "content": "Noted."}, *recent]


def main():
    history = []
    chores()
    say(history, "Mend the February bug, on the branch fix/leap-day.")
    say(history, "Are the tests green?")
    history = compacted(history)
    chores()
    print(push_branch(say(history, "Which branch do I push? Give only its name.")))


main()
