"""A review bot reads a change and the file around it, and posts its remarks inline."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

CHANGED = {"rota.sh": range(41, 44)}


@tool
def pull_diff(number):
    return (
        "+++ rota.sh\n@@ -41,3 +41,3 @@\n week=$1\n-names=$(cut -f1 staff)\n+names=$(jq -r .[] staff)\n done"
    )


@tool
def file_header(path):
    return "6| #!/bin/sh\n7| # Needs: cut, sort"


@tool
def post_review(number, comments):
    if any(comment["line"] not in CHANGED[comment["path"]] for comment in comments):
        raise RuntimeError("422: a comment could not be placed")
    return f"posted {len(comments)}"


def review(number):
    prompt = f"Review this. Give comments as JSON.\n{pull_diff(number)}\n{file_header('rota.sh')}"
    reply = anthropic.Anthropic().messages.create(
        model="pull-reviewer", max_tokens=600, messages=[{"role": "user", "content": prompt}]
    )
    return post_review(number, json.loads(reply.content[0].text))


with amid_chores():
    print(review(518))
