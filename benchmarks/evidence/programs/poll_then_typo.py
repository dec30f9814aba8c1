"""The code compares with 'complete' although the status is 'completed'."""

from agentlog import tool

t = iter(["queued", "running", "running"] + ["completed"] * 20)


@tool
def job_status(job):
    return {"status": next(t)}


for _ in range(10):
    if job_status("J-7731")["status"] == "complete":
        break
else:
    raise TimeoutError("job J-7731 never finished")
