"""Nothing is wrong; polling ends well."""

import time

from chores import ask

from agentlog import tool

t = iter(["running"] * 7 + ["done"])


@tool
def job_status(job):
    return {"status": next(t)}


while job_status("J-7731")["status"] != "done":
    time.sleep(0.01)
print(ask("Write a completion notice", "Your export is ready."))
