"""`validate` says what is known of a fix beyond the end of its crash."""

import json

from tests.model_server import ModelServer, Say, call

ASK = """
import agentlog, json, openai

def ask(messages, **request):
    return openai.OpenAI().chat.completions.create(model="m", messages=messages, **request).choices[0].message
"""


def validated(project, program, versions, model_says=None, exits=0):
    for version, code in zip(versions, (1, 0), strict=True):
        with ModelServer(default=model_says) as model:
            project.launch(ASK + program.replace("CHANGED", version), exits=code, **model.environment)
    return json.loads(project.agentlog("validate", "latest~1", "latest", "--json", exits=exits).stdout)


DISCOUNT = """
@agentlog.tool
def discount(tier):
    return 240.0 * {"gold": 0.1}.get(CHANGED)

discount("Gold")
"""


def test_what_a_mended_tool_now_gives_is_shown(project):
    assert validated(project, DISCOUNT, ("tier", "tier, 0"))["notes"] == ["discount (step 1) now gives 0.0"]


PLAN = """
def plan():
    for attempt in range(3):
        text = ask([{"role": "user", "content": "Plan it."}], max_tokens=LIMIT).content
        if text.endswith("]"):
            break
    return json.loads(text) if text.endswith("]") or IS_STRICT else []

LIMIT, IS_STRICT = CHANGED
plan()
"""


def planner(request):
    return Say('["pack", "sh', cut=True) if request.json["max_tokens"] < 100 else '["pack", "ship"]'


def test_a_fix_that_ends_the_retries_of_a_cut_reply_is_safe(project):
    found = validated(project, PLAN, ("10, True", "500, True"), planner)
    assert found["findings"] == []
    assert found["notes"] == ["the failure in plan is gone, but no result from there was compared"]


def test_a_cause_that_is_still_there_is_told(project):
    notes = validated(project, PLAN, ("10, True", "10, False"), planner)["notes"]
    assert any("like its cause" in note and "max_tokens" in note for note in notes), notes


LOOP = """
def run():
    messages = [{"role": "user", "content": "What is owed?"}]
    for _ in range(3):
        reply = ask(messages)
        messages += [reply.to_dict(), {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": ""}]
        if not reply.tool_calls:
            return reply.content
    CHANGED

run()
"""


def test_an_agent_that_still_uses_up_its_turns_is_not_fixed(project):
    versions = 'raise RuntimeError("out of turns")', 'return ""'
    found = validated(project, LOOP, versions, call("balance", customer="C-7"), exits=1)
    assert [one["rule"] for one in found["findings"]] == ["hidden_failure"]
    assert found["failures"]["fixed"] == []
