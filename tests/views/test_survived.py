"""A failure that the run went on from is a lead, and its cause only where no program would allow for it."""

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.views import investigating
from tests.views.recordings import lines_of


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("survived"), "survived.py")
    return lambda name: investigating.session(project, name)


@pytest.mark.parametrize(
    ("case", "leads"),
    [
        ("refusal", ["preview"]),
        ("outage_and_then_a_refusal", ["screen", "preview"]),
        ("returned_error", ["latest_version"]),
    ],
)
@pytest.mark.parametrize("later", [1, 20])
def test_a_failed_call_is_the_cause_only_if_the_run_did_nothing_else(session, case, leads, later):
    assert why(session(f"{case} 0"))["name"] == leads[0]

    verdict = why(session(f"{case} {later}"))
    assert (verdict["fault"], verdict["step"]) == ("undetermined", None), why_text(verdict)
    assert [lead["name"] for lead in verdict["leads"]] == leads
    assert "does not show that it did harm" in verdict["reason"]
    assert verdict["also"] == []


def test_a_lead_says_how_it_failed(session):
    assert "MemoryError: a preview 3200 pixels wide" in why(session("refusal 20"))["leads"][0]["text"]


@pytest.mark.parametrize(
    ("case", "name"),
    [("mistake_in_a_tool", "tax"), ("outage_and_then_a_mistake", "tax"), ("missing_key", "order")],
)
@pytest.mark.parametrize("later", [0, 20])
def test_a_swallowed_mistake_is_named_however_much_came_after_it(session, case, name, later):
    assert why(session(f"{case} {later}"))["name"] == name


@pytest.mark.parametrize("case", ["outage_to_the_end", "outage_beside_a_heartbeat"])
def test_a_run_has_not_gone_on_if_it_kept_failing_or_only_its_heartbeat_did(session, case):
    assert why(session(case))["name"] == "screen"


def test_a_failure_that_the_model_apologised_for_did_harm(session):
    assert why(session("apology"))["name"] == "lookup"
    assert [lead["name"] for lead in why(session("answer"))["leads"]] == ["lookup"]


@pytest.mark.parametrize(
    ("case", "name"),
    [
        ("apology_for_an_inner_agent", "lookup"),
        ("outage_that_is_only_reported", "screen"),
        ("work_within_the_failed_tool", "import_adverts"),
    ],
)
def test_the_calls_around_a_failure_and_those_that_report_it_are_no_other_work(session, case, name):
    verdict = why(session(case))
    assert verdict["name"] == name, why_text(verdict)


def test_both_views_show_what_the_program_did_next_but_not_its_routine(session):
    recording = session("outage_and_then_a_refusal 20")
    evidence = {one["name"]: one["text"] for one in why(recording)["evidence"]}
    assert evidence["publish"] == 'after the failure, given advert="Ivory chess set", returned "live"'
    assert [line["tool"] for line in lines_of(render_context(recording, 300), "tool")][:2] == [
        "screen",
        "publish",
    ]
    assert [one["name"] for one in why(session("refusal 20"))["evidence"]] == ["preview"]
