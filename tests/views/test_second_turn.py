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
    "error_page_in_a_result": ("tool", "odd_error", 4),
    "page_whose_title_has_a_number": ("undetermined", None, None),
    "missing_argument_then_an_apology": ("model", "bad_arguments", 3),
    "no_result_then_no_json": ("undetermined", "value_rejected", 2),
    "outage_that_is_raised_anew": ("model", "call_failed", 5),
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


def test_an_error_that_click_reports_is_the_symptom(project):
    source = """
        import click
        from agentlog import tool

        @tool
        def charge():
            raise ConnectionError("the gateway is down")

        @click.command()
        def main():
            try:
                charge()
            except ConnectionError as error:
                raise click.ClickException("could not charge") from error

        main()
    """
    project.launch(source, exits=1)
    verdict = why(project.recording)

    assert (verdict["fault"], verdict["name"]) == ("tool", "charge"), why_text(verdict)


def test_a_status_that_the_client_fails_on_leads_to_what_failed_in_the_request(project):
    source = """
        from starlette.applications import Starlette
        from starlette.routing import Route
        from starlette.testclient import TestClient
        from agentlog import tool

        @tool
        def get_user():
            return USERS[7]

        app = Starlette(routes=[Route("/greet", lambda request: get_user())])
        status = TestClient(app, raise_server_exceptions=False).get("/greet").status_code
        assert status == 200, f"got {status}"
    """
    project.launch(source, exits=1)
    verdict = why(project.recording)

    assert (verdict["fault"], verdict["name"], verdict["link"]) == ("tool", "get_user", "near")
    assert verdict["symptom"]["error"] == "AssertionError: got 500"


def test_the_last_call_before_an_exit_is_a_lead_if_it_failed(project):
    project.launch(EXITS.replace("    sys.exit(1)", "sys.exit(1)") % ("", "pass"), exits=1)
    verdict = why(project.recording)

    assert (verdict["step"], [lead["name"] for lead in verdict["leads"]]) == (None, ["charge"])


@pytest.mark.parametrize("run", ["asyncio.run(in_a_group())", "retry(stop=stop_after_attempt(2))(cents)()"])
def test_every_view_gives_the_error_within_a_task_groups_or_tenacitys(project, run):
    source = f"""
        import asyncio
        from tenacity import retry, stop_after_attempt

        def cents():
            return {{}}["amount"] * 100

        async def in_a_group():
            async with asyncio.TaskGroup() as group:
                group.create_task(asyncio.to_thread(cents))

        {run}
    """
    project.launch(source, exits=1)

    for view in ("why", "failures"):
        assert "KeyError: 'amount' at app.py:5 cents" in project.agentlog(view).stdout
    assert project.lines("error")[0]["at"] == "app.py:5 cents"


def test_an_option_that_click_refuses_is_not_recorded(project):
    source = """
        import click, pathlib

        def check(context, option, value):
            raise click.BadParameter("is too weak") from ValueError()

        @click.command()
        @click.option("--password", default=pathlib.Path("saved").read_text, callback=check)
        def main(password): ...

        main()
    """
    project.write("saved", "Tr0ub4dor-horse")
    project.launch(source, exits=2)

    assert b"Tr0ub4dor" not in project.stored_bytes()
