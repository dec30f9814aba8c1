"""One job takes longer than its queue hides it, so it is never acknowledged in time and keeps coming back."""

from chores import chores

from agentlog import tool

SECONDS = {"memo.pdf": 6, "atlas.pdf": 47, "flyer.pdf": 3}
waiting = list(SECONDS)
lease = {"left": 0}


@tool
def receive_job(queue):
    if not waiting:
        return None
    lease["left"] = 30
    return {"file": waiting[0], "hidden_for_s": 30}


@tool
def run_ocr(file):
    lease["left"] -= SECONDS[file]
    return {"file": file, "took_s": SECONDS[file]}


@tool
def acknowledge(file):
    is_in_time = lease["left"] > 0
    waiting.remove(file)
    if not is_in_time:
        waiting.append(file)
    return {"deleted": is_in_time}


def drain(queue):
    for _ in range(12):
        job = receive_job(queue)
        if job is None:
            return "drained"
        run_ocr(job["file"])
        acknowledge(job["file"])
        chores(24)
    raise RuntimeError(f"{queue} is still not empty after 12 jobs")


chores()
print(drain("scans"))
