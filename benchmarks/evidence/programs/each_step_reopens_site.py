"""Each step of a browser test is a new conversation, so the model opens the site anew and loses the form."""

import json

from chores import amid_chores, ask

from agentlog import tool

BASE = "https://tickets.example"
STEPS = {
    "Enter the name Noor": {"do": "type_into", "field": "name", "text": "Noor"},
    "Enter 2 seats": {"do": "type_into", "field": "seats", "text": "2"},
}
form = {}
visits = []


@tool
def open_url(url):
    form.update(name="", seats="")
    visits.append(url)
    return f"loaded as history entry {len(visits)}"


@tool
def type_into(field, text):
    form[field] = text
    return "typed"


@tool
def form_values():
    return dict(form)


def run_step(step):
    prompt = json.dumps({"step": step, "site": BASE, "seen_so_far": []})
    plan = ask(prompt, json.dumps([{"do": "open_url", "url": BASE}, STEPS[step]]), "test-driver")
    for action in json.loads(plan):
        {"open_url": open_url, "type_into": type_into}[action.pop("do")](**action)


def run_test():
    open_url(BASE)
    for step in STEPS:
        run_step(step)
    values = form_values()
    assert all(values.values()), "the booking form is incomplete"
    return "passed"


with amid_chores():
    print(run_test())
