import json
import random
import threading

import msgspec
import numpy
import pandas
import pydantic
import pytest

from agentlog.capture.spans import span_reader
from agentlog.values import RestoreError, capture, capture_all, plain, restore

PROSE = "".join(f"Line {number} says nothing much.\n" for number in range(40_000))
KEY = "sk-ant-api03-" + "Zq8vLm2Xw7Rt4Yp1" * 3


class Page(pydantic.BaseModel):
    body: str


class Account:
    def __init__(self, user, password):
        self.user, self.password, self.tags = user, password, {"a", "b", "c"}


def labelled_text(text, **fields):
    made = type("Labelled", (str,), {})(text)
    vars(made).update(fields)
    return made


@pytest.mark.parametrize(
    "make",
    [
        lambda: PROSE,
        lambda: PROSE.replace("much", "más"),
        PROSE.encode,
        PROSE.splitlines,
        lambda: tuple(PROSE.splitlines()),
        lambda: {"page": {"body": PROSE}},
        lambda: {number: PROSE[number : number + 10_000] for number in range(0, len(PROSE), 10_000)},
        lambda: Page(body=PROSE),
    ],
)
def test_a_value_past_the_limit_keeps_its_first_megabyte_and_cannot_be_rebuilt(make):
    kept = capture(make())
    shown = json.dumps(plain(kept.data), ensure_ascii=False)
    assert "Line 0 " in shown
    assert "Line 30000 " in shown
    assert "Line 39999 " not in shown
    assert "…[cut]" in shown[-12:]
    assert (kept.kept, kept.is_cut, len(kept.digest)) == ("opaque", True, 32)
    with pytest.raises(RestoreError, match="only its start"):
        restore(kept.data)


def test_a_secret_across_the_cut_leaves_no_part():
    text = PROSE[:999_970] + f" {KEY} " + PROSE[:50_000]
    assert "Zq8v" not in plain(capture(text).data) + plain(capture(text.encode()).data)


def test_the_values_of_a_step_share_one_limit_and_small_ones_survive_it():
    kept = capture_all([*((f"f{number}", PROSE[:900_000]) for number in range(100)), ("id", [1, "a"])])
    assert len(msgspec.json.encode(kept)) < 3_300_000
    assert [kept[name].kept for name in ("f0", "f99", "id")] == ["exact", "opaque", "exact"]
    assert kept["f99"].d["n"] == 900_000


def test_a_long_list_of_records_is_redacted_as_a_short_one_is():
    draw = random.Random(1).getrandbits
    rows = [{"id": number, "token": f"{draw(128):032x}", "tags": ["a", 1.5]} for number in range(2000)]
    rows[700]["link"] = f"see {rows[700]['token']}"
    rows[1000]["note"] = KEY
    rows[1300]["header"] = ["Authorization", "abc123def456"]
    rows[1600]["when"] = (1, 2)
    rows[1900]["password"] = "tr0ub4dor&3x"
    rows[300]["echo"] = "it is tr0ub4dor&3x"
    kept = capture(rows)
    assert kept.kept == "redacted"
    assert kept.data == [capture(row).data for row in rows]
    assert kept.data[300]["echo"] == "it is <redacted:known>"
    assert kept.data[700]["link"] == "see <redacted:known>"


@pytest.mark.parametrize(
    "make",
    [
        lambda last: PROSE + str(last),
        lambda last: [*range(300_000), last],
        lambda last: numpy.append(numpy.zeros(500_000), last),
        lambda last: pandas.DataFrame({"n": [1, 2, last], "s": ["a", None, "c"]}),
        lambda last: pandas.DataFrame({"s": ["a", str(last)], "at": pandas.to_datetime(["2024", "2025"])}),
        lambda last: pandas.Series([1.0, 2.0], index=["a", str(last)]),
        lambda last: labelled_text("Done.", note=last),
        lambda last: {"owner": Account(f"user {last}", "x")},
    ],
)
def test_a_digest_tells_equal_values_from_those_that_differ_at_the_end(make):
    first, again, other = (capture(make(last)).digest for last in (1, 1, 2))
    assert first == again != other
    assert None not in (first, other)


@pytest.mark.parametrize(
    "make",
    [
        lambda pin: Account("bob", pin),
        lambda pin: labelled_text("Done.", password=pin),
        lambda pin: f"{PROSE}\nDB_PASSWORD=x{pin}-Qz",
        lambda pin: pandas.DataFrame({"user": ["bob"], "password": [int(pin)]}),
        lambda pin: pandas.DataFrame({"name": ["password"], "value": [pin]}),
        lambda pin: pandas.Series([pin], name="password"),
    ],
)
def test_a_digest_does_not_depend_on_a_secret(make):
    assert capture(make("1234")).digest == capture(make("9876")).digest


def test_a_value_that_is_whole_or_partly_unreadable_has_no_digest():
    values = [[1, 2], Account(threading.Lock(), None), iter("ab"), PROSE * 5]
    assert [capture(value).digest for value in values] == [None] * 4


def test_the_attributes_of_a_span_share_one_limit():
    attributes = {f"a{number}": PROSE if number % 2 else (PROSE, PROSE) for number in range(100)}
    kept = span_reader.redacted(attributes | {"last": "short"})
    assert len(msgspec.json.encode(kept)) < 3_300_000
    assert (kept["a99"][:7], kept["a99"][-1], kept["last"]) == ("Line 0 ", "…", "short")
