"""A tool that a framework runs is answered from the record, as a wrapped one is."""

import shutil
from pathlib import Path

import pytest

from tests.instrumentors.frameworks import test_tool_objects as others
from tests.instrumentors.frameworks.running import NO_TELEMETRY, obey
from tests.model_server import ModelServer

PROGRAM = Path(__file__).parent / "programs/framework_tools.py"
ONE_TOOL = """
import os, httpx
from langchain_core.tools import tool

@tool
def refund(cents: int) -> float:
    "Refunds."
    httpx.post(os.environ["SHOP"] + "/refund")
    return 1.0

@tool
def price(cents: int) -> float:
    "Prices."
    return cents

@tool
def handle() -> object:
    "Gives what no recording can hold."
    return object()

handle.invoke({})
refund.invoke({"cents": 100})
assert price.invoke({"cents": 100}) == 1
"""
NESTED = """
from langchain_core.tools import tool
import openai

@tool
def price(cents: int) -> float:
    "Prices."
    return cents

@tool
def clerk(question: str) -> float:
    "An agent."
    openai.OpenAI().chat.completions.create(model="m", messages=[])
    return TOOLS[0].invoke({"cents": 100})

TOOLS = [price]
assert clerk.invoke({"question": "How much?"}) == 1
"""


def test_each_framework_gets_what_its_tools_gave_and_none_of_them_runs(project, shop):
    shutil.copy(PROGRAM, project.folder / "app.py")
    frameworks = ("openai_agents", "pydantic_ai", "langchain", "llamaindex")
    variables = {"SHOP": shop.url, **NO_TELEMETRY}
    with ModelServer(default=obey) as model:
        recorded = project.agentlog(
            "run", "--", "python", "app.py", *frameworks, **model.environment, **variables
        )
    assert len(shop.changes) == 12

    replayed = project.agentlog("replay", **variables)

    assert (replayed.stdout, len(shop.changes)) == (recorded.stdout, 12)
    assert "('mailed', {'sent': 'ann'})" in replayed.stdout
    assert "never made" not in replayed.stderr


def test_a_made_test_runs_a_changed_tool_but_not_its_post(project, shop):
    project.launch(ONE_TOOL, exits=1, SHOP=shop.url)
    project.agentlog("make-test", "-o", "test_bug.py", SHOP=shop.url)
    project.write("app.py", ONE_TOOL.replace("return cents", "return cents / 100").replace("1.0", "1."))
    test = ("replay", "--test", "test_bug.recording.json")

    said = project.agentlog(*test, "--", "python", "app.py", SHOP=shop.url).stderr

    assert "refund would have sent POST /refund" in said
    assert len(shop.changes) == 1
    project.agentlog(*test, "--live-tool", "refund", "--", "python", "app.py", SHOP=shop.url)
    assert len(shop.changes) == 2


def test_a_made_test_sees_a_fix_to_the_tool_of_an_agent_that_is_a_tool(project, model):
    project.launch(NESTED, exits=1, **model.environment)
    project.agentlog("make-test", "--no-check", "-o", "test_bug.py")
    project.write("app.py", NESTED.replace("return cents", "return cents / 100"))
    project.agentlog("replay", "--test", "test_bug.recording.json", "--", "python", "app.py")
    assert len(model.requests) == 1


@pytest.mark.other_frameworks
@pytest.mark.parametrize(
    ("program", "turns"),
    [(others.CREWAI, others.CALLS), (others.SMOLAGENTS, others.CODE), (others.AUTOGEN, others.CALLS)],
    ids=["crewai", "smolagents", "autogen"],
)
def test_the_frameworks_with_pins_of_their_own(project, shop, program, turns):
    post = f"    __import__('urllib.request').request.urlopen('{shop.url}', b'1')\n"
    tool = others.TOOL.replace("    return STOCK", f"{post}    return STOCK")
    with ModelServer(*turns) as model:
        project.launch(f"{tool}{program}int(answer)", exits=1, **model.environment, **others.NO_TELEMETRY)

    said = project.agentlog("replay", exits=1, **others.NO_TELEMETRY).stderr

    assert "the recorded failure happened again" in said
    assert len(shop.changes) == 2
