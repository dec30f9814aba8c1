"""A worker thread dies on an item that a tool gave long before, and the program goes on without it."""

import queue
import threading

from chores import chores

from agentlog import tool

jobs, done = queue.Queue(), []


@tool
def describe_upload(number):
    size = "2.4 MB" if number == 11 else 40_000 + 913 * number
    return {"file": f"scan-{number}.pdf", "bytes": size}


def work():
    while not jobs.empty():
        job = jobs.get()
        done.append(job["bytes"] // 1024)


chores()
for number in range(16):
    jobs.put(describe_upload(number))
chores()
worker = threading.Thread(target=work)
worker.start()
worker.join()
print(len(done))
