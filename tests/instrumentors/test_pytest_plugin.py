import json
import re

import pytest

from agentlog.journal import store
from tests.programs import LAUNCHER, Project

# Other plugins only slow each start.
PYTEST = ("pytest", "-p", "agentlog", "-p", "no:cacheprovider", "-q", "-rA", "--tb=short", "-W", "error")
QUIET = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "AGENTLOG_TOOLS": "test_shop:*", "COLUMNS": "120"}
KEY = "sk-ant-api03-" + "Zq8xW3vN5tLk7RbY2mPc9HdF4gJs6AeU1oXi0TnV"

SHOP = """
    import json, pathlib, queue, threading, unittest
    import agentlog, pytest

    def price(item):
        return {"apple": 3.25, "pear": -7.75, "plum": -8.85, "fig": -9.95, "lime": -6.65}[item]

    def tax_rate():
        return 0.137

    def clean_up():
        return "swept"

    @pytest.fixture(scope="module")
    def rate():
        return tax_rate()

    @pytest.fixture(scope="module")
    def no_database():
        url = "db://nowhere"
        raise ConnectionError("refused")

    @pytest.fixture(scope="module")
    def worker():
        asked, answered = queue.Queue(), queue.Queue()
        threading.Thread(target=lambda: answered.put(price(asked.get())), daemon=True).start()
        return asked, answered

    @pytest.fixture
    def untidy():
        yield
        raise RuntimeError(clean_up())

    def test_first(rate, worker):
        assert price("apple") == 3.25

    def test_shared_fixture(rate):
        assert rate == 0.2

    def test_older_thread(worker):
        worker[0].put("plum")
        answer = worker[1].get(timeout=60)
        assert answer > 0

    def test_without_steps():
        agentlog.end_session()

    @pytest.mark.parametrize("item", ["apple", "pear"])
    def test_price(item):
        agentlog.end_session()
        assert price(item) > 0

    def test_model():
        with agentlog.session("grader"), agentlog.llm_call("house", "Grade it.") as call:
            call["response"] = '{"score": 1.57}'
        score = json.loads(call["response"])["score"]
        assert score <= 1

    def test_expected_exception():
        with pytest.raises(KeyError):
            price("durian")

    @pytest.mark.xfail
    def test_expected_failure():
        price("kiwi")

    @pytest.mark.xfail(strict=True)
    def test_unexpected_pass():
        pass

    def test_skipped():
        pytest.skip("not today")

    def test_teardown(untidy):
        pass

    def test_set_up(no_database):
        pass

    def test_set_up_again(no_database):
        pass

    def test_unknown_fixture(nope):
        pass

    def test_told_to_fail(monkeypatch):
        reason = "too dear"
        pytest.fail(reason)

    def test_secret():
        given = pathlib.Path("key").read_text()
        assert given == given[:-3] + "abc"

    class TestToken(unittest.IsolatedAsyncioTestCase):
        def setUp(self):
            self.basket = ["fig"]

        async def test_async(self):
            self.assertEqual(price("fig"), 2)

        def test_parts(self):
            with self.subTest("lime"):
                self.assertGreater(price("lime"), 0)
"""
FAILED = {
    "test_shared_fixture",
    "test_older_thread",
    "test_price[pear]",
    "test_model",
    "test_unexpected_pass",
    "test_teardown",
    "test_set_up",
    "test_set_up_again",
    "test_unknown_fixture",
    "test_told_to_fail",
    "test_secret",
    "test_async",
    "test_parts",
}


def printed(output):
    """Each printed context's JSON lines, by the name of its test."""
    found = {}
    for session, text in re.findall(
        r"(?ms)^# agentlog debug context \(session: (\w+)\)(.*?)left out\b(?!\")", output
    ):
        lines = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
        own = next(line for line in lines if line["tag"] == "session" and line["session"] == session)
        found[own["task"].rpartition("::")[2]] = [line for line in lines if line["tag"] != "session"]
    return found


def outcomes(done):
    return done.returncode, sorted(
        re.findall(r"(?m)^(?:PASSED|\w*FAILED|ERROR|XFAIL|SKIPPED)\S* \S+", done.stdout)
    )


def shop_in(project):
    project.write("test_shop.py", SHOP)
    project.write("key", KEY)
    return project


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = shop_in(Project(tmp_path_factory.mktemp("shop")))
    project.done = project.run(*PYTEST, "--agentlog", **QUIET)
    project.printed = printed(project.done.stdout)
    return project


def test_only_failing_tests_get_a_context_and_outcomes_are_unchanged(shop, project):
    assert set(shop.printed) == FAILED
    assert outcomes(shop.done) == outcomes(shop_in(project).run(*PYTEST, **QUIET))
    assert len(outcomes(shop.done)[1]) > len(FAILED)
    assert not project.store.exists()
    assert "agentlog: read .agentlog/context.md" in shop.done.stdout


@pytest.mark.parametrize(
    ("test", "name", "value"),
    [
        ("test_price[pear]", "price(item)", -7.75),
        ("test_shared_fixture", "rate", 0.137),
        ("test_older_thread", "answer", -8.85),
        ("test_async", 'price("fig")', -9.95),
        ("test_parts", 'price("lime")', -6.65),
    ],
)
def test_an_asserted_value_leads_to_its_tool_and_no_other_tests_step_shows(shop, test, name, value):
    error, tool = shop.printed[test]
    assert error["locals"][name]["v"] == tool["result"]["v"] == value
    assert (error["origin"][0]["var"], error["origin"][0]["step"]) == (name, tool["step"])


def test_a_value_leads_to_a_model_call_in_a_session_of_the_programs(shop):
    error, llm = shop.printed["test_model"]
    assert (error["origin"][0]["var"], error["origin"][0]["session"]) == ("score", llm["session"])


def test_fixtures_fail_with_their_own_locals_and_steps(shop):
    for test in ("test_set_up", "test_set_up_again"):
        (error,) = shop.printed[test]
        assert (error["how"], error["locals"]["url"]["v"]) == ("failed its test's set-up", "db://nowhere")
    error, tool = shop.printed["test_teardown"]
    assert (error["how"], tool["tool"]) == ("failed its test's teardown", "clean_up")
    assert shop.printed["test_unknown_fixture"][0]["err_msg"].startswith("fixture 'nope' not found")


def test_the_runners_frames_and_objects_are_left_out(shop):
    files = {frame.file for step in shop.steps if step.failure for frame in step.failure.error.frames}
    assert files == {"test_shop.py"}
    assert list(shop.printed["test_told_to_fail"][0]["locals"]) == ["reason"]
    assert list(shop.printed["test_async"][0]["locals"]) == ['price("fig")', "self.basket"]


def test_the_pieces_of_a_secret_that_pytest_quotes_are_not_stored(shop):
    assert KEY[-12:-3] in shop.done.stdout
    assert KEY[-12:-3].encode() not in shop.stored_bytes()


def test_the_context_file_leads_with_failures_and_names_their_tests(shop):
    errors = shop.lines("error")
    named = {test for line in errors for test in (line["test"], *line.get("also_in", ()))}
    assert shop.lines()[0] == errors[0]
    assert {test.rpartition("::")[2] for test in named} == FAILED


def test_a_passing_test_without_steps_is_only_listed(shop):
    assert b"test_first" in shop.stored_bytes()
    assert shop.stored_bytes().count(b"test_without_steps") == 1
    assert not any("test_without_steps" in (log.info.task or "") for log in shop.recording.sessions.values())
    assert b"test_skipped" not in shop.stored_bytes()


@pytest.mark.parametrize("name", ["test_price", "test_shop.py::test_price[pear]"])
def test_a_tests_name_finds_its_failing_session(shop, name):
    assert '"task":"test_shop.py::test_price[pear]"' in shop.agentlog("context", name).stdout


def test_xdist_workers_under_agentlog_run_are_children_of_one_launch(shop, project):
    done = shop_in(project).run("agentlog", "run", *PYTEST, "--agentlog", "-p", "xdist", "-n", "2", **QUIET)
    assert outcomes(done) == outcomes(shop.done)
    assert set(printed(done.stdout)) == FAILED
    error, tool = printed(done.stdout)["test_price[pear]"]
    assert (error["origin"][0]["step"], "callers" in error) == (tool["step"], False)
    assert len(store.launches(project.store)) == 1
    assert {line["test"].rpartition("::")[2] for line in project.lines("error")} <= FAILED
    assert "matched no" not in done.stderr + project.context


def test_a_collection_error_is_captured_under_the_launcher(project):
    project.write("test_shop.py", "def limits(): return {'low': 1}\nfound = limits()\nhigh = found['high']\n")
    project.write("test_import.py", "import no_such_module\n")
    done = project.run(LAUNCHER, *PYTEST, "--agentlog", **QUIET)
    assert done.returncode == pytest.ExitCode.INTERRUPTED
    error, tool = printed(done.stdout)["test_shop.py"]
    assert (error["err"], error["how"], tool["tool"]) == ("KeyError", "failed to be collected", "limits")
    assert {line["err"] for line in project.lines("error")} == {"KeyError", "ModuleNotFoundError"}


def test_a_broken_conftest_is_captured(project):
    project.write("conftest.py", "port = 'eighty'\nint(port)\n")
    assert project.run(*PYTEST, "--agentlog", **QUIET).returncode == pytest.ExitCode.USAGE_ERROR
    assert project.lines()[0]["locals"]["port"]["v"] == "eighty"


def test_each_of_many_like_failures_has_its_own_values_within_the_budget(project):
    source = """
        import pytest
        @pytest.mark.parametrize("n", range(60))
        def test_n(n):
            assert n < 0, "x " * 999
    """
    project.write("test_many.py", source)
    done = project.run(*PYTEST, "--agentlog", "--agentlog-max-tokens=300", "--show-capture=no", **QUIET)
    contexts = re.findall(r"(?ms)^# agentlog debug context.*?steps left out", done.stdout)
    assert [int(re.search(r'"n":\{"t":"int","v":(\d+)', text)[1]) for text in contexts] == list(range(60))
    assert max(map(len, contexts)) < 300 * 4


@pytest.mark.parametrize(("flags", "switch"), [((), "true"), (("--agentlog",), "false")])
def test_without_the_flag_or_when_forbidden_nothing_is_loaded(project, flags, switch):
    project.write(
        "test_light.py", "import sys\ndef test_it(): assert not {'opentelemetry', 'msgspec'} & {*sys.modules}"
    )
    assert project.run(*PYTEST, *flags, **QUIET, AGENTLOG=switch).returncode == 0
    assert not project.store.exists()


def test_pytest_rewrites_the_assertions_of_tests_and_not_of_our_modules(project):
    project.write(
        "test_loaders.py",
        """
        from agentlog.journal import writer

        def test_loaders():
            assert ("@pytest_ar" in globals(), "@pytest_ar" in vars(writer)) == (True, False)
        """,
    )
    done = project.run("pytest", "-p", "agentlog", "--agentlog", PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    assert done.returncode == 0, done.stdout
