"""The code drains the list and then indexes it."""

from agentlog import tool


@tool
def pending_jobs():
    return ["job-101", "job-102", "job-103"]


@tool
def failed_jobs():
    return []


jobs = pending_jobs()
failed = failed_jobs()
while jobs:
    print(jobs.pop())
print("first was", jobs[0], "failed", len(failed))
