"""DSPy's ReAct gives the model a tool's traceback as text, and goes on."""

import pytest

from tests.model_server import call

pytestmark = [pytest.mark.other_clients, pytest.mark.slow]

PROGRAM = """
import asyncio, dspy

STOCK = {"A": {"quantity": 4}, "B": {"qty": 1}}

def stock_level(sku: str) -> int:
    "How many are in stock."
    return STOCK[sku]["quantity"]

dspy.configure(lm=dspy.LM("openai/gpt-4o-mini", cache=False, num_retries=0))
clerk = dspy.ReAct("question -> count", tools=[stock_level])
int(RUN.count)
"""
RUNS = ['clerk(question="Count")', 'asyncio.run(clerk.acall(question="Count"))']


@pytest.mark.parametrize("run", RUNS, ids=["sync", "async"])
def test_a_tool_that_raised_is_a_failed_step_and_the_cause_and_replays_as_it_ran(project, model, run):
    model.script(call("stock_level", sku="A"), call("stock_level", sku="B"), call("submit", count="unknown"))
    environment = {**model.environment, "DSPY_CACHEDIR": str(project.folder / "cache")}
    project.launch(PROGRAM.replace("RUN", run), exits=1, LITELLM_LOCAL_MODEL_COST_MAP="True", **environment)

    worked, failed = [step for step in project.steps if step.tag == "tool"]
    assert (worked.args["sku"].data, worked.status, failed.status) == ("A", "ok", "error")
    assert failed.failure.error.frames[0].values["STOCK[sku]"].data == {"qty": 1}
    assert f"Cause: step {failed.number} (stock_level)" in project.agentlog("why").stdout

    assert "site-packages/agentlog" not in str(model.requests[-1].body)
    project.agentlog("replay", exits=1, LITELLM_LOCAL_MODEL_COST_MAP="True", **environment)
    assert len(model.requests) == 3
