"""Every view says the same of whether a failure was caught, got over, or ended the run."""

import textwrap

import pytest

from agentlog.journal import lookup, store
from agentlog.replay.fix.fixer import fix_session
from agentlog.views.context.plan import render_context
from agentlog.views.flow import flow
from agentlog.views.why import why
from tests.model_server import Fail
from tests.views.recordings import lines_of

TOOLS = """
import os, threading, agentlog
outages = [TimeoutError("slow")] * int(os.environ.get("OUTAGES", 9))

@agentlog.tool
def stock(sku):
    if outages:
        raise outages.pop()
    return 3

@agentlog.tool
def release(lock):
    raise PermissionError("not held")
"""
CAUGHT = "try:\n    stock('B2')\nexcept TimeoutError:\n    pass\n"


def errors(project):
    return {line["err"]: line for line in lines_of(render_context(project.recording, 4000), "error")}


def test_a_symptom_that_was_caught_is_called_so(project):
    project.launch(TOOLS + CAUGHT)

    assert errors(project)["TimeoutError"]["how"] == "caught"
    assert "The program caught this failure" in why(project.recording)["notes"][0]
    assert fix_session(store.launches(project.store)[0]).lines[0].startswith("The program caught this")


def test_an_error_that_a_clean_up_hid_was_not_caught(project):
    project.launch(TOOLS + "try:\n    stock('B2')\nfinally:\n    release('L1')", exits=1)
    assert [line.get("how") for line in errors(project).values()] == [None, None]


def test_an_error_that_left_a_session_ended_it(project):
    source = "try:\n    with agentlog.session('clerk'):\n        stock('B2')\nexcept TimeoutError:\n    pass"
    project.launch(TOOLS + source)
    clerk = lookup.load(project.store, "clerk")

    assert why(clerk)["notes"] == []
    assert "how" not in lines_of(render_context(clerk, 4000), "error")[0]
    assert errors(project)["TimeoutError"]["how"] == "caught"


def test_a_dead_thread_did_not_end_the_run(project):
    project.launch(TOOLS + "threading.Thread(target=stock, args=['B2']).start()")
    assert why(project.recording)["notes"] == [
        "This ended only its own thread, task or process, and the run went on."
    ]


def test_an_agent_that_caught_its_last_calls_error_did_not_raise(project):
    project.launch(TOOLS + "with agentlog.session('clerk'):\n" + textwrap.indent(CAUGHT, "    "))
    assert [(one["status"], one["error"]) for one in flow(project.recording)["agents"]] == [("ok", None)]


@pytest.mark.parametrize(("second", "is_resolved"), [("Fine.", True), (Fail(503), None)])
def test_a_fallback_that_worked_is_marked(project, model, second, is_resolved):
    source = """
        import openai
        for name in ("large", "small"):
            try:
                asked = [{"role": "user", "content": "Hi"}]
                openai.OpenAI(max_retries=0).chat.completions.create(model=name, messages=asked)
                break
            except openai.APIError:
                pass
    """
    model.script(Fail(503), second)
    project.launch(source, **model.environment)

    assert errors(project)["InternalServerError"].get("resolved") == is_resolved
    assert (why(project.recording)["symptom"] is None) == bool(is_resolved)


def test_a_retry_that_no_longer_works_is_no_old_failure(project):
    for outages in "12":
        project.launch(TOOLS + CAUGHT * 2, OUTAGES=outages)
    assert (
        "is no longer overcome by a retry"
        in project.agentlog("validate", "latest~1", "latest", exits=1).stdout
    )


def test_a_clients_error_for_a_refused_call_is_the_same_failure(project, model):
    source = """
        import os, boto3
        client = boto3.client(
            "bedrock-runtime", "us-east-1", endpoint_url=os.environ["ANTHROPIC_BASE_URL"],
            aws_access_key_id="none", aws_secret_access_key="none",
        )
        client.converse(modelId="m", messages=[{"role": "user", "content": [{"text": "Hi"}]}])
    """
    model.script(Fail(400, "the model identifier is invalid"))
    project.launch(source, exits=1, **model.environment)

    assert [line.get("how") for line in errors(project).values()] == [None]
    assert why(project.recording)["link"] == "trail"
