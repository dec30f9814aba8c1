import uuid

import pytest

from agentlog.journal.records import Closed, Failure
from agentlog.views.comparison.validation import BANDS, validate
from tests.views.recordings import Script, error


def price(result=10, item="pen"):
    return lambda script: script.tool("price", result, item=item)


def failing_price(script):
    step = script.step("tool", "price", {"item": "pen"}, status="error")
    span = step.first.span
    step.failure = Failure(id=span, span=span, at=step.started, error=error("TimeoutError"))


def fails(message="bad 1", how="uncaught", **details):
    return lambda script: script.fail(error(message=message, **details), how)


def says(text, tokens=10):
    return lambda script: script.model(text, usage=(tokens, 5))


def logs(text="hello", level="INFO", **values):
    return lambda script: script.step("log", text, values, fields={"level": level})


def ends(**how):
    return lambda script: setattr(script.log, "closed", Closed(at=0, **how) if how else None)


def still_runs(script):
    script.log.alive, script.log.closed = True, None


def shapes_only(script):
    script.log.info.shapes_only = True


def validated(baseline, new):
    scripts = Script(), Script()
    scripts[1].log.info.id = "sess_new"
    scripts[1].recording.sessions = {"sess_new": scripts[1].log}
    for script, actions in zip(scripts, (baseline, new), strict=True):
        for action in actions:
            action(script)
    return validate(scripts[0].recording, scripts[1].recording)


def acts(name, **args):
    return lambda script: script.tool(name, "ok", **args)


def scans(script):
    script.tool("scan", {"sku": "milk", "price": 2.5}, sku="milk")


P = price()
LACKS_A_KEY = fails("'name'", kind="KeyError", values={"cost": {"net": 17.25, "tax": 3.5}})
ROWS = [{"net": 17.25}, {"net": 8.75}, {"net": 4.25}]
ROWS_LACK_A_KEY = fails("'name'", kind="KeyError", values={"rows": ROWS})
TABLE = {"keys": ["Region ", "Amount"]}
CASES = {
    "nothing changed": ([P, says("hi")], [P, says("hi")], "SAFE", []),
    "a repeat is cached": ([P, P], [P], "SAFE", []),
    "a repeat that may have acted is gone": ([scans, scans], [scans], "CAUTION", ["not_reached"]),
    "a log line is reworded": ([P, logs("old")], [P, logs("new")], "SAFE", []),
    "a failure is fixed": ([P, fails()], [P, price(item="ink")], "SAFE", []),
    "the value behind a failure is fixed": (
        [price(-17.5), fails(values={"cost": -17.5})], [price(17.5)], "SAFE", [],
    ),
    "the text behind a failure becomes its number": (
        [price("1.299,50"), fails(values={"cost": "1.299,50"})], [price(1299.5)], "SAFE", [],
    ),
    "the text behind a failure becomes another number": (
        [price("1.299,50"), fails(values={"cost": "1.299,50"})], [price(1.2995)],
        "CAUTION", ["changed_result"],
    ),
    "the text behind a failure spells another number": (
        [price("12,50"), fails(values={"cost": "12,50"})], [price("1250")], "CAUTION", ["changed_result"],
    ),
    "a missing key is added, and a role changes": (
        [price({"net": 17.25, "tax": 3.5, "for": "staff"}),
         fails("'name'", kind="KeyError", values={"cost": {"net": 17.25, "tax": 3.5, "for": "staff"}})],
        [price({"net": 17.25, "tax": 3.5, "for": "all", "name": "pen"})], "CAUTION", ["changed_result"],
    ),
    "the record that lacked a key is emptied": (
        [price({"net": 17.25, "tax": 3.5}), LACKS_A_KEY], [price({})], "CAUTION", ["changed_result"],
    ),
    "a key is added to each row, and a row is lost": (
        [price(ROWS), ROWS_LACK_A_KEY], [price([{**row, "name": "pen"} for row in ROWS[:2]])],
        "CAUTION", ["changed_result"],
    ),
    "the one row that lacked a key is left out": (
        [price([*ROWS, {}]), fails("'net'", kind="KeyError", values={"rows": [*ROWS, {}]})], [price(ROWS)],
        "SAFE", [],
    ),
    "a fix changes something else too": (
        [P, fails()], [price(11)], "REVIEW", ["changed_result"],
    ),
    "a missing key is added": (
        [price({"net": 17.25, "tax": 3.5}), LACKS_A_KEY], [price({"net": 17.25, "tax": 3.5, "name": "pen"})],
        "SAFE", [],
    ),
    "a missing key is added, and an amount is lost": (
        [price({"net": 17.25, "tax": 3.5}), LACKS_A_KEY], [price({"net": 0.0, "tax": 3.5, "name": "pen"})],
        "CAUTION", ["changed_result"],
    ),
    "a mail before the fix goes to others": (
        [P, acts("send", to="ann"), fails()], [P, acts("send", to="all")], "CAUTION", ["changed_input"],
    ),
    "a mail after the fix goes to others": (
        [P, fails(how="logged"), acts("send", to="ann")], [P, acts("send", to="all")], "SAFE", [],
    ),
    "an action follows the mended value": (
        [price(-17.5), acts("pay", amount=-35.0), fails(values={"cost": -17.5})],
        [price(17.5), acts("pay", amount=35.0)], "SAFE", [],
    ),
    "a fix also pays twice": (
        [P, acts("pay", amount=9), fails()], [P, acts("pay", amount=9), acts("pay", amount=9)],
        "CAUTION", ["new_call"],
    ),
    "a fix reaches the payment, and makes it twice": (
        [P, fails()], [P, acts("pay", amount=9), acts("pay", amount=9)], "CAUTION", ["new_call"],
    ),
    "a fix starts the batch over": (
        [acts("send", to="ann"), acts("send", to="bo"), fails()],
        [acts("send", to=name) for name in ("ann", "bo", "ann", "bo", "cy")], "CAUTION", ["new_call"],
    ),
    "a fix lets the work go on before the clean-up": (
        [P, acts("close", job=1), fails()], [P, acts("save", job=1), acts("close", job=1)], "SAFE", [],
    ),
    "a tool now returns its error": (
        [says("hi"), failing_price], [says("hi"), price({"error": "timed out"})],
        "CAUTION", ["persisting_failure"],
    ),
    "a retry is added": (
        [says("hi"), failing_price], [says("hi"), failing_price, P, acts("pay", amount=10)], "SAFE", [],
    ),
    "a call that never works is tried less often": (
        [says("hi"), *[failing_price] * 3], [says("hi"), failing_price], "SAFE", [],
    ),
    "a fix warns of what it passes over": ([P, fails()], [P, logs(level="WARNING")], "SAFE", []),
    "a crash is caught, and the work goes on": (
        [P, fails()], [P, fails(how="logged"), acts("pay", amount=10)], "CAUTION", ["persisting_failure"],
    ),
    "another key of the failing line is mended too": (
        [price(TABLE), fails("'region'", kind="KeyError", values={"t": TABLE}, code="t['region']['amount']")],
        [price({"keys": ["region", "amount"]})], "SAFE", [],
    ),
    "a fresh id without dashes": (
        [price(f"tkt_{uuid.uuid4().hex}")], [price(f"tkt_{uuid.uuid4().hex}")], "CAUTION", ["changed_result"],
    ),
    "a short id": ([price("T-2801ac2c")], [price("T-77e0b1f4")], "REVIEW", ["changed_result"]),
    "a duration": ([price({"took": 10.07})], [price({"took": 10.09})], "REVIEW", ["changed_result"]),
    "another customer": ([price("C-100200")], [price("C-100300")], "UNSAFE", ["changed_result"]),
    "a failure is gone with its step": (
        [says("hi"), failing_price], [says("hi")], "REVIEW", ["not_reached"],
    ),
    "a failure is gone on other input": (
        [failing_price], [price(item="ink")], "REVIEW", ["too_little_evidence"],
    ),
    "a new crash": ([P], [P, fails()], "UNSAFE", ["bad_ending", "new_failure"]),
    "a swallowed failure": ([P], [failing_price], "UNSAFE", ["new_failure"]),
    "a failure that a retry overcame": ([P], [failing_price, P], "CAUTION", ["new_failure"]),
    "the same crash on another line": (
        [P, fails()], [P, fails("bad 2", line=9)], "REVIEW", ["bad_ending", "persisting_failure"],
    ),
    "the same handled failure": (
        [P, fails(how="logged")], [P, fails(how="logged")], "CAUTION", ["persisting_failure"],
    ),
    "another result": ([P], [price(11)], "UNSAFE", ["changed_result"]),
    "a tool that always varies": ([P, price(11)], [price(12), price(13)], "REVIEW", ["changed_result"]),
    "a fresh id": ([price(str(uuid.uuid4()))], [price(str(uuid.uuid4()))], "CAUTION", ["changed_result"]),
    "another reply": ([says("hi")], [says("hey")], "CAUTION", ["changed_result"]),
    "an item is skipped": ([P, price(item="ink")], [P], "REVIEW", ["not_reached"]),
    "other logged state": ([P, logs(n=1)], [P, logs(n=2)], "CAUTION", ["changed_input"]),
    "a new logged error": ([P], [P, logs(level="ERROR")], "REVIEW", ["new_warning"]),
    "more tokens": ([says("hi")], [says("hi", 100)], "CAUTION", ["cost"]),
    "a bad exit": ([P], [P, ends(exit_code=3)], "UNSAFE", ["bad_ending"]),
    "a signal": ([P], [P, ends(signal="SIGKILL")], "UNSAFE", ["bad_ending"]),
    "an unsupervised kill": ([P], [P, ends()], "UNSAFE", ["bad_ending"]),
    "still running": ([P], [P, still_runs], "REVIEW", ["too_little_evidence"]),
    "shapes only": ([P], [P, shapes_only], "REVIEW", ["too_little_evidence"]),
    "only text": ([logs()], [logs()], "REVIEW", ["too_little_evidence"]),
    "other input": ([P], [price(item="ink")], "REVIEW", ["too_little_evidence", "changed_input"]),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_worst_finding_decides(case):
    baseline, new, decision, rules = CASES[case]
    found = validated(baseline, new)
    assert (found["decision"], [each["rule"] for each in found["findings"]]) == (decision, rules)
    assert found["safe_to_merge"] == (decision == "SAFE")
    assert bool(found["blocking_issues"]) == (decision in ("REVIEW", "UNSAFE"))
    assert BANDS[decision][0] <= found["confidence_score"] <= BANDS[decision][1]


@pytest.mark.parametrize(("baseline", "new"), [([], []), ([P, fails()], []), ([], [P])])
def test_an_empty_session_gets_no_score(baseline, new):
    found = validated(baseline, new)
    assert (found["decision"], found["confidence_score"], found["failures"]["fixed"]) == ("REVIEW", None, [])
    assert "no steps were recorded" in found["blocking_issues"][0]


def test_a_session_is_no_evidence_for_itself():
    script = Script()
    P(script)
    assert validate(script.recording, script.recording)["decision"] == "REVIEW"
