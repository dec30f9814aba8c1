"""A tenant's old region goes through three tools and a queue before a worker fails on it."""

import queue
import threading

from chores import chores

from agentlog import tool

jobs = queue.Queue()


@tool
def tenant_record(tenant):
    return {"tenant": tenant, "region": "ap-old-1", "migrated_to": "ap-south-2"}


@tool
def bucket_in(region):
    return "bkt-5f21" if region == "ap-old-1" else "bkt-90ac"


@tool
def newest_backup(bucket):
    return {"backup": "snap-20290114" if bucket == "bkt-5f21" else "snap-20310302"}


@tool
def restore(backup):
    if backup < "snap-2031":
        raise RuntimeError("the schema is too old to restore")
    print("restored")


def plan(tenant):
    bucket = bucket_in(tenant_record(tenant)["region"])
    chores(60)
    jobs.put(newest_backup(bucket))


chores()
plan("halden")
chores()
worker = threading.Thread(target=lambda: restore(**jobs.get()))
worker.start()
worker.join()
