"""A job ends with a word that the polling loop does not wait for."""

from chores import chores

from agentlog import tool

states = iter(["queued", "running", "running"])


@tool
def job_state(job):
    return next(states, "SUCCEEDED")


def is_done(job):
    return job_state(job) == "succeeded"


def wait_for(job):
    for _ in range(15):
        if is_done(job):
            return "done"
        chores(20)
    raise TimeoutError(f"{job} never finished")


chores()
print(wait_for("render-77"))
