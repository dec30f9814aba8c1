"""A graph is interrupted in one process and resumed in another."""

import json

import pytest

APP = """
import pickle, sys
from typing import TypedDict
import agentlog
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

QUEUES = {"billing": 1, "technical": 2}

class State(TypedDict, total=False):
    text: str
    label: str
    ok: bool

def classify(state):
    with agentlog.llm_call("model", "Classify: " + state["text"]) as call:
        call["response"] = "".join(["Bill", "ing"])
    return {"label": call["response"]}

def approve(state):
    return {"ok": interrupt("approve?")}

def route(state):
    return {"ok": bool(QUEUES[state["label"]])}

saver = InMemorySaver()
graph = StateGraph(State).add_sequence([classify, approve, route]).add_edge(START, "classify")
app, config = graph.compile(checkpointer=saver), {"configurable": {"thread_id": "ticket-7"}}
if RESUMES:
    storage, saver.blobs, writes = pickle.load(open("saved", "rb"))
    saver.storage["ticket-7"].update(storage)
    saver.writes.update(writes)
app.invoke(Command(resume=True) if RESUMES else {"text": "charged twice"}, config)
pickle.dump((dict(saver.storage["ticket-7"]), dict(saver.blobs), dict(saver.writes)), open("saved", "wb"))
"""


@pytest.mark.slow
def test_the_runs_are_linked_the_thread_finds_them_and_why_crosses_over(project):
    project.launch(f"RESUMES = False{APP}")
    project.launch(f"RESUMES = False{APP}")
    assert "resumes" not in project.context  # The same id, but a thread of its own.
    started = project.recording.session.info.id
    project.launch(f"RESUMES = True{APP}", exits=1)

    assert f"resumes thread ticket-7 of {started}\n" in project.context
    verdict = json.loads(project.agentlog("why", "ticket-7", "--json").stdout)
    assert verdict["session"] == project.recording.session.info.id
    assert (started, "llm") in [(each.get("session"), each["tag"]) for each in verdict["evidence"]]
