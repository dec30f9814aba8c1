"""A release fails quietly, so that the next run of a job finds its lock still held."""

import contextlib

from chores import chores

from agentlog import tool

held = set()


@tool
def acquire(lock):
    is_free = lock not in held
    held.add(lock)
    return is_free


@tool
def release(lock):
    held.remove(lock)


def run_job(name):
    assert acquire(f"job:{name}"), "the job is already running"
    with contextlib.suppress(KeyError):
        release(f"jobs:{name}")


chores()
run_job("payroll")
chores()
run_job("payroll")
print("ran twice")
