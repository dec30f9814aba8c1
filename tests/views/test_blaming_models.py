"""A model is blamed for the form of its reply, and not for what its tool or its prompt gave it to say."""

import json

import pytest

from tests.model_server import Fail, call

START = """
import agentlog, json, openai
from datetime import date

@agentlog.tool
def invoice(code):
    return {result!r}

def say(*messages):
    return openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message

question = {{"role": "user", "content": "Answer for invoice A7, in JSON or with a bare value."}}
"""
WAYS = {
    "as a result": """
asked = say(question)
told = {"role": "tool", "tool_call_id": asked.tool_calls[0].id, "content": json.dumps(invoice("A7"))}
reply = say(question, asked, told).content
""",
    "in the prompt": """
def ask(found):
    return say({"role": "user", "content": f"{question['content']} {found}"}).content

reply = ask(invoice("A7"))
""",
}
# What the tool gave, what the model said, how that is read, and whether the model is at fault.
CASES = {
    "a number in another notation": ({"total": "1.299,50"}, "1.299,50 EUR", "float(reply)", False),
    "a date": ({"due": "31/12/2030"}, "31/12/2030", "date.fromisoformat(reply)", False),
    "a field that is null": ({"id": 7, "total": None}, "The invoice has no total.", "float(reply)", False),
    "the same record": ({"lines": []}, '{"lines": []}', "json.loads(reply)['lines'][0]", False),
    "a login page": ("<html>Sign in</html>", "The page asks me to sign in.", "json.loads(reply)", False),
    "a sound number in a sentence": ({"total": 12.5}, "The total is 12.5", "float(reply)", True),
    "a field that it says is missing": ({"total": 12.5}, "The invoice has no total.", "float(reply)", True),
    "a sound record in a sentence": ({"state": "paid"}, "The invoice is paid.", "json.loads(reply)", True),
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("result", "said", "use", "is_at_fault"), CASES.values(), ids=CASES)
def test_a_model_is_named_only_for_its_own_part(project, model, way, result, said, use, is_at_fault):
    model.script(*([call("invoice", code="A7")] if way == "as a result" else []), said)
    project.launch(START.format(result=result) + WAYS[way] + use, exits=1, **model.environment)

    verdict = json.loads(project.agentlog("why", "--json").stdout)
    assert (verdict["fault"] == "model", verdict.get("name") == "m") == (is_at_fault, is_at_fault), verdict


# The request, the reply that cannot be read as JSON, and whether the model is at fault.
REQUESTS = {
    "an empty document": ("Give the total as JSON: ", {}, "Please provide the invoice.", False),
    "a word for no value": ("Give JSON, or N/A if there is no total.", {}, "N/A", False),
    "an example's form": ("Rate it in JSON, like 7/10.", {}, "8/10", False),
    "tags": ("Put the JSON in <answer> tags.", {}, '<answer>{"total": 1}</answer>', False),
    "forbidden tags": ("Give JSON. Use no <answer> tags.", {}, '<answer>{"total": 1}</answer>', True),
    "a line each": ("Give one JSON object per line.", {}, '{"n": 1}\n{"n": 2}', False),
    "reasons first": ("Think step by step, then give JSON.", {}, 'It is paid.\n{"total": 1}', False),
    "reasons unasked": ("Give JSON.", {}, 'It is paid.\n{"total": 1}', True),
    "a stop sequence": ("Give JSON.", {"stop": ["}"]}, '{"total": 1', False),
    "an open brace": ("Give JSON.", {}, '{"total": 1', True),
}


@pytest.mark.parametrize(("prompt", "options", "said", "is_at_fault"), REQUESTS.values(), ids=REQUESTS)
def test_a_model_is_not_named_for_doing_as_it_was_asked(project, model, prompt, options, said, is_at_fault):
    model.script(said)
    source = f"""
        import json, openai
        messages = [{{"role": "user", "content": {prompt!r}}}]
        reply = openai.OpenAI().chat.completions.create(model="m", messages=messages, **{options!r})
        json.loads(reply.choices[0].message.content)
    """
    project.launch(source, exits=1, **model.environment)

    verdict = json.loads(project.agentlog("why", "--json").stdout)
    assert (verdict["fault"] == "model", verdict.get("name") == "m") == (is_at_fault, is_at_fault), verdict


@pytest.mark.parametrize(
    ("status", "message", "fault"),
    [
        (402, "Add credits", "harness"),
        (410, "This model has been retired", "harness"),
        (429, "You are over your quota; check your plan and billing details", "harness"),
        (429, "Slow down", "model"),
    ],
)
def test_an_unpaid_account_or_a_retired_model_is_no_outage(project, model, status, message, fault):
    model.script(Fail(status, message))
    source = "import openai; openai.OpenAI(max_retries=0).chat.completions.create(model='m', messages=[])"
    project.launch(source, exits=1, **model.environment)
    assert project.agentlog("why").stdout.startswith(f"Fault: {fault}\n")
