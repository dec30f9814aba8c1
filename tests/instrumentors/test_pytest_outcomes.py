"""Tests as tasks: their outcomes, their reruns, and the report that CI shows."""

import json
from xml.etree import ElementTree

import pytest

from tests.programs import Project

pytestmark = pytest.mark.slow

PYTEST = ("pytest", "-p", "agentlog", "-p", "rerunfailures", "-p", "no:cacheprovider", "--agentlog", "-q")
SUITE = """
import os, agentlog, pytest

IS_NEW = "NEW" in os.environ
tries = []

@agentlog.tool
def price(number):
    return None if number % 8 == 1 and not IS_NEW else 10 + number

@pytest.mark.parametrize("number", range(32))
def test_price(number):
    assert price(number) is not None

@pytest.mark.flaky(reruns=2)
def test_flaky():
    tries.append(price(len(tries) + 2))
    assert len(tries) == 2

def test_with_no_steps():
    assert not IS_NEW

def test_later_skipped():
    price(0)
    pytest.skip("not now") if IS_NEW else pytest.fail("not yet", pytrace=False)
"""
NO_PRICE = [f"test_shop.py::test_price[{number}]" for number in (1, 9, 17, 25)]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("suite"))
    project.write("test_shop.py", SUITE)
    project.first = project.run(*PYTEST, "--junitxml=report.xml", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").stdout
    project.run(*PYTEST, "--agentlog-calls", NEW="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    return project


def rows(project, *arguments):
    return [json.loads(line) for line in project.agentlog(*arguments, "--json").stdout.splitlines()]


def test_failed_assertions_are_grouped_by_what_the_tools_gave(suite):
    first, second = rows(suite, "failures", "latest~1")
    assert (first["cause"], first["tasks"]) == ("price's result is None", NO_PRICE)
    assert second["tasks"] == ["test_shop.py::test_later_skipped"]
    assert suite.context.splitlines()[1] == "# 1 of 35 failed; 1 had no result; 1 passed only on a rerun"


def test_each_try_has_a_session_marked_as_flaky(suite):
    tries = [row for row in rows(suite, "sessions") if row.get("flaky")]
    assert [(row["status"], row.get("attempt")) for row in tries] == [("error", None), ("ok", 2)] * 2
    flaky = next(row for row in rows(suite, "stats", "--by", "task") if "flaky" in row["group"]["task"])
    assert (flaky["runs"], flaky["failed_runs"]) == (4, 2)
    assert [line["retried"] for line in suite.lines("error") if "flaky" in line["test"]] == ["ok"]
    assert "price" in suite.agentlog("calls", "test_flaky@failed").stdout


def test_diff_knows_of_tests_with_no_steps_and_takes_no_skip_for_a_fix(suite):
    tasks = rows(suite, "diff", "latest~1", "latest")[0]["tasks"]
    assert (tasks["fixed"], tasks["broke"]) == (NO_PRICE, ["test_shop.py::test_with_no_steps"])
    assert tasks["unjudged"] == ["test_shop.py::test_later_skipped"]


def test_the_junit_report_has_the_context_in_each_failures_text(suite):
    texts = [failure.text for failure in ElementTree.parse(suite.folder / "report.xml").iter("failure")]
    assert [text.count("# agentlog debug context") for text in texts] == [1] * 5
    assert suite.first.count("# agentlog debug context") == 5
