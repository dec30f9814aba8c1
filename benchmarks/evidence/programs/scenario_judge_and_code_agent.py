"""A scenario runner sends a customer's line to an agent in a sandbox and has a judge grade the exchange."""

import json

import openai
from chores import amid_chores

from agentlog import tool

CRITERION = "The agent says when the ferry leaves."


@tool
def execute_agent(source, line):
    scope = {"secrets": {"TIMETABLE_URL": "https://ferry.example"}, "line": line}
    try:
        exec(source, scope)
    except Exception as error:
        return {"status": "failed", "output": None, "stderr": repr(error)}
    return {"status": "done", "output": scope["answer"], "stderr": ""}


def agent_turn(line):
    run = execute_agent("host = secrets['SAILINGS_URL']\nanswer = 'It leaves at 08:40.'", line)
    return run["output"] or ""


def run_scenario(line):
    transcript = f"Customer: {line}\nAgent: {agent_turn(line)}"
    messages = [{"role": "user", "content": f"Grade as JSON. {CRITERION}\n{transcript}"}]
    reply = openai.OpenAI().chat.completions.create(model="scenario-judge", messages=messages)
    verdict = json.loads(reply.choices[0].message.content)
    assert verdict["met"], verdict["reason"]
    return "passed"


with amid_chores():
    print(run_scenario("When is the first ferry to Rousay?"))
