"""Forks and comparisons of runs in which a framework hands a task from one agent to another."""

import json

import pytest

from tests.instrumentors.frameworks.running import NO_TELEMETRY
from tests.model_server import Fail, Say, call

pytestmark = pytest.mark.slow

OPENAI_AGENTS = """
    import contextlib, agents

    billing = agents.Agent("billing", instructions="You settle refunds.", model="gpt-4o-mini")
    triage = agents.Agent("triage", instructions="You route.", model="gpt-4o-mini", handoffs=[billing])
    with contextlib.suppress(agents.exceptions.ModelRefusalError):
        agents.Runner.run_sync(triage, "My lid is cracked.")
"""
LANGGRAPH = """
    from langchain_openai import ChatOpenAI
    from langgraph.graph import END, START, MessagesState, StateGraph
    from langgraph.types import Command

    llm = ChatOpenAI(model="gpt-4o-mini")

    def transfer_to_billing():
        "Hands the customer over."

    def triage(state):
        reply = llm.bind_tools([transfer_to_billing]).invoke([("system", "You route."), *state["messages"]])
        return Command(goto="billing" if reply.tool_calls else END)

    def billing(state):
        return {"messages": llm.invoke([("system", "You settle refunds."), *state["messages"]])}

    graph = StateGraph(MessagesState).add_node(triage).add_node(billing).add_edge(START, "triage")
    graph.compile().invoke({"messages": [("user", "My lid is cracked.")]})
"""


@pytest.mark.parametrize("source", [OPENAI_AGENTS, LANGGRAPH], ids=["openai-agents", "langgraph"])
def test_each_side_of_a_handoff_is_judged_on_its_own_call(project, model, source):
    handoff = call("transfer_to_billing")
    model.script(handoff, Fail(429), "The refund is made.", handoff, Say(refusal="No refund from me."))
    runs = []
    for _ in range(2):
        project.launch(source, **model.environment, **NO_TELEMETRY)
        runs.append(project.recording)
    good, refused = (run.session.info.id for run in runs)
    routing, settling = (step.number for step in runs[1].steps if step.tag == "llm")

    def result(*command):
        done = project.agentlog(*command, "--json", **(model.environment if "fork" in command else {}))
        found = json.loads(done.stdout)["assertion_result"]
        problems = found.get("problems", {"a": [], "b": []})
        return found["verdict"], *([each["kind"] for each in problems[side]] for side in "ab")

    assert result("diff", good, refused, "--expect", "refund") == ("regressed", [], ["refused"])

    model.script("The refund is made.", "I will see to it myself.")
    assert result("fork", refused, settling, "--expect", "refund") == ("improved", ["refused"], [])
    assert b"You settle refunds." in model.requests[-1].body
    assert result("diff", good, "latest") == ("both_pass", [], [])
    assert result("fork", refused, routing, "--expect", "transfer_to_billing") == ("regressed", [], [])
    assert b"transfer_to_billing" in model.requests[-1].body
