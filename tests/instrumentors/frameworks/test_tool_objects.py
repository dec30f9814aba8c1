"""CrewAI, smolagents and AutoGen give the model a tool's exception as text, and go on."""

import pytest

from tests.model_server import Call, Fail, Say, call

pytestmark = [pytest.mark.other_frameworks, pytest.mark.slow]

NO_TELEMETRY = {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "ANONYMIZED_TELEMETRY": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
TOOL = '''
import os
STOCK = {"A": {"quantity": 4}, "B": {"qty": 1}}

def stock_level(sku: str) -> int:
    """How many are in stock.

    Args:
        sku: the product
    """
    return STOCK[sku]["quantity"]
'''
CREWAI = """
from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool

llm = LLM(model="gpt-4o-mini", base_url=os.environ["OPENAI_BASE_URL"])
clerk = Agent(role="Clerk", goal="Count", backstory="None", tools=[tool("Stock Level")(stock_level)], llm=llm)
task = Task(description="Count", expected_output="a number", agent=clerk)
answer = Crew(agents=[clerk], tasks=[task]).kickoff().raw
"""
SMOLAGENTS = """
from smolagents import CodeAgent, OpenAIServerModel, tool

answer = CodeAgent(tools=[tool(stock_level)], model=OpenAIServerModel("m"), verbosity_level=0).run("Count")
"""
AUTOGEN = """
import asyncio
from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient

client = OpenAIChatCompletionClient(model="gpt-4o-mini")
clerk = AssistantAgent("clerk", client, tools=[stock_level], max_tool_iterations=3)
answer = asyncio.run(clerk.run(task="Count")).messages[-1].content
"""
CALLS = [call("stock_level", sku="A"), call("stock_level", sku="B"), "I cannot tell."]
CODE = [
    f"<code>\n{line}\n</code>"
    for line in ("print(stock_level('A'))", "print(stock_level(sku='B'))", "final_answer('I cannot tell.')")
]


@pytest.mark.parametrize(
    ("program", "turns"),
    [(CREWAI, CALLS), (SMOLAGENTS, CODE), (AUTOGEN, CALLS)],
    ids=["crewai", "smolagents", "autogen"],
)
def test_a_tool_whose_exception_the_framework_catches_is_a_failed_step(project, model, program, turns):
    model.script(*turns)
    project.launch(f"{TOOL}{program}int(answer)", exits=1, **model.environment, **NO_TELEMETRY)

    worked, failed = [step for step in project.steps if step.tag == "tool" and step.name != "final_answer"]
    assert (worked.name, worked.args["sku"].data, str(worked.result.data)) == ("stock_level", "A", "4")
    assert (failed.name, failed.args["sku"].data, failed.status) == ("stock_level", "B", "error")
    assert failed.failure.error.frames[0].values["STOCK[sku]"].data == {"qty": 1}
    assert "KeyError" in project.context


def test_a_refused_call_in_an_autogen_team_is_one_failure(project, model):
    model.script("A haiku.", Fail(401, "Incorrect API key provided"))
    team = AUTOGEN.partition("clerk =")[0] + (
        "from autogen_agentchat.teams import RoundRobinGroupChat\n"
        "agents = [AssistantAgent(name, client) for name in ('poet', 'critic')]\n"
        "asyncio.run(RoundRobinGroupChat(agents, max_turns=4).run(task='A haiku'))"
    )
    project.launch(team, exits=1, **model.environment, **NO_TELEMETRY)

    assert project.context.count('"tag":"error"') == 1
    assert "the provider refused the request" in project.agentlog("why").stdout


def test_crewai_tools_that_are_wrapped_or_return_their_failure(project):
    source = """
        import agentlog, asyncio
        from crewai.tools import tool
        from crewai.tools.tool_failure import ToolFailure

        @tool("refund")
        def refund(euros: int):
            "Refunds."
            return ToolFailure(message="over the limit")

        @tool("price")
        @agentlog.tool
        def look_up(sku: str):
            "Prices."
            return 12

        refund.run(900)
        asyncio.run(refund.to_structured_tool().ainvoke({"euros": 901}))
        look_up.to_structured_tool().invoke({"sku": "A"})
    """
    project.launch(source, **NO_TELEMETRY)

    *refunds, price = [step for step in project.steps if step.tag == "tool"]
    assert [(step.args["euros"].data, step.failure.error.message) for step in refunds] == [
        (900, "over the limit"),
        (901, "over the limit"),
    ]
    assert (price.name, price.result.data) == ("price", 12)


NAMED_IN_CREWAI = """
from crewai.tools import BaseTool, tool

@tool("Stock Level")
def stock(sku: str):
    "Counts."
    print("counting")
    return 4

class Price(BaseTool):
    name: str = "price"
    description: str = "Prices."

    def _run(self, sku: str):
        print("pricing")
        return 12

price = Price()
stock.run(sku="A"), price.run(sku="A")
"""
NAMED_IN_SMOLAGENTS = '''
from smolagents import Tool, tool

@tool
def stock(sku: str) -> int:
    """Counts.

    Args:
        sku: the product
    """
    print("counting")
    return 4

class Price(Tool):
    name, description, output_type = "price", "Prices.", "integer"
    inputs = {"sku": {"type": "string", "description": "the product"}}

    def forward(self, sku):
        print("pricing")
        return 12

price = Price()
stock("A"), price("A")
'''


@pytest.mark.parametrize(
    ("program", "named"),
    [(NAMED_IN_CREWAI, "app:stock,app:Price"), (NAMED_IN_SMOLAGENTS, "app:stock,app:price")],
    ids=["crewai", "smolagents"],
)
def test_a_pattern_names_a_tool_object_or_its_class(project, program, named):
    assert "matched no" not in project.launch(program, AGENTLOG_TOOLS=named, **NO_TELEMETRY).stderr
    tools = [step for step in project.steps if step.tag == "tool"]
    assert [(step.result.data, step.end.stdout) for step in tools] == [(4, "counting\n"), (12, "pricing\n")]


MCP_SERVER = """
from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, TextContent

server = FastMCP("shop")

@server.tool()
def rate(code: str) -> CallToolResult:
    said = "1.1" if code == "USD" else "The feed is offline"
    return CallToolResult(isError=code != "USD", content=[TextContent(type="text", text=said)])

server.run()
"""
WORKBENCH = """
from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from autogen_ext.tools.mcp import McpWorkbench, StdioServerParams

async def ask():
    async with McpWorkbench(StdioServerParams(**SHOP, read_timeout_seconds=120)) as shop:
        client = OpenAIChatCompletionClient(model="gpt-4o-mini")
        clerk = AssistantAgent("clerk", client, workbench=shop, max_tool_iterations=3)
        return (await clerk.run(task="Rates?")).messages[-1].content
"""
OWN_LOOP = """
import json, openai
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

async def ask():
    messages, create = [{"role": "user", "content": "Rates?"}], openai.OpenAI().chat.completions.create
    async with stdio_client(StdioServerParameters(**SHOP)) as streams, ClientSession(*streams) as shop:
        await shop.initialize()
        messages.append(reply := create(model="m", messages=messages).choices[0].message)
        for asked in reply.tool_calls:
            result = await shop.call_tool(asked.function.name, json.loads(asked.function.arguments))
            messages.append({"role": "tool", "tool_call_id": asked.id, "content": result.content[0].text})
    return create(model="m", messages=messages).choices[0].message.content
"""


@pytest.mark.parametrize("program", [WORKBENCH, OWN_LOOP], ids=["autogen", "own loop"])
def test_an_error_that_mcp_1_passes_on_as_text_fails_that_call_alone(project, model, program):
    model.script(Say(calls=[Call("rate", {"code": "EUR"}), Call("rate", {"code": "USD"})]), "No luck.")
    project.write("shop.py", MCP_SERVER)
    head = "import asyncio, sys\nSHOP = {'command': sys.executable, 'args': ['shop.py']}"
    project.launch(f"{head}{program}float(asyncio.run(ask()))", exits=1, **model.environment, **NO_TELEMETRY)

    calls = {step.args["code"].data: step for step in project.steps if step.tag == "tool"}
    assert (calls["USD"].status, calls["EUR"].failure.error.message) == ("ok", "The feed is offline")
    assert not project.agentlog("why").stdout.startswith("Fault: model")


def test_the_code_that_failed_until_the_turns_ran_out_is_behind_the_apology(project, model):
    model.script("<code>\nprint(totl + 1)\n</code>", "<code>\nprint(totl + 2)\n</code>", "I could not do it.")
    program = SMOLAGENTS.replace("verbosity_level=0", "verbosity_level=0, max_steps=2")
    project.launch(f"{TOOL}{program}int(answer)", exits=1, **model.environment, **NO_TELEMETRY)

    assert "`totl` is not defined" in project.agentlog("why").stdout.splitlines()[1]
