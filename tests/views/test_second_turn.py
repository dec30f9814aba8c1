"""Plain faults stay plain after a sound turn, behind the program's own error, and before an exit."""

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.views import investigating
from tests.views.recordings import lines_of

# The fault, its kind, and its step.
EXPECTED = {
    "bug_in_the_tool": ("tool", "tool_failed", 4),
    "wrapped_refusal": ("harness", "result_missing", 2),
    "record_sent_in_place_of_text": ("harness", "request_refused", 5),
    "id_that_was_made_up": ("model", "invented_id", 3),
    "outage_in_a_result": ("tool", "odd_error", 4),
    "tool_that_outlasts_the_wait": ("undetermined", "never_returned", 4),
    "unknown_tool": ("model", "unknown_tool", 3),
    "typed_reply_that_is_cut": ("model", "reply_cut", 1),
}
EXITS = """
import logging, sys, threading
from agentlog import tool

def charge():
    raise ConnectionError("the gateway is down")

began = threading.Event()
wait = tool("wait")(lambda: began.set() or threading.Event().wait())
%s
try:
    tool(charge)()
except ConnectionError:
    %s
    sys.exit(1)
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("second_turn"), "second_turn.py")
    return lambda name: investigating.session(project, f"{name}.Chat")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_fault_is_named(runs, name):
    verdict = why(runs(name))
    assert (verdict["fault"], verdict["kind"], verdict["step"]) == EXPECTED[name], why_text(verdict)


def test_a_tools_name_comes_from_the_model_and_not_from_the_last_result(runs):
    failure = lines_of(render_context(runs("unknown_tool"), 1000))[0]
    assert [(one["step"], one["by"]) for one in failure["origin"] if one["var"] == "name"] == [(3, "equal")]


@pytest.mark.parametrize(
    ("before", "handling"),
    [
        ("", "logging.exception('failed')"),
        ("threading.Thread(target=wait, daemon=True).start(); began.wait()", ""),
    ],
    ids=["it is logged first", "another call is still running"],
)
def test_an_error_whose_handler_exits_is_the_symptom(project, before, handling):
    project.launch(EXITS % (before, handling), exits=1)
    verdict = why(project.recording)

    assert (verdict["fault"], verdict["name"]) == ("tool", "charge"), why_text(verdict)
    assert verdict["symptom"]["error"] == "ConnectionError: the gateway is down"
    assert project.lines("error")[0]["how"] == "led to the exit"
