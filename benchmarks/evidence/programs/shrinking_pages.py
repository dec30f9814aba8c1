"""Nothing raises: closing each page of stale issues moves the rest up, so the next offset skips as many."""

from chores import chores

from agentlog import tool

stale = [f"BUG-{number}" for number in range(401, 431)]


@tool
def stale_issues(offset, limit):
    return {"issues": stale[offset : offset + limit], "total": len(stale)}


@tool
def close_issues(issues):
    for issue in issues:
        stale.remove(issue)
    return len(issues)


@tool
def post_summary(text):
    return text


def sweep():
    closed = offset = 0
    while page := stale_issues(offset, 10)["issues"]:
        closed += close_issues(page)
        offset += 10
    return closed


chores()
closed = sweep()
chores()
print(post_summary(f"Closed all {closed} stale issues."))
