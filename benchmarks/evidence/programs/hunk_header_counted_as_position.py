"""A review bot counts a hunk's header as a position, so a remark on the last line falls outside the diff."""

import json

from chores import amid_chores, ask

from agentlog import tool

PATCH = "@@ -17,2 +17,3 @@\n def close(self):\n     self.flush()\n+    self.socket = None"


@tool
def pull_patch(number):
    return PATCH


@tool
def map_positions(patch):
    positions, line = {}, 0
    for position, text in enumerate(patch.splitlines(), 1):
        if text.startswith("@@"):
            line = int(text.split("+")[1].split(",")[0])
        elif not text.startswith("-"):
            positions[line] = position
            line += 1
    return positions


@tool
def submit_review(number, comments):
    if any(comment["position"] > len(PATCH.splitlines()[1:]) for comment in comments):
        raise RuntimeError("422: a comment's position is not in the diff")
    return f"{len(comments)} posted"


def review(number):
    patch = pull_patch(number)
    reply = ask(f"Review:\n{patch}", '[{"line": 19, "body": "Close the socket first."}]', "style-reviewer")
    positions = map_positions(patch)
    comments = [{"position": positions[each["line"]], "body": each["body"]} for each in json.loads(reply)]
    return submit_review(number, comments)


with amid_chores():
    print(review(764))
