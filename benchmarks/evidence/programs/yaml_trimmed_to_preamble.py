"""A review that is not valid YAML is cut from its end until it parses, which leaves only its preamble."""

import yaml
from chores import ask, chores

from agentlog import tool

REPLY = (
    "My assessment follows:\n\n```yaml\nreview:\n  - The retry loop never sleeps.\n```\nAsk if you need more."
)


@tool
def fetch_diff(number):
    return "+while not sent:\n+    sent = send(mail)"


@tool
def post_review(number, remarks):
    return f"{len(remarks)} posted on #{number}"


def lenient_yaml(text):
    lines = text.splitlines()
    while lines:
        try:
            return yaml.safe_load("\n".join(lines))
        except yaml.YAMLError:
            lines.pop()
    return {}


def main():
    chores()
    parsed = lenient_yaml(ask(f"Review this, in YAML: {fetch_diff(218)}", REPLY, "pull-reviewer"))
    chores()
    print(post_review(218, parsed["review"]))


main()
