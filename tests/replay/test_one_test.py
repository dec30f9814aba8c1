"""One test of a suite replays alone, and becomes a made test."""

import pytest

from tests.programs import Project

pytestmark = pytest.mark.slow

PYTEST = ("pytest", "-p", "agentlog", "-p", "no:cacheprovider", "--agentlog", "-q")
FEW_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
SHOP = """
import agentlog

@agentlog.tool
def price(item, folder=""):
    print("pricing", item)
    return {"apple": 3, "pear": -7, "tax": 1, "rate": 2}[item]

TAX = price("tax")

def total(item, folder):
    return price(item, str(folder)) + TAX
"""
SUITE = """
import pytest, random, shop

@pytest.fixture(scope="module")
def rate():
    return shop.price("rate")

def test_first(rate):
    print("the first test ran", random.random())

@pytest.mark.parametrize("item", ["apple", "pear"])
def test_total(item, rate, tmp_path):
    print("totalling", item)
    assert shop.total(item, tmp_path / str(random.random())) * rate > 0
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("suite"))
    project.write("shop.py", SHOP)
    project.write("conftest.py", "")
    project.write("tests/test_shop.py", SUITE)
    project.write("tests/test_other.py", "def test_other(): ...")
    assert project.run(*PYTEST, "-p", "xdist", "-n", "1", "--junitxml=all.xml", **FEW_PLUGINS).returncode == 1
    (project.folder / "all.xml").unlink()
    return project


def test_a_test_replays_alone_with_its_fixtures_and_start_up_and_its_name_still_means_the_original(suite):
    before = suite.agentlog("context", "test_total").stdout
    done = suite.agentlog("replay", "test_total", exits=1, **FEW_PLUGINS)
    assert "tests/test_shop.py::test_total[pear] alone" in done.stderr
    assert "the recorded failure happened again: AssertionError" in done.stderr
    assert "never made" not in done.stderr
    assert "1 failed in" in done.stdout
    assert not [text for text in ("pricing", "the first test ran", "totalling apple") if text in done.stdout]
    assert not (suite.folder / "all.xml").exists()
    assert suite.agentlog("context", "test_total").stdout == before


def test_a_test_made_from_the_whole_run_runs_the_failed_test_alone(suite):
    suite.agentlog("make-test", "-o", "tests/test_made.py", **FEW_PLUGINS)

    def made_test(shop, tests=SUITE):
        suite.write("shop.py", shop)
        suite.write("tests/test_shop.py", tests)
        return suite.run("pytest", "-q", "tests/test_made.py", **FEW_PLUGINS)

    fixed = SHOP.replace("return price(item, str(folder))", "return abs(price(item, str(folder)))")
    assert made_test(fixed).returncode == 0
    assert "test_total[pear] was not found" in made_test(fixed, SUITE.replace(', "pear"', "")).stdout
    assert "happened again" in made_test(SHOP).stdout


def test_a_made_test_whose_command_runs_the_whole_suite_does_not_start_itself(project):
    project.write("test_sum.py", "def test_sum(): assert 1 + 1 == 3")
    project.agentlog("run", "--", "python", "-m", "pytest", "-q", exits=1, **FEW_PLUGINS)
    project.agentlog("make-test", "-o", "test_made.py", **FEW_PLUGINS)
    project.write("test_sum.py", "def test_sum(): assert 1 + 1 == 2")
    assert project.run("pytest", "-q", "test_made.py", **FEW_PLUGINS).returncode == 0
