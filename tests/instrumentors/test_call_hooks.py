"""`pytest --agentlog-calls`, and what the commands then show. Each run serves several tests."""

import json
import re
import sys

import pytest

from agentlog.journal import lookup
from agentlog.views.calls import call_tree
from agentlog.views.context.plan import render_context
from agentlog.views.tokens import estimate
from tests.programs import Project

pytestmark = pytest.mark.slow

PYTEST = ("pytest", "-p", "agentlog", "-p", "no:cacheprovider", "-q", "-rA", "--tb=short", "-W", "error")
CALLS = (*PYTEST, "--agentlog", "--agentlog-calls")
QUIET = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "120"}
PASSWORD = "vQ7xKp2mWz9RtB4n"

SHOP = """
    import asyncio, functools, re, threading

    def to_cents(text):
        euros, _, cents = text.partition(".")
        return int(euros) * 100 + int(cents)

    def total(prices):
        return sum(to_cents(price) for price in prices)

    def shipping(weight):
        if weight > 250:
            return -1
        return 5

    def is_free(weights):
        return min(shipping(weight) for weight in weights) < 0

    @functools.cache
    def tax_rate(country):
        return 0.137

    PATTERNS = {}

    def build_pattern(kind):
        return re.compile(kind + "[0-8]")

    def is_code(text):
        if "A" not in PATTERNS:
            PATTERNS["A"] = build_pattern("A")
        return bool(PATTERNS["A"].match(text))

    def load_limit():
        return 4096

    LIMIT = load_limit()

    def load_stock():
        return {"pears": -775}

    class Cart:
        def __init__(self):
            self.items = []

        def add(self, item):
            self.items.append(item)

        def __repr__(self):
            return f"Cart({len(self.items)})"

    class Touchy:
        def __getattribute__(self, name):
            raise SystemExit("the program's code was run")
        __repr__ = __eq__ = __hash__ = __len__ = __getattribute__

    def ignore(value):
        held = [value]
        return locals()

    def is_strong(password):
        start = password[:9]
        for letter in password:
            note(letter)
        return False

    def note(text):
        return text

    def render_token(token):
        return f"<b>{token['raw']}</b>"

    def refresh_token(token):
        return token["raw"][::-1] * 2

    def descend(depth):
        return descend(depth + 1)

    def double(number):
        return 2 * number

    def halves(numbers):
        for number in numbers:
            yield number / 2

    async def fetch(number):
        await asyncio.sleep(0)
        return double(number)

    async def stream():
        await asyncio.sleep(0)
        yield "late"

    async def read():
        return [each async for each in stream()]

    def in_a_thread():
        thread = threading.Thread(target=double, args=(21,))
        thread.start()
        thread.join()
"""
TESTS = """
    import asyncio, os, weakref
    import pytest
    import shop

    @pytest.fixture(scope="module")
    def stock():
        return shop.load_stock()

    def test_passes(stock):
        assert shop.total(["1.25"]) == 125 and shop.tax_rate("de") and not shop.is_free([1])
        assert shop.is_code("A1")

    def test_nothing_is_kept_alive_or_run():
        cart = shop.Cart()
        alive = weakref.ref(cart)
        assert list(shop.ignore(cart)) == ["value", "held"]
        del cart
        assert alive() is None
        shop.ignore(shop.Touchy())

    def test_total():
        with open("ran", "a") as file:
            file.write("once")
        assert shop.total(["12.50", "7.5", "3.25"]) == 2325

    def test_late_branch():
        assert not shop.is_free(range(300))

    def test_fixture(stock):
        assert stock["pears"] > 0

    def test_cached():
        assert shop.tax_rate("de") == 0.19

    def test_pattern():
        assert shop.is_code("A9")

    def test_imported():
        assert shop.LIMIT == 1024

    def test_cart():
        cart = shop.Cart()
        cart.add("pear")
        cart.add("fig")
        assert cart is None

    def test_secret():
        is_strong = shop.is_strong(os.environ["WORD"])
        assert is_strong

    def test_tokens():
        made = shop.render_token({"raw": "bold"}), shop.refresh_token({"raw": "8Hq3Lz7Wc1Ym5Td"})
        assert len(made) == 3

    def test_loop():
        for number in range(6000):
            shop.double(number)
        assert number < 0

    def test_kinds():
        shop.in_a_thread()
        asyncio.run(shop.read())
        assert [list(shop.halves([2, 4])), asyncio.run(shop.fetch(4))] is None

    def test_recursion():
        shop.descend(0)
"""
MANY = """
    import pytest, shop

    @pytest.mark.parametrize("last", range(40))
    def test_light(last):
        assert not shop.is_free([last] * 2500)
"""
LONG = """
    import pytest, shop

    @pytest.mark.parametrize("_", range(330))
    def test_light(_):
        spends_the_credit = {n: "x" * 10_000 for n in range(8)}
        assert not shop.is_free([1] * 20)
"""


def write_shop(project):
    project.write("shop.py", SHOP)
    project.write("test_shop.py", TESTS)


def results(done):
    return sorted(re.findall(r"^(PASSED|FAILED|ERROR) (\S+)", done.stdout, re.MULTILINE))


def functions(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith('{"tag":"function"')]


def calls_of(project, test, function):
    return call_tree(lookup.load(project.store, test), function)["calls"]


def context_of(project, test):
    return render_context(lookup.load(project.store, test), 2000)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    write_shop(project := Project(tmp_path_factory.mktemp("few")))
    project.done = project.run(*CALLS, WORD=PASSWORD, **QUIET)
    return project


def test_outcomes_are_unchanged_and_only_failing_tests_keep_calls(few):
    passed = [name.partition("::")[2] for outcome, name in results(few.done) if outcome == "PASSED"]
    assert passed == ["test_nothing_is_kept_alive_or_run", "test_passes"], few.done.stdout
    assert "call_tracer.py" not in few.done.stdout
    assert (few.folder / "ran").read_text() == "once"
    with_calls = [log.info.task for log in few.recording.sessions.values() if log.calls]
    assert sorted(with_calls) == [name for outcome, name in results(few.done) if outcome == "FAILED"]


def test_the_context_has_the_odd_call_of_a_function_that_has_returned(few):
    line = functions(context_of(few, "test_total"))[0]
    assert line["fn"] == "to_cents"
    assert (line["at"], line["code"]) == ("shop.py:5", "return int(euros) * 100 + int(cents)")
    assert (line["args"], line["result"]) == ({"text": {"t": "str", "v": "7.5"}}, {"t": "int", "v": 705})
    assert line["locals"]["cents"] == {"t": "str", "v": "5"}
    assert "to_cents" in [each["fn"] for each in functions(few.done.stdout)]


@pytest.mark.parametrize(
    ("test", "function", "code"),
    [
        ("test_late_branch", "shipping", "return -1"),
        ("test_fixture", "load_stock", 'return {"pears": -775}'),
        ("test_cached", "tax_rate", "return 0.137"),
        ("test_imported", "load_limit", "return 4096"),
        ("test_recursion", "descend", "return descend(depth + 1)"),
    ],
)
def test_the_faulty_function_comes_first(few, test, function, code):
    first = functions(context_of(few, test))[0]
    assert (first["fn"], first["code"]) == (function, code)


def test_a_value_is_shown_as_it_was_and_what_pytest_prints_is_no_call(few):
    added = [
        call["lines"][0]["changed"]["self.items"]["v"] for call in calls_of(few, "test_cart", "Cart.add")
    ]
    assert added == [["pear"], ["pear", "fig"]]
    assert "__repr__" not in str(calls_of(few, "test_cart", None)) + context_of(few, "test_cart")


def test_a_call_behind_a_hand_made_cache_is_shown_though_an_earlier_test_made_it(few):
    line = next(each for each in functions(context_of(few, "test_pattern")) if each["fn"] == "build_pattern")
    assert (line["result"]["v"], line["by"]) == (
        {"pattern": "A[0-8]"},
        "feeds the failing line; ran before the test",
    )
    assert "build_pattern" not in context_of(few, "test_total")


def test_generators_coroutines_and_threads(few):
    assert [each["v"] for each in calls_of(few, "test_kinds", "halves")[0]["yielded"]] == [1, 2]
    assert [each["v"] for each in calls_of(few, "test_kinds", "stream")[0]["yielded"]] == ["late"]
    (fetch,) = calls_of(few, "test_kinds", "fetch")
    doubled = [(call["result"]["v"], call["parent"]) for call in calls_of(few, "test_kinds", "double")]
    assert (doubled, fetch["result"]["v"]) == ([(42, None), (8, fetch["id"])], 8)


def test_neither_a_secret_nor_its_pieces_are_stored(few):
    assert PASSWORD[:9].encode() not in few.stored_bytes()
    assert {call["args"]["text"]["v"] for call in calls_of(few, "test_secret", "note")} == {
        "<redacted:known>"
    }


def test_a_parsers_token_is_no_secret(few):
    rendered, refreshed = (
        calls_of(few, "test_tokens", name)[0]["result"]["v"] for name in ("render_token", "refresh_token")
    )
    assert (rendered, refreshed.startswith("<redacted:")) == ("<b>bold</b>", True)


def test_a_long_loop_keeps_its_first_and_last_calls_and_the_commands_keep_their_budget(few):
    numbers = [call["args"]["number"]["v"] for call in calls_of(few, "test_loop", "double")]
    assert (numbers[0], numbers[-1]) == (0, 5999)
    assert len(numbers) < 4000
    for function in ((), ("double",)):
        text = few.agentlog("calls", "test_loop", *function, "--max-tokens", 300).stdout
        assert estimate(text) <= 300
        assert re.search(r"(?s)recorded of 600\d calls.*number=0\) -> 0.*number=5999\) -> 11998", text), text
    assert 'did you mean "double"?' in few.agentlog("calls", "test_loop", "dubble", exits=2).stderr


def test_a_large_suite_under_xdist_and_coverage_still_finds_a_late_call(project):
    write_shop(project)
    project.write("test_many.py", MANY)
    plugins = ("-p", "xdist", "-p", "pytest_cov", "-n", "2", "--cov=shop", "--cov-report=json")
    done = project.run(*CALLS, *plugins, "-k", "light or late", "-W", "default", **QUIET)
    assert "1 failed, 40 passed" in done.stdout, done.stdout
    first = functions(done.stdout)[0]
    assert (first["fn"], first["code"]) == ("shipping", "return -1")
    assert (first["args"]["weight"]["v"] > 250, first["result"]["v"]) == (True, -1)
    assert "0 of 40 passing tests" in first["by"]
    covered = json.loads((project.folder / "coverage.json").read_text())["files"]["shop.py"]["functions"]
    assert [covered[name]["missing_lines"] for name in ("shipping", "is_free", "total")] == [[], [], [8]]


def test_a_test_that_failed_last_time_keeps_every_call_in_a_large_suite(project):
    write_shop(project)
    project.write("test_many.py", MANY)
    project.write(".pytest_cache/v/cache/lastfailed", '{"test_shop.py::test_late_branch": true}')
    project.run("pytest", "-p", "agentlog", "--agentlog-calls", "-k", "light or late", **QUIET)
    calls = calls_of(project, "test_late_branch", "shipping")
    assert [call["args"]["weight"]["v"] for call in calls] == list(range(300))


def test_a_long_suite_skips_routine_code_until_it_reaches_a_new_line(project):
    write_shop(project)
    project.write("test_many.py", LONG)
    done = project.run(*CALLS, "-k", "light or late", **QUIET)
    assert "1 failed, 330 passed" in done.stdout, done.stdout
    first = functions(done.stdout)[0]
    assert (first["fn"], first["code"], first["args"]["weight"]["v"] > 250) == ("shipping", "return -1", True)
    assert "may be missing" in call_tree(lookup.load(project.store, "test_late_branch"))["notes"][0]


def test_another_trace_function_is_left_alone(project):
    project.write("conftest.py", "import sys\ndef pytest_runtestloop(): sys.settrace(lambda *_: None)")
    project.write("test_one.py", "import sys\ndef test_it(): assert sys.gettrace().__name__ == '<lambda>'")
    done = project.run(*CALLS, **QUIET)
    assert done.returncode == 0, done.stdout
    assert ("calls are not recorded" in done.stdout + done.stderr) == (sys.version_info < (3, 12))


def test_a_wrong_value_that_no_step_holds_is_followed_to_the_call_that_made_it(few):
    first = functions(render_context(lookup.load(few.store, "test_total"), 500, about="1,250"))[0]
    assert (first["args"]["text"]["v"], "made 1250" in first["by"]) == ("12.50", True)
