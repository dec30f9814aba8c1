import contextlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import agentlog


@agentlog.trace
def planner(goal):
    return {"topic": f"tides near {goal}", "depth": 2}


@agentlog.trace
def researcher(plan):
    return None


@agentlog.trace
def writer(notes):
    return notes["title"]


@agentlog.trace
def editor(goal):
    with ThreadPoolExecutor() as threads:
        plan = threads.submit(planner, goal).result()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as processes:
        notes = processes.submit(researcher, plan["topic"]).result()
        return processes.submit(writer, notes).result()


@agentlog.tool
def draft(topic):
    return f"A draft on {topic}"


@agentlog.tool
def review(text):
    raise ValueError("too short")


with contextlib.suppress(TypeError), agentlog.session(task="nested"):
    editor("Bergen")

with agentlog.session(task="markup"):
    agentlog.trace(lambda text: planner(text), name='a"] --> x["<b>\n')("`**hi**` | #1; %% direction LR")

with agentlog.session(task="sessions"):
    first = agentlog.start_session("author", "write it")
    text = draft("tides")
    agentlog.end_session()
    agentlog.start_session("critic", "check it", parent_session_id=first)
    with contextlib.suppress(ValueError):
        review(text)
    agentlog.end_session()

print(agentlog.visualize_agent_flow())
writer(researcher(planner("Oslo")))
