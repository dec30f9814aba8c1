"""Two workers lock two records in opposite orders, and each waits for the other until it gives up."""

import threading
from concurrent.futures import ThreadPoolExecutor

from chores import chores

from agentlog import tool

locks = {"CRM-310": threading.Lock(), "CRM-742": threading.Lock()}
# Other work goes on while each worker holds its first lock.
halfway = threading.Barrier(2, action=chores)


@tool
def next_link(worker):
    return {"east": ["CRM-310", "CRM-742"], "west": ["CRM-742", "CRM-310"]}[worker]


@tool
def lock_record(worker, record):
    if not locks[record].acquire(timeout=0.3):
        raise TimeoutError("lock wait timeout exceeded")
    return "held"


@tool
def link_and_unlock(source, target):
    locks[source].release()
    locks[target].release()
    return "linked"


def work(worker):
    source, target = next_link(worker)
    lock_record(worker, source)
    halfway.wait()
    lock_record(worker, target)
    return link_and_unlock(source, target)


chores()
with ThreadPoolExecutor(2) as pool:
    print(list(pool.map(work, ["east", "west"])))
