import pytest

from agentlog.journal.records import Failure
from agentlog.views.comparison.validation import validate
from tests.views.chats import Chat
from tests.views.recordings import error

LIMIT = "Recursion limit of 10 reached"


def times_out(chat, **args):
    step = chat.step("tool", "fetch", args, status="error")
    step.failure = Failure(
        id=step.first.span, span=step.first.span, at=step.started, error=error("TimeoutError")
    )


def with_backoff(chat):
    for attempt in (1, 2):
        times_out(chat, url="/a", attempt=attempt)
        chat.step("log", "retrying", {"attempt": attempt}, fields={"level": "INFO"})
        chat.tool("sleep", None, seconds=attempt)
    chat.tool("fetch", "page", url="/a", attempt=3)


def asks_again(chat):
    chat.ask("Score it.", "It is a 7.")
    chat.ask("That was not JSON. Try again.", '{"score": 7}')


def repeats_a_tool(times):
    def run(chat):
        for turn in range(times):
            chat.use("get_price", 10, question=None if turn else "What is a pen?", item="pen")
        chat.ask(None, "It is 10.")

    return run


def repairs_a_call(chat):
    chat.use("get_price", "Error: unknown item", question="What is a pen?", item="Pen")
    chat.use("get_price", 10, item="pen")
    chat.ask(None, "It is 10.")


def repairs_its_answer(chat):
    chat.use("final_result", '{"error":[{"type":"int_parsing"}]}', question="How many legs?", n="many")
    chat.ask(None, "4")


def doubles(rate):
    def run(chat):
        chat.ask("Double the rate.", "final_answer(get_rate() * 2.0)")
        chat.tool("get_rate", rate)

    return run


def mends_its_code(chat):
    doubles("2.5")(chat)
    chat.ask("Error:\ncan't multiply sequence", "final_answer(float(get_rate()) * 2.0)")
    chat.tool("get_rate", "2.5")


def talks(*questions):
    return lambda chat: [chat.ask(question, f"About {question}") for question in questions]


def mails(*, is_sent):
    def run(chat):
        chat.use("get_price", 10, question="Mail me the price.", item="pen")
        if is_sent:
            chat.use("mail", None, to="me")
        chat.ask(None, "Done.")

    return run


def skips_an_item(chat):
    times_out(chat, url="/a")
    chat.tool("fetch", "other page", url="/b")


def calls(name, *results, **args):
    return lambda chat: [chat.tool(name, result, **args) for result in results]


def votes(*replies):
    def run(chat):
        for reply in replies:
            chat.messages = []
            chat.ask("Is it spam?", reply)

    return run


def adds_a_correction(chat):
    for added in ("", " Your answer was invalid. Try again."):
        chat.messages = []
        chat.ask("Is it spam?" + added, "Yes.")


def rounds(kind, *asked, ends_with=None):
    def run(chat):
        for number, item in enumerate(asked):
            node = chat.step("span", "write", {"round": number}, fields={"kind": kind})
            chat.tool("get_price", 10, item=item).parent = node
        if ends_with:
            chat.fail(error("GraphRecursionError", ends_with), "uncaught")

    return run


CASES = {
    "a graph stops going round": (rounds("node", "pen", "pen", ends_with=LIMIT), rounds("node", "pen"), True),
    "a graph drops an item": (rounds("node", "pen", "ink", ends_with=LIMIT), rounds("node", "pen"), False),
    "a graph that ended well runs a node less": (rounds("node", "pen", "pen"), rounds("node", "pen"), False),
    "a vote is decided by fewer replies": (votes("no", "yes", "yes"), votes("no"), False),
    "a sample in the middle is lost": (votes("a", "b", "a"), votes("a"), False),
    "a correction is no longer added to the prompt": (adds_a_correction, votes("Yes."), True),
    "a question with one answer is asked once": (votes("no", "no", "no"), votes("no"), True),
    "a lookup is not repeated": (
        calls("get_rate", 1.08, 1.08, to="USD"),
        calls("get_rate", 1.08, to="USD"),
        True,
    ),
    "a poll ends sooner": (calls("state", "queued", "ready", job=7), calls("state", "ready", job=7), True),
    "a poll gives up early": (
        calls("state", "queued", "ready", job=7),
        calls("state", "queued", job=7),
        False,
    ),
    "a queue is not drained": (
        calls("next_message", "m1", "m2", "end"),
        calls("next_message", "m1", "end"),
        False,
    ),
    "a second charge is lost": (
        calls("charge", *[{"ok": True}] * 2, card=1),
        calls("charge", {"ok": True}, card=1),
        False,
    ),
    "a second ticket is lost": (
        calls("create_ticket", *[{"id": 7, "state": "open"}] * 2, title="Printer"),
        calls("create_ticket", {"id": 7, "state": "open"}, title="Printer"),
        False,
    ),
    "a page that met an outage is skipped": (skips_an_item, calls("fetch", "other page", url="/b"), False),
    "attempts with a backoff": (
        with_backoff,
        lambda chat: chat.tool("fetch", "page", url="/a", attempt=1),
        True,
    ),
    "the model is asked again": (asks_again, lambda chat: chat.ask("Score it.", '{"score": 7}'), True),
    "the model repeats a tool": (repeats_a_tool(3), repeats_a_tool(1), True),
    "the model repairs its call": (repairs_a_call, repeats_a_tool(1), True),
    "the model repairs its answer": (repairs_its_answer, lambda chat: chat.ask("How many legs?", "4"), True),
    "a code agent mends its code": (mends_its_code, doubles(2.5), True),
    "a turn is dropped": (talks("a", "b", "c"), talks("a", "c"), False),
    "the last turn is dropped": (talks("a", "b"), talks("a"), False),
    "an action is dropped": (mails(is_sent=True), mails(is_sent=False), False),
    "other work is dropped": (skips_an_item, lambda chat: chat.tool("fetch", "page", url="/a"), False),
}


def validated(baseline, new):
    chats = Chat(), Chat("sess_b")
    for chat, run in zip(chats, (baseline, new), strict=True):
        chat.tool("load", "settings")
        run(chat)
    return validate(*(chat.recording for chat in chats))


@pytest.mark.parametrize("case", CASES)
def test_ending_retries_is_no_loss_and_dropping_work_is(case):
    baseline, new, is_safe = CASES[case]
    found = validated(baseline, new)
    assert (found["findings"] == []) if is_safe else found["blocking_issues"], found["findings"]


@pytest.mark.parametrize(
    ("before", "after", "crashes", "decision"),
    [
        ("2.5", 2.5, True, "SAFE"),
        ({"total": "1.299,50"}, {"total": 1299.5}, True, "SAFE"),
        ("2.5", 2.5, False, "CAUTION"),
        ("2.5", 25, False, "UNSAFE"),
        ("007", 7, False, "UNSAFE"),
        (2.5, "2.5", False, "UNSAFE"),
    ],
)
def test_a_number_that_was_text_may_become_a_number(before, after, crashes, decision):
    def baseline(chat):
        chat.tool("price", before, item="pen")
        chat.tool("price", before, item="ink")
        if crashes:
            chat.fail(error("TypeError"))

    found = validated(
        baseline, lambda chat: [chat.tool("price", after, item=item) for item in ("pen", "ink")]
    )
    assert found["decision"] == decision


@pytest.mark.parametrize(
    ("before", "use", "after", "decision"),
    [
        ("$1,250.00", " * 1.2", 1250.0, "SAFE"),
        ("$1,250.00", " * 1.2", 1.0, "CAUTION"),
        ('{"left": 4}', "['left']", {"left": 4}, "SAFE"),
        ('{"left": 4}', "['left']", {"left": 0}, "CAUTION"),
    ],
)
def test_an_amount_or_a_record_that_was_text_must_keep_its_value(project, before, use, after, decision):
    source = "import agentlog\n@agentlog.tool\ndef quote(): return {!r}\nquote(){}"
    project.launch(source.format(before, use), exits=1)
    project.launch(source.format(after, use))
    assert project.run("agentlog", "validate", "latest~1", "latest").stdout.startswith(decision)
