"""A large step is split under new ids, those that wait for it keep the old id, and the plan is refused."""

import json
import sys

import openai
from chores import amid_chores

from agentlog import tool


def ask(model, prompt):
    reply = openai.OpenAI().chat.completions.create(
        model=model, messages=[{"role": "user", "content": prompt}]
    )
    return json.loads(reply.choices[0].message.content)


@tool
def replace_step(plan, old, parts):
    kept = [step for step in plan if step["id"] != old["id"]]
    return kept + [{**old, **part, "id": f"{old['id']}-{place}"} for place, part in enumerate(parts, 1)]


@tool
def check_plan(plan):
    ids = {step["id"] for step in plan}
    return [
        f"{step['id']} waits for unknown {each}" for step in plan for each in step["after"] if each not in ids
    ]


def make_plan(goal):
    plan = ask("move-planner", f"Plan in JSON steps: {goal}")
    for step in [step for step in plan if step["hours"] > 8]:
        plan = replace_step(plan, step, ask("step-splitter", f"Split into days: {step['what']}"))
    return plan


with amid_chores():
    plan = make_plan("move the school library")
    if problems := check_plan(plan):
        sys.exit(f"the plan is not valid: {'; '.join(problems)}")
    print(f"{len(plan)} steps scheduled")
