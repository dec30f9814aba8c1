"""An eval, and a change to it, as every command reads them."""

import json

import pytest

from tests.pages import ROOT
from tests.programs import Project

EVAL = (ROOT / "examples/shipping/app.py").read_text()
IN_POUNDS = ["parcel-6", "parcel-17", "parcel-23", "parcel-38"]
FRAGILE = ["parcel-3", "parcel-14", "parcel-25", "parcel-31", "parcel-36"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The second fixes the parcels in pounds, breaks the fragile ones, and uses threads."""
    project = Project(tmp_path_factory.mktemp("eval"))
    project.launch(EVAL)
    project.first_context = project.context
    project.launch(EVAL, PROMPT="units", THREADS=8)
    return project


def rows(project, *arguments, exits=0):
    printed = project.agentlog(*arguments, "--json", exits=exits).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_failures_are_grouped_by_what_the_passing_tasks_lack(runs):
    pounds, timeout = rows(runs, "failures", "latest~1")
    assert (pounds["count"], pounds["tasks"]) == (4, IN_POUNDS)
    assert pounds["cause"] == 'get_parcel\'s result.unit is "lb"'
    assert (pounds["passed_with"], pounds["compared"], pounds["passing_example"]["value"]) == (0, 35, "kg")
    assert (timeout["tasks"], timeout["cause"]) == (["parcel-12"], "TimeoutError: the depot did not answer")


def test_across_the_store_one_cause_is_one_group(runs):
    found = [sorted(group["tasks"]) for group in rows(runs, "failures")]
    assert found == [sorted(FRAGILE), sorted(IN_POUNDS), ["parcel-12"] * 2]
    assert runs.agentlog("failures").stdout.startswith("11 of 80 failed\n")


def test_across_the_store_a_group_says_which_tasks_passed_when_last_run(runs):
    assert [group.get("passed_since") for group in rows(runs, "failures")] == [None, IN_POUNDS, None]
    assert "passed when last run" not in runs.agentlog("failures", "latest~1").stdout


def test_a_crash_is_out_of_date_only_while_the_same_command_passes(project):
    program = "import os; 1 / int(os.environ['N'])"
    project.launch(program, exits=1, N="0")
    project.write("other.py", "pass")
    project.agentlog("run", "--", "python", "other.py")
    assert "Next: agentlog context" in project.agentlog("failures").stdout
    project.launch(program, N="1")
    said = project.agentlog("failures").stdout
    assert said.splitlines()[-1] == "  passed when last run: all of these"
    project.launch(program, exits=1, N="0")
    assert "passed when last run" not in project.agentlog("failures").stdout


def test_the_context_starts_with_the_groups_and_shows_no_task_that_passed(runs):
    _, count, pounds, timeout, *rest = runs.first_context.splitlines()
    assert count == "# 5 of 40 failed"
    assert pounds.startswith('# 4 failures: get_parcel\'s result.unit is "lb"')
    assert timeout.startswith("# 1 failure: TimeoutError")
    lines = [json.loads(line) for line in rest if line.startswith("{")]
    assert {line["task"] for line in lines if "task" in line} == {"parcel-6", "parcel-12"}
    assert len({line["session"] for line in lines if "step" in line}) == 2


def test_a_small_context_still_has_the_groups(runs):
    text = runs.agentlog("context", "latest~1", "--max-tokens", 500).stdout
    assert all(part in text for part in ("5 of 40 failed", '"lb"', "TimeoutError", '"got"'))


@pytest.mark.parametrize("session", ["latest~1", "parcel-17~1", "parcel-17@failed"])
def test_why_starts_from_the_outcome_and_names_the_step_that_sets_it_apart(runs, session):
    (verdict,) = rows(runs, "why", session)
    assert (verdict["name"], verdict["step"], verdict["kind"]) == ("get_parcel", 1, "shared_by_failures")
    assert "failed (expected" in verdict["symptom"]["error"]


def test_a_task_that_passed_has_no_symptom(runs):
    assert rows(runs, "why", "parcel-17")[0]["symptom"] is None


def test_only_failed_sessions_are_listed(runs):
    listed = rows(runs, "sessions", "--failed")
    assert sorted(row["task"] for row in listed) == sorted([*FRAGILE, *IN_POUNDS, "parcel-12", "parcel-12"])
    assert {(row["status"], row["outcome"]["passed"]) for row in listed} == {("error", False)}
    assert len(rows(runs, "sessions", "--failed", "--limit", 2)) == 2


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("parcel-17~2", "holds 2 sessions of that name"),
        ("parcel-1@failed", "holds 0 failed sessions of that name"),
        ("parcel-17@failed~1", "holds 1 failed session of that name"),
        ("parcle-17~1", 'did you mean "parcel-17"'),
    ],
)
def test_a_name_that_reaches_too_far_is_refused(runs, name, said):
    assert said in runs.agentlog("steps", name, exits=2).stderr


def test_diff_pairs_steps_within_each_task_and_starts_with_the_tasks(runs):
    (found,) = rows(runs, "diff", "latest~1", "latest@failed")
    assert (found["tasks"]["fixed"], found["tasks"]["broke"]) == (IN_POUNDS, FRAGILE)
    assert {step["task"] for step in found["steps"]} == {*IN_POUNDS, *FRAGILE}
    assert {step["change"] for step in found["steps"]} == {"changed"}
    assert runs.agentlog("diff", "latest~1", "latest").stdout.splitlines()[:3] == [
        "Tasks: 4 fixed, 5 broke, 1 still failing, 30 still passing",
        f"Fixed: {', '.join(IN_POUNDS)}",
        f"Broke: {', '.join(FRAGILE)}",
    ]


def test_a_change_that_breaks_a_task_is_unsafe_and_one_that_only_fixes_is_safe(runs):
    (found,) = rows(runs, "validate", "latest~1", "latest", exits=1)
    assert (found["decision"], found["tasks"]["broke"]) == ("UNSAFE", FRAGILE)
    assert found["blocking_issues"][0].startswith("5 tasks passed in the baseline and failed")
    assert rows(runs, "validate", "parcel-6~1", "parcel-6")[0]["tasks"]["fixed"] == ["parcel-6"]


def test_a_task_that_nothing_judged_is_not_said_to_pass(project):
    program = """
        import os
        import agentlog

        agentlog.enable()
        for name in ("tea", "jam", "ham"):
            with agentlog.session("shop", name):
                agentlog.tool("weigh")(lambda item: len(item))(name)
                if "GRADED" in os.environ:
                    agentlog.outcome(passed=True)
    """
    project.launch(program, GRADED="yes")
    project.launch(program)
    project.launch(program)
    said = project.agentlog("diff", "latest~1", "latest").stdout.splitlines()[0]
    assert said == "Tasks: 0 fixed, 0 broke, 0 still failing, 0 still passing, 3 with no outcome"
    assert rows(project, "validate", "latest~1", "latest")[0]["decision"] == "SAFE"
    tasks = rows(project, "diff", "latest~2", "latest")[0]["tasks"]
    assert (tasks["still_passing"], tasks["unjudged"]) == (0, ["tea", "jam", "ham"])


def test_stats_count_each_task_by_its_own_sessions(runs):
    by_task = {row["group"]["task"]: row for row in rows(runs, "stats", "--by", "task")}
    counts = [(by_task[f"parcel-{n}"]["runs"], by_task[f"parcel-{n}"]["failed_runs"]) for n in (0, 6, 12)]
    assert counts == [(2, 0), (2, 1), (2, 2)]


@pytest.mark.slow
def test_outcomes_survive_export_and_import(runs, project):
    project.write("trace.json", runs.agentlog("export", "latest~1", "--format", "otlp-json").stdout)
    assert (project.folder / "trace.json").read_text().count("gen_ai.evaluation.result") == 40
    project.agentlog("import", "trace.json")
    assert [group["tasks"] for group in rows(project, "failures")] == [IN_POUNDS, ["parcel-12"]]
