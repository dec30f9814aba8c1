"""A role that is read from a file ends in a newline, so the coworker that is rightly named is never found."""

import sys

from chores import amid_chores, ask

from agentlog import tool


@tool
def load_roles(path):
    return ["Market Analyst\n", "Copy Editor\n"]


def main():
    with amid_chores():
        roles = load_roles("agents.yaml")

        @tool
        def delegate(coworker, task):
            if coworker not in roles:
                return f"Coworker not found. Choose from: {', '.join(roles)}"
            return "accepted"

        observation = "Size the market for e-bikes."
        for _ in range(5):
            observation = delegate(
                ask(f"Whom to ask? {observation}", "Market Analyst", "crew-lead"), "Size the market"
            )
            if observation == "accepted":
                return
    sys.exit("Agent stopped at its iteration limit.")


main()
